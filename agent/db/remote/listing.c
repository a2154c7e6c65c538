#include "agent/db/remote/listing.h"

#include "agent/db/blocking.h"

#define MAX_TABLES 20000
#define MAX_TEXT_BYTES (32 * MIB)
#define SYSTEM_SCHEMAS " pg_catalog information_schema pg_toast "

struct str remote_listing_schema(const struct remote_listing *listing,
                                 const struct remote_table *table)
{
    if (listing->engine != DB_POSTGRES)
        return STR("");
    return table->schema.len ? table->schema : listing->default_schema;
}

static bool is_wanted(const struct remote_listing *listing, struct str schema, struct str name)
{
    if (listing->engine == DB_POSTGRES)
        return !str_in_list(SYSTEM_SCHEMAS, schema);
    return !str_starts(name, STR("sqlite_")) &&
           (!schema.len || !listing->default_schema.len || str_eq(schema, listing->default_schema));
}

bool remote_listing_add(struct remote_listing *listing, const cJSON *items, bool as_views,
                        struct err *err)
{
    struct arena *arena = &listing->arena;

    JSON_EACH(item, items) {
        const cJSON *named = remote_member(item, "table_name name table");
        struct str name = json_str(cJSON_IsString(item) ? item : named);
        struct str schema = json_str(remote_member(item, "schema table_schema schema_name"));
        struct str type = json_str(remote_member(item, "type table_type kind"));
        struct str rows = exact_json_text(remote_member(item, "row_count"));
        struct str comment = json_str(remote_member(item, "comment description"));

        if (!name.len)
            return remote_payload_unreadable(err);
        listing->text_bytes += schema.len + name.len + comment.len + rows.len;
        if (listing->count == MAX_TABLES || listing->text_bytes > MAX_TEXT_BYTES)
            return err_set(err, ERR_TOO_LARGE,
                           "the MCP server lists more than %d tables, or %zu MiB about them",
                           MAX_TABLES, MAX_TEXT_BYTES / MIB);
        if (!is_wanted(listing, schema, name))
            continue;
        *ARENA_PUSH(arena, listing->tables, listing->count) = (struct remote_table){
            .schema = arena_copy(arena, schema),
            .name = arena_copy(arena, name),
            .comment = arena_copy(arena, comment),
            .row_count = rows.ptr ? arena_copy(arena, rows) : rows,
            .is_view = as_views || (type.ptr && strcasestr(type.ptr, "view")),
        };
    }
    return true;
}

static int by_schema_and_name(const void *left, const void *right)
{
    const struct remote_table *a = left, *b = right;
    int order = str_cmp(a->schema, b->schema);

    return order ? order : str_cmp(a->name, b->name);
}

void remote_listing_sort(struct remote_listing *listing)
{
    struct remote_table *tables = listing->tables;
    size_t kept = 0;
    bool has_store = remote_listing_find(listing, STR(DB_BLOCKING_SCHEMA), STR("assay_schema"));

    if (listing->count)
        qsort(tables, listing->count, sizeof(*tables), by_schema_and_name);
    for (size_t i = 0; i < listing->count; i++) {
        if (has_store && str_is(tables[i].schema, DB_BLOCKING_SCHEMA))
            continue;
        if (kept && by_schema_and_name(&tables[kept - 1], &tables[i]) == 0)
            tables[kept - 1].is_view |= tables[i].is_view;
        else
            tables[kept++] = tables[i];
    }
    listing->count = kept;
}

const struct remote_table *remote_listing_find(const struct remote_listing *listing,
                                               struct str schema, struct str name)
{
    bool (*same)(struct str, struct str) = listing->engine == DB_POSTGRES ? str_eq : str_eq_nocase;
    const struct remote_table *found = NULL;

    for (size_t i = 0; i < listing->count; i++) {
        const struct remote_table *table = &listing->tables[i];

        if (!same(name, table->name) ||
            !same(schema.len ? schema : listing->default_schema,
                  table->schema.len ? table->schema : listing->default_schema))
            continue;
        if (found)
            return NULL;
        found = table;
    }
    return found;
}
