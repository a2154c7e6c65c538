#include "catalog/read/reading.h"
#include "catalog/unicode.h"

struct namesakes {
    size_t first;
    size_t count;
};

void references_index(struct reading *r)
{
    struct buf folded = { 0 };

    for (size_t i = 0; i < r->catalog->table_count; i++) {
        folded.len = 0;
        unicode_fold(&folded, r->catalog->tables[i].name);

        void **slot =
            map_at(&r->scratch, &r->bare_names, arena_copy(&r->scratch, buf_str(&folded)));
        if (!*slot) {
            *slot = ARENA_NEW(&r->scratch, struct namesakes, 1);
            ((struct namesakes *)*slot)->first = i;
        }
        ((struct namesakes *)*slot)->count++;
    }
    buf_free(&folded);
}

/* A name in the wrong case still means the table that has a file, which may be hiding things. */
static size_t find_in_schema(const struct catalog *catalog, struct str schema, struct str name)
{
    const struct spelling *spelling = revision_spellings(catalog, schema, name);
    size_t found = NO_TABLE;
    int best = -1;

    for (; spelling; spelling = spelling->next) {
        const struct catalog_table *table = &catalog->tables[spelling->table];
        int likeness = 2 * str_eq(table->name, name) + str_eq(table->schema, schema);

        if (likeness > best) {
            best = likeness;
            found = spelling->table;
        }
    }
    return found;
}

static size_t find_bare(struct reading *r, struct str near_schema, struct str name,
                        struct catalog_place place)
{
    size_t found = find_in_schema(r->catalog, near_schema, name);
    struct buf folded = { 0 };

    if (found == NO_TABLE)
        found = find_in_schema(r->catalog, STR(""), name);
    if (found != NO_TABLE)
        return found;
    unicode_fold(&folded, name);

    const struct namesakes *namesakes = map_get(&r->bare_names, buf_str(&folded));
    buf_free(&folded);
    if (namesakes && namesakes->count > 1 && !r->failed) {
        r->failed = true;
        err_set(r->err, ERR_CATALOG,
                "%s:%u: %zu schemas have a table \"%.*s\"; write it as schema.table",
                place.path.ptr, place.line, namesakes->count, STR_ARG(name));
    }
    return namesakes ? namesakes->first : NO_TABLE;
}

static struct str unquoted(struct str name)
{
    bool quoted = name.len > 2 && name.ptr[0] == '"' && name.ptr[name.len - 1] == '"';

    return quoted ? str_slice(name, 1, name.len - 1) : name;
}

/* Quotes may be part of a name. */
static size_t find_maybe_quoted(const struct catalog *catalog, struct str schema, struct str name)
{
    size_t found = find_in_schema(catalog, schema, name);

    return found != NO_TABLE ? found : find_in_schema(catalog, unquoted(schema), unquoted(name));
}

/* So may a dot, so every one is tried. */
static size_t find_dotted(const struct catalog *catalog, struct str name)
{
    size_t found = NO_TABLE;

    for (size_t dot = 1; found == NO_TABLE && dot < name.len; dot++) {
        if (name.ptr[dot] == '.')
            found = find_maybe_quoted(catalog, str_slice(name, 0, dot), str_from(name, dot + 1));
    }
    return found;
}

size_t references_find(struct reading *r, const struct table_reference *reference,
                       struct catalog_place place)
{
    if (reference->schema.len)
        return find_in_schema(r->catalog, reference->schema, reference->name);

    size_t found = find_dotted(r->catalog, reference->name);
    if (found == NO_TABLE)
        found = find_bare(r, reference->near_schema, reference->name, place);
    if (found == NO_TABLE && unquoted(reference->name).len < reference->name.len)
        found = find_bare(r, reference->near_schema, unquoted(reference->name), place);
    return found;
}

size_t references_find_or_add(struct reading *r, const struct table_reference *reference,
                              struct catalog_place place)
{
    size_t found = references_find(r, reference, place);
    struct str schema = reference->schema, name = reference->name;

    if (found != NO_TABLE)
        return found;
    if (!schema.len && !str_cut(reference->name, '.', &schema, &name)) {
        schema = reference->near_schema;
        name = reference->name;
    }
    return revision_add_table(r->catalog, &(struct catalog_table){
                                              .schema = arena_copy(r->arena, unquoted(schema)),
                                              .name = arena_copy(r->arena, unquoted(name)),
                                              .path = STR(""),
                                              .description = STR(""),
                                              .row_count_estimate = -1,
                                          });
}
