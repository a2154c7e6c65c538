#include "catalog/lookup.h"

#include "catalog/describe.h"

void lookup_write_name(struct buf *out, const struct catalog_table *table,
                       struct str default_schema)
{
    struct str schema = table->schema.len ? table->schema : default_schema;

    buf_printf(out, "%.*s%s%.*s", STR_ARG(schema), schema.len ? "." : "", STR_ARG(table->name));
}

struct str lookup_unquoted(struct str name)
{
    name = str_trim(name);
    bool quoted =
        name.len > 2 && strchr("\"`", name.ptr[0]) && name.ptr[name.len - 1] == name.ptr[0];
    return quoted ? str_slice(name, 1, name.len - 1) : name;
}

const struct catalog_table *lookup_table(const struct catalog *catalog, struct str default_schema,
                                         struct str name)
{
    size_t count;
    const struct catalog_table *tables = catalog_tables(catalog, &count), *near = NULL;
    struct buf shown = { 0 }, full = { 0 };
    bool exact = false;

    for (size_t i = 0; i < count && !exact; i++, shown.len = full.len = 0) {
        if (tables[i].hidden)
            continue;
        describe_table_name(&shown, &tables[i]);
        lookup_write_name(&full, &tables[i], default_schema);
        exact = str_eq(buf_str(&shown), name) || str_eq(buf_str(&full), name);
        if (exact || (!near && (str_eq_nocase(buf_str(&full), name) ||
                                str_eq_nocase(tables[i].name, lookup_unquoted(name)))))
            near = &tables[i];
    }
    buf_free(&shown);
    buf_free(&full);
    return near;
}
