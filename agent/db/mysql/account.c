#include "agent/db/mysql/account.h"

const char my_describe_sql[] =
    "SELECT concat(if(version() LIKE '%MariaDB%', 'MariaDB ', 'MySQL '),"
    "  substring_index(version(), '-', 1)) AS version,"
    " CASE @@time_zone WHEN 'SYSTEM' THEN @@system_time_zone WHEN '+00:00' THEN 'UTC'"
    "  ELSE @@time_zone END AS time_zone,"
    " coalesce(database(), '') AS default_schema,"
    " timestampdiff(SECOND, utc_timestamp(), now()) AS utc_offset, NULL AS excess_rights";

static enum my_excess excess_of_privilege(struct str privilege, bool is_global)
{
    struct str word, rest;

    str_cut(privilege, ' ', &word, &rest);
    if (str_in_list(" SELECT USAGE SHOW EXECUTE ", word))
        return MY_EXCESS_NONE;
    if (str_is(word, "SUPER") || (str_is(word, "ALL") && is_global))
        return MY_EXCESS_ALL;
    if (str_is(word, "FILE"))
        return MY_EXCESS_FILES;
    return str_in_list(" ALL INSERT UPDATE DELETE DROP ALTER ", word) ? MY_EXCESS_WRITES
                                                                      : MY_EXCESS_OTHER;
}

/* Like "GRANT SELECT (a, b), INSERT ON shop.t TO …". That of a role has no ON. */
enum my_excess my_excess_of_grant(struct str grant)
{
    const char *on = memmem(grant.ptr, grant.len, " ON ", strlen(" ON "));
    enum my_excess worst = MY_EXCESS_NONE;
    bool in_columns = false;
    struct str privilege;

    if (!on || !str_starts(grant, STR("GRANT ")))
        return MY_EXCESS_NONE;

    size_t end = (size_t)(on - grant.ptr);
    bool is_global = str_starts(str_from(grant, end), STR(" ON *.* "));
    for (struct str list = str_slice(grant, strlen("GRANT "), end);
         str_next(&list, ',', &privilege);) {
        if (!in_columns)
            worst = max_size(worst, excess_of_privilege(str_trim(privilege), is_global));
        in_columns =
            (in_columns || str_contains(privilege, STR("("))) && !str_ends(privilege, STR(")"));
    }
    return worst;
}

const char *my_excess_phrase(enum my_excess excess)
{
    static const char *const phrases[] = {
        [MY_EXCESS_OTHER] = "has more than the right to read",
        [MY_EXCESS_WRITES] = "can write to tables",
        [MY_EXCESS_FILES] = "can reach the server's files",
        [MY_EXCESS_ALL] = "is a superuser",
    };

    return phrases[excess];
}
