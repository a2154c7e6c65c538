/* The catalog's files as resources. They come from the snapshot that the jail sees, which holds
 * nothing hidden. */
#include <ctype.h>

#include "agent/mcp/request.h"

#define URI_PREFIX "assay://catalog/"
#define PAGE_SIZE 1000

/* Lives in its request's arena. */
struct reading {
    struct mcp_request *request;
    struct str name;
    struct source *source;
    uint64_t source_index, first_file; /* Where a page of the list starts. */
};

static void add_encoded(struct buf *out, struct str text, const char *kept)
{
    for (size_t i = 0; i < text.len; i++) {
        unsigned char byte = (unsigned char)text.ptr[i];

        if (isalnum(byte) || (byte && strchr(kept, byte)))
            buf_putc(out, (char)byte);
        else
            buf_printf(out, "%%%02X", byte);
    }
}

/* Replaces the buffer's contents. With an empty path, this is what the source's URIs start with. */
static struct str make_uri(struct buf *uri, struct str source, struct str path)
{
    uri->len = 0;
    buf_puts(uri, URI_PREFIX);
    add_encoded(uri, source, "-._~");
    buf_putc(uri, '/');
    add_encoded(uri, path, "-._~/");
    return buf_str(uri);
}

static const char *mime_type(struct str path)
{
    struct str ending = str_from(path, path.len - min_size(path.len, strlen(".yaml")));

    if (str_is_nocase(ending, ".yaml") || str_is_nocase(str_from(ending, 1), ".yml"))
        return "application/yaml";
    return str_is_nocase(str_from(ending, 2), ".md") ? "text/markdown" : "text/plain";
}

/* Leaves the entry's object open. */
static void begin_entry(struct buf *out, struct str source, struct str path)
{
    struct buf uri = { 0 };

    json_comma(out);
    buf_putc(out, '{');
    json_put_str(out, "uri", make_uri(&uri, source, path));
    json_put_text(out, "mimeType", mime_type(path));
    buf_free(&uri);
}

static void with_catalog(struct reading *reading, source_cb then)
{
    struct err err;

    reading->source = mcp_find_source(reading->request->caller, reading->name, &err);
    if (reading->source)
        mcp_await(reading->request, source_cancel_cb,
                  source_prepare(reading->source, SOURCE_NEEDS_CATALOG, then, reading));
    else
        then(reading, &err);
}

/* Returns the index of the next page's first file, or 0 if this is the last page. */
static size_t write_page(struct buf *out, const struct reading *reading)
{
    const struct snapshot *snapshot = catalog_snapshot(source_catalog(reading->source));
    size_t index = reading->first_file;

    for (; index < snapshot_count(snapshot); index++) {
        struct catalog_file file = snapshot_file(snapshot, index);

        if (index - reading->first_file == PAGE_SIZE)
            return index;
        begin_entry(out, reading->name, file.path);
        json_put_str(out, "name", file.path);
        json_put_int(out, "size", (int64_t)file.text.len);
        buf_putc(out, '}');
    }
    return 0;
}

/* An error would keep the client from the other sources, so an entry stands in for the files. */
static void write_absence(struct buf *out, const struct reading *reading, const struct err *err)
{
    begin_entry(out, reading->name, STR(""));
    json_put_str(
        out, "name",
        arena_printf(reading->request->arena, "%.*s (unavailable)", STR_ARG(reading->name)));
    json_put_text(out, "description", err->message);
    buf_putc(out, '}');
}

static void on_listable(void *ctx, const struct err *err)
{
    struct reading *reading = ctx;
    struct mcp_request *request = reading->request;
    size_t next_file = 0;

    if (err && (request->cancelled || !mcp_source_at(request->caller, 1).ptr)) {
        mcp_fail(request, RPC_INTERNAL_ERROR, err, STR(""));
        return;
    }
    json_put_raw(&request->out, "resources", STR("["));
    if (err)
        write_absence(&request->out, reading, err);
    else
        next_file = write_page(&request->out, reading);
    buf_putc(&request->out, ']');

    size_t next_source = reading->source_index + (next_file == 0);
    if (mcp_source_at(request->caller, next_source).ptr)
        json_put_str(&request->out, "nextCursor",
                     arena_printf(request->arena, "%zu:%zu", next_source, next_file));
    mcp_succeed(request);
}

