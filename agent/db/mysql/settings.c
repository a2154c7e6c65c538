#include "agent/db/mysql/settings.h"

/* The server's choice stands for modes that change a query's meaning but not how it is cut into
 * words. All others go: ORACLE and NO_BACKSLASH_ESCAPES would blind the guard. */
static const char *const kept_modes[] = {
    "ONLY_FULL_GROUP_BY", "PIPES_AS_CONCAT", "NO_UNSIGNED_SUBTRACTION",
    "NO_ZERO_DATE",       "NO_ZERO_IN_DATE", "ALLOW_INVALID_DATES",
};

#define MOST_ITERATIONS "4294967295"

/* Without ANSI_QUOTES, a "name" would be taken for a string, and give wrong rows but no error. */
static void write_mode(struct buf *sql)
{
    buf_puts(sql, "sql_mode = concat_ws(',', 'ANSI_QUOTES', 'ERROR_FOR_DIVISION_BY_ZERO'");
    for (size_t i = 0; i < ARRAY_LEN(kept_modes); i++)
        buf_printf(sql, ", if(find_in_set('%s', @@global.sql_mode), '%s', NULL)", kept_modes[i],
                   kept_modes[i]);
    buf_putc(sql, ')');
}

/* A read-only session, unlike a read-only transaction, also stops DROP TABLE. One row more than the
 * limit shows that there were more. By default the server cuts GROUP_CONCAT and recursion short;
 * here only Assay's limits do. */
void my_write_settings(struct buf *sql, bool is_mariadb, const struct db_limits *limits,
                       const char *time_zone)
{
    buf_puts(sql, "SET NAMES utf8mb4, autocommit = 1, lc_messages = 'en_US', "
                  "sql_quote_show_create = 1, sql_auto_is_null = 0, ");
    write_mode(sql);
    buf_printf(sql, ", sql_select_limit = %zu, group_concat_max_len = %zu", limits->max_rows + 1,
               max_size(limits->max_bytes + 1, MIB));
    if (is_mariadb)
        buf_printf(sql,
                   ", tx_read_only = 1, max_statement_time = %u.%03u,"
                   " max_recursive_iterations = " MOST_ITERATIONS,
                   limits->timeout_ms / 1000, limits->timeout_ms % 1000);
    else
        buf_printf(sql,
                   ", transaction_read_only = 1, max_execution_time = %u,"
                   " cte_max_recursion_depth = " MOST_ITERATIONS,
                   limits->timeout_ms);
    /* Many servers have no table of names, but all know an offset. */
    if (time_zone)
        buf_printf(sql, ", time_zone = '%s'",
                   str_in_list(" UTC Etc/UTC GMT ", str_of(time_zone)) ? "+00:00" : time_zone);
}
