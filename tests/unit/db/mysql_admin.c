#include "tests/unit/db/mysql_admin.h"

#include <mysql.h>
#include <unistd.h>

#include "tests/unit/test.h"

#define HOST "127.0.0.1"

struct mysql_admin mysql_admin;

static struct arena *texts;

const char *mysql_admin_run(const char *sql)
{
    MYSQL *connection = mysql_admin.connection;
    const char *cell = "";
    int status = mysql_query(connection, sql);

    for (; status == 0; status = mysql_next_result(connection)) {
        MYSQL_RES *result = mysql_store_result(connection);
        MYSQL_ROW row = result ? mysql_fetch_row(result) : NULL;

        if (row)
            cell = arena_copy(texts, str_of(row[0])).ptr;
        mysql_free_result(result);
    }
    assert_string_equal(mysql_error(connection), "");
    return cell;
}

void mysql_admin_open(struct arena *arena)
{
    const char *server = getenv("ASSAY_TEST_MYSQL");

    if (!server) {
        fail_msg("ASSAY_TEST_MYSQL is unset: run this under %s", "scripts/with-mariadb");
        return;
    }

    unsigned port = (unsigned)strtoul(strrchr(server, ':') + 1, NULL, 10);
    const char *database = arena_printf(arena, "scratch_%d", getpid()).ptr;
    const char *place = arena_printf(arena, HOST ":%u", port).ptr;
    MYSQL *connection = mysql_init(NULL);

    texts = arena;
    mysql_options(connection, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    if (!mysql_real_connect(connection, HOST, "root", "", NULL, port, NULL,
                            CLIENT_MULTI_STATEMENTS))
        fail_msg("%s", mysql_error(connection));
    mysql_admin = (struct mysql_admin){
        connection, database,
        place,      arena_printf(arena, "mysql://root@%s/%s", place, database).ptr,
        port,       mariadb_connection(connection),
    };
    mysql_admin_run(arena_printf(arena,
                                 "DROP DATABASE IF EXISTS %s; CREATE DATABASE %s; USE %s;"
                                 "SET sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT', %s = 100000",
                                 database, database, database,
                                 mysql_admin.is_mariadb ? "max_recursive_iterations"
                                                        : "cte_max_recursion_depth")
                        .ptr);
}

void mysql_admin_close(void)
{
    if (!mysql_admin.connection)
        return;
    mysql_admin_run(arena_printf(texts, "DROP DATABASE %s", mysql_admin.database).ptr);
    mysql_close(mysql_admin.connection);
    mysql_admin = (struct mysql_admin){ 0 };
}
