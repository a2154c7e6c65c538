#include "web/http/static.h"

static const char *media_type(struct str path)
{
    static const char *const types[][2] = {
        { ".html", "text/html; charset=utf-8" },
        { ".js", "text/javascript; charset=utf-8" },
        { ".css", "text/css; charset=utf-8" },
        { ".txt", "text/plain; charset=utf-8" },
        { ".json", "application/json" },
        { ".svg", "image/svg+xml" },
        { ".png", "image/png" },
        { ".woff2", "font/woff2" },
    };

    for (size_t i = 0; i < ARRAY_LEN(types); i++) {
        if (str_ends(path, str_of(types[i][0])))
            return types[i][1];
    }
    return "application/octet-stream";
}

static bool accepts_gzip(const struct http_exchange *exchange)
{
    struct str codings = http_header(exchange, "accept-encoding"), coding, name, weight;

    while (str_next(&codings, ',', &coding)) {
        str_cut(coding, ';', &name, &weight);
        if (str_is_nocase(str_trim(name), "gzip"))
            return !str_in_list_nocase(" q=0 q=0. q=0.0 q=0.00 q=0.000 ", str_trim(weight));
    }
    return false;
}

bool http_reply_file(struct http_exchange *exchange, const struct embedded_folder *folder,
                     struct str path, bool immutable)
{
    struct str body = embedded_find(folder, path);

    if (!body.ptr)
        return false;

    struct str packed =
        embedded_find(folder, arena_printf(&exchange->arena, "%.*s.gz", STR_ARG(path)));
    if (packed.ptr && accepts_gzip(exchange)) {
        http_add_header(exchange, "Content-Encoding", STR("gzip"));
        body = packed;
    }
    http_add_header(exchange, "Vary", STR("Accept-Encoding"));
    exchange->caching = immutable ? "public, max-age=31536000, immutable" : "no-cache";
    http_reply_constant(exchange, media_type(path), body);
    return true;
}
