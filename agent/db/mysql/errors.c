#include "agent/db/mysql/errors.h"

#include <errmsg.h>
#include <mysqld_error.h>

#include "base/utf8.h"

#define MAX_QUOTED_BYTES 40

static const char *find_remedy(unsigned number)
{
    switch (number) {
    case ER_ACCESS_DENIED_ERROR:
    case ER_ACCESS_DENIED_NO_PASSWORD_ERROR:
        return "Check the user name and password in DATABASE_URL.";
    case ER_HOST_NOT_PRIVILEGED:
        return "Create the account for this host, as 'USER'@'HOST' or 'USER'@'%'.";
    case ER_BAD_DB_ERROR:
    case ER_DBACCESS_DENIED_ERROR:
        return "Check the database name at the end of DATABASE_URL, and grant the user SELECT on "
               "it.";
    case ER_CON_COUNT_ERROR:
    case ER_TOO_MANY_USER_CONNECTIONS:
    case ER_USER_LIMIT_REACHED:
        return "Close other connections, or raise the server's or the account's limit.";
    case CR_SSL_CONNECTION_ERROR:
    case MY_ER_TLS_REQUIRED:
        return "Check ssl-mode, ssl-ca and the host name in DATABASE_URL.";
    case CR_PLUGIN_NOT_ALLOWED:
        return "A password is sent in the clear only with ssl-mode=REQUIRED or stricter.";
    case CR_IPSOCK_ERROR:
    case CR_SOCKET_CREATE_ERROR:
        return "Assay may have too many open files. Try again, or raise its limit (ulimit -n).";
    default:
        return "Check the host and port in DATABASE_URL, and that the server is running.";
    }
}

void my_explain_connect(const struct my_address *address, unsigned number, const char *reason,
                        struct err *err)
{
    if (address->texts[MY_SOCKET])
        err_set(err, ERR_UNAVAILABLE, "cannot connect to MySQL: %s", reason);
    else
        err_set(err, ERR_UNAVAILABLE, "cannot connect to MySQL at %s port %u: %s",
                address->texts[MY_HOST], address->port, reason);
    err_hint(err, "%s", find_remedy(number));
}

bool my_is_loss(MYSQL *mysql)
{
    unsigned number = mysql_errno(mysql);

    return (number >= CR_MIN_ERROR && number <= CR_MAX_ERROR) || number == ER_CONNECTION_KILLED ||
           str_starts(str_of(mysql_sqlstate(mysql)), STR("08"));
}

void my_explain_loss(MYSQL *mysql, struct err *err)
{
    err_set(err, ERR_UNAVAILABLE, "the connection to MySQL was lost: %s", mysql_error(mysql));
    err_hint(err, "Try again; if it keeps happening, look at the server's log.");
}

/* The server quotes the rest of the statement, or a good part of it: "near '…' at line 1". */
static void explain_syntax(const char *message, struct str sql, struct err *err)
{
    static const char opening[] = " near '";
    const char *start = strstr(message, opening), *end = strrchr(message, '\'');

    if (!start || end < start + strlen(opening))
        return;
    start += strlen(opening);

    struct str near = { start, (size_t)(end - start) };
    if (str_ends(near, STR("...")))
        near.len -= strlen("...");

    struct str text = str_trim(sql);
    const char *found = str_ends(text, near) ? text.ptr + text.len - near.len
                                             : memmem(text.ptr, text.len, near.ptr, near.len);
    if (near.len)
        err_set(err, ERR_SQL, "syntax error near \"%.*s\"",
                STR_ARG(utf8_prefix(near, MAX_QUOTED_BYTES)));
    else
        err_set(err, ERR_SQL, "syntax error at the end of the statement");
    if (found)
        err->position = (int)utf8_count(str_slice(sql, 0, (size_t)(found - sql.ptr))) + 1;
}

void my_explain_statement(MYSQL *mysql, struct str sql, struct err *err)
{
    unsigned number = mysql_errno(mysql);

    err_set(err, ERR_SQL, "%s", mysql_error(mysql));
    if (number == ER_PARSE_ERROR)
        explain_syntax(mysql_error(mysql), sql, err);
    /* These are found before any row is read. */
    err->quotes_rows = !str_starts(str_of(mysql_sqlstate(mysql)), STR("42")) &&
                       number != ER_NON_UNIQ_ERROR && number != ER_INVALID_GROUP_FUNC_USE;
}
