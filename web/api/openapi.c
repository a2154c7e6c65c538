/* GET /api/openapi.json: the files of openapi/, merged into one document. */
#include "base/embedded.h"
#include "catalog/yaml.h"
#include "web/api/routes.h"

extern const struct embedded_folder embedded_openapi;

static void write_node(struct buf *out, const struct yaml_node *const *nodes, size_t count,
                       struct arena *arena);

static bool is_seen(const struct yaml_node *const *maps, size_t count, const char *key)
{
    for (size_t i = 0; i < count; i++) {
        if (yaml_get(maps[i], key))
            return true;
    }
    return false;
}

static void write_maps(struct buf *out, const struct yaml_node *const *maps, size_t count,
                       struct arena *arena)
{
    const struct yaml_node **values = ARENA_NEW(arena, const struct yaml_node *, count);

    buf_putc(out, '{');
    for (size_t i = 0; i < count; i++) {
        YAML_EACH(item, maps[i]) {
            const char *key = item->key->text.ptr;
            size_t found = 0;

            if (is_seen(maps, i, key))
                continue;
            for (size_t later = i; later < count; later++)
                found += (values[found] = yaml_get(maps[later], key)) != NULL;
            json_key(out, key);
            write_node(out, values, found, arena);
        }
    }
    buf_putc(out, '}');
}

/* YAML's scalars have no type here, and none of the document's strings looks like another's. */
static void write_scalar(struct buf *out, struct str text)
{
    uint64_t number;

    if (str_is(text, "true") || str_is(text, "false") || str_to_u64(text, &number))
        buf_add(out, text);
    else
        json_write_str(out, str_is(text, "$version") ? STR(ASSAY_VERSION) : text);
}

/* Maps are merged. Of anything else, the first counts. */
static void write_node(struct buf *out, const struct yaml_node *const *nodes, size_t count,
                       struct arena *arena)
{
    if (yaml_is(nodes[0], YAML_MAP)) {
        write_maps(out, nodes, count, arena);
    } else if (yaml_is(nodes[0], YAML_LIST)) {
        buf_putc(out, '[');
        YAML_EACH(item, nodes[0]) {
            json_comma(out);
            write_node(out, &item, 1, arena);
        }
        buf_putc(out, ']');
    } else {
        write_scalar(out, yaml_str(nodes[0]));
    }
}

void route_openapi(struct api_call *call)
{
    struct arena *arena = &call->http->arena;
    const struct yaml_node **roots =
        ARENA_NEW(arena, const struct yaml_node *, embedded_openapi.count);
    struct buf out = { 0 };
    struct err err;

    for (size_t i = 0; i < embedded_openapi.count; i++) {
        const struct embedded_file *file = &embedded_openapi.files[i];

        roots[i] = yaml_parse(arena, str_of(file->path), embedded_text(file), &err);
        if (!roots[i]) {
            api_reply_error(call, &err);
            return;
        }
    }
    write_maps(&out, roots, embedded_openapi.count, arena);
    api_reply(call, &out, NULL);
}
