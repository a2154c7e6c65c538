#include "agent/db/postgres/errors.h"

#define SQLSTATE_LEN 5

/* Servers translate their messages, so theirs are known by SQLSTATE. PgBouncer's are not. */
static const struct {
    const char *sign;
    const char *remedy;
} remedies[] = {
    { "28P01: ", "Check the user name and password in DATABASE_URL." },
    { "authentication failed", "Check the user name and password in DATABASE_URL." },
    { "no password supplied", "Put the password in DATABASE_URL: postgres://USER:PASSWORD@…" },
    { "3D000: ", "Check the database name at the end of DATABASE_URL." },
    { "no such database", "Check the database name at the end of DATABASE_URL." },
    { "28000: ", "Check the user name in DATABASE_URL, and that pg_hba.conf admits it." },
    { "42501: ", "Grant the user CONNECT on the database." },
    { "53300: ", "Close other connections, or raise the server's or the role's limit." },
    { "57P03: ", "Try again once the server is up." },
    { "certificate", "Check sslmode, sslrootcert and the host name in DATABASE_URL." },
    { "server does not support SSL",
      "Turn on TLS in the server, or change sslmode in DATABASE_URL." },
    { "invalid ", "Check the port and the parameters in DATABASE_URL." },
};

static const char *find_remedy(const char *message)
{
    for (size_t i = 0; i < ARRAY_LEN(remedies); i++) {
        if (strstr(message, remedies[i].sign))
            return remedies[i].remedy;
    }
    return "Check the host and port in DATABASE_URL, and that the server is running.";
}

static struct str first_line(const char *text)
{
    return (struct str){ text, strcspn(text, "\n") };
}

bool pg_explain_connect(const PGconn *conn, struct err *err)
{
    static const char lead_in[] = " failed: ", severity_end[] = ":  ";
    const char *message = PQerrorMessage(conn);
    const char *after = strstr(message, lead_in);
    struct str reason = first_line(after ? after + strlen(lead_in) : message);
    /* A server's error reads "FATAL:  28P01: text". */
    const char *code = memmem(reason.ptr, reason.len, severity_end, strlen(severity_end));

    if (code) {
        reason = first_line(code + strlen(severity_end));
        if (reason.len > SQLSTATE_LEN && reason.ptr[SQLSTATE_LEN] == ':')
            reason = str_trim(str_from(reason, SQLSTATE_LEN + 1));
    }
    if (str_of(PQhost(conn)).len)
        err_set(err, ERR_UNAVAILABLE, "cannot connect to PostgreSQL at %s port %s: %.*s",
                PQhost(conn), PQport(conn), STR_ARG(reason));
    else
        err_set(err, ERR_UNAVAILABLE, "cannot connect to PostgreSQL: %.*s", STR_ARG(reason));
    err_hint(err, "%s", find_remedy(message));
    return code || PQconnectionNeedsPassword(conn);
}

void pg_explain_loss(const char *reason, struct err *err)
{
    err_set(err, ERR_UNAVAILABLE, "the connection to PostgreSQL was lost: %.*s",
            STR_ARG(first_line(reason)));
    err_hint(err, "Try again; if it keeps happening, look at the server's log.");
}
