/* The compiled-in page. It routes its own paths, so any that is not a file gets index.html. */
#include "web/api/routes.h"
#include "web/http/static.h"

#define POLICY                                                                              \
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self'; object-src 'none'; " \
    "base-uri 'none'; frame-ancestors 'none'; form-action 'self'"

extern const struct embedded_folder embedded_page;

void route_page(struct api_call *call)
{
    struct str path = str_from(call->http->path, 1);
    bool is_asset = str_starts(path, STR("assets/"));
    struct err err;

    http_add_header(call->http, "Content-Security-Policy", STR(POLICY));
    /* No policy covers this, and a look-up of a name that a model wrote would carry it out. */
    http_add_header(call->http, "X-DNS-Prefetch-Control", STR("off"));
    if (http_reply_file(call->http, &embedded_page, path, is_asset) ||
        (!is_asset && http_reply_file(call->http, &embedded_page, STR("index.html"), false)))
        return;
    err_set(&err, ERR_NOT_FOUND, "there is no file /%.*s", STR_ARG(path));
    if (embedded_page.count == 0)
        err_hint(&err, "This binary was built without the page: build it with scripts/build.");
    api_reply_error(call, &err);
}
