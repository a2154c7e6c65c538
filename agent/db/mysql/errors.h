/* The connector's and the server's errors, in Assay's words. */
#pragma once

#include <mysql.h>

#include "agent/db/mysql/address.h"

/* MySQL's own, which MariaDB's headers lack. */
#define MY_ER_QUERY_TIMEOUT 3024
#define MY_ER_TLS_REQUIRED 3159

void my_explain_connect(const struct my_address *address, unsigned number, const char *reason,
                        struct err *err);
/* Whether the last error leaves the connection unusable. */
bool my_is_loss(MYSQL *mysql);
void my_explain_loss(MYSQL *mysql, struct err *err);
/* The last error, as a fault of that statement. */
void my_explain_statement(MYSQL *mysql, struct str sql, struct err *err);
