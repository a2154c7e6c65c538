#include "web/http/authority.h"

struct str http_without_port(struct str authority)
{
    struct str host, rest;

    if (str_starts(authority, STR("[")))
        str_cut(str_from(authority, 1), ']', &host, &rest);
    else if (str_cut(authority, ':', &host, &rest) && str_contains(rest, STR(":")))
        return authority;
    return host;
}