static bool read_cursor(struct reading *reading, struct str cursor)
{
    struct str source, file;

    return str_cut(cursor, ':', &source, &file) && str_to_u64(source, &reading->source_index) &&
           str_to_u64(file, &reading->first_file);
}

void mcp_list_resources(struct mcp_request *request)
{
    struct reading *reading = ARENA_NEW(request->arena, struct reading, 1);
    struct str cursor = json_get_str(request->params, "cursor");
    struct err err;

    if (cursor.len && !read_cursor(reading, cursor)) {
        err_set(&err, ERR_INVALID, "the cursor is not one that this server gave");
        mcp_fail(request, RPC_INVALID_PARAMS, &err, STR(""));
        return;
    }
    reading->request = request;
    reading->name =
        arena_copy(request->arena, mcp_source_at(request->caller, reading->source_index));
    if (reading->name.len && mcp_may_explore(request->caller)) {
        with_catalog(reading, on_listable);
        return;
    }
    json_put_raw(&request->out, "resources", STR("[]"));
    mcp_succeed(request);
}

static void fail_as_missing(struct mcp_request *request)
{
    struct buf data = { 0 };
    struct err err;

    err_set(&err, ERR_NOT_FOUND, "there is no such resource");
    err_hint(&err, "Use a URI that resources/list gives.");
    buf_putc(&data, '{');
    json_put_str(&data, "uri", json_get_str(request->params, "uri"));
    buf_putc(&data, '}');
    mcp_fail(request, request->is_modern ? RPC_INVALID_PARAMS : RPC_RESOURCE_NOT_FOUND, &err,
             buf_str(&data));
    buf_free(&data);
}

/* The path's ptr is NULL if no file has that URI. */
static struct catalog_file find_file(const struct reading *reading, struct str wanted)
{
    const struct snapshot *snapshot = catalog_snapshot(source_catalog(reading->source));
    struct catalog_file found = { 0 };
    struct buf uri = { 0 };

    for (size_t i = 0; i < snapshot_count(snapshot) && !found.path.ptr; i++) {
        if (str_eq(make_uri(&uri, reading->name, snapshot_file(snapshot, i).path), wanted))
            found = snapshot_file(snapshot, i);
    }
    buf_free(&uri);
    return found;
}

static void on_readable(void *ctx, const struct err *err)
{
    struct reading *reading = ctx;
    struct mcp_request *request = reading->request;

    if (err) {
        mcp_fail(request, RPC_INTERNAL_ERROR, err, STR(""));
        return;
    }
    struct catalog_file file = find_file(reading, json_get_str(request->params, "uri"));
    if (!file.path.ptr) {
        fail_as_missing(request);
        return;
    }
    json_put_raw(&request->out, "contents", STR("["));
    begin_entry(&request->out, reading->name, file.path);
    json_put_str(&request->out, "text", file.text);
    buf_puts(&request->out, "}]");
    mcp_succeed(request);
}

void mcp_read_resource(struct mcp_request *request)
{
    struct reading *reading = ARENA_NEW(request->arena, struct reading, 1);
    struct str wanted = json_get_str(request->params, "uri"), name;
    struct buf prefix = { 0 };

    for (size_t i = 0; (name = mcp_source_at(request->caller, i)).ptr; i++) {
        if (str_starts(wanted, make_uri(&prefix, name, STR(""))))
            break;
    }
    buf_free(&prefix);
    *reading = (struct reading){ request, arena_copy(request->arena, name) };
    if (name.ptr && mcp_may_explore(request->caller))
        with_catalog(reading, on_readable);
    else
        fail_as_missing(request);
}
