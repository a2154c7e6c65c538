/* The connector's columns and rows, as db_rows has them. */
#pragma once

#include <mysql.h>

#include "agent/db/collector.h"

void my_read_columns(struct collector *collector, MYSQL_RES *result);
/* False if the row is past the limits. */
MUST_USE bool my_read_row(struct collector *collector, MYSQL_RES *result, MYSQL_ROW row);
