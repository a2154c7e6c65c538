#include "agent/db/url.h"

struct db_url db_url_split(const char *url)
{
    struct db_url parts;
    struct str suffix;

    if (!str_cut(str_trim(str_of(url)), ':', &parts.scheme, &parts.address))
        return (struct db_url){ 0 };
    str_cut(parts.scheme, '+', &parts.scheme, &suffix);
    return parts;
}

bool db_url_is_postgres(struct db_url url)
{
    return str_is_nocase(url.scheme, "postgres") || str_is_nocase(url.scheme, "postgresql");
}

bool db_url_is_sqlite(struct db_url url)
{
    return str_is_nocase(url.scheme, "sqlite");
}

struct str db_url_file(struct str address)
{
    return str_starts(address, STR("//")) ? str_from(address, 2) : address;
}
