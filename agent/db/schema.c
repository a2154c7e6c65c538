#include "agent/db/schema.h"

void schema_free(struct schema *schema)
{
    if (schema)
        arena_free(&schema->arena);
    free(schema);
}

bool schema_same_name(const struct schema *schema, struct str a, struct str b)
{
    return schema->engine == DB_POSTGRES ? str_eq(a, b) : str_eq_nocase(a, b);
}

const struct schema_column *schema_find_column(const struct schema *schema,
                                               const struct schema_table *table, struct str name)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (schema_same_name(schema, table->columns[i].name, name))
            return &table->columns[i];
    }
    return NULL;
}

const struct schema_index *schema_primary_key(const struct schema_table *table)
{
    for (size_t i = 0; i < table->index_count; i++) {
        if (table->indexes[i].primary)
            return &table->indexes[i];
    }
    return NULL;
}

bool schema_columns_have(struct schema_columns columns, const struct schema_column *column)
{
    for (size_t i = 0; i < columns.count; i++) {
        if (columns.items[i] == column)
            return true;
    }
    return false;
}

bool schema_is_unique(const struct schema_table *table, struct schema_columns columns)
{
    for (size_t i = 0; i < table->index_count; i++) {
        const struct schema_index *index = &table->indexes[i];
        bool covered = index->unique;

        for (size_t k = 0; covered && k < index->columns.count; k++)
            covered = schema_columns_have(columns, index->columns.items[k]);
        if (covered)
            return true;
    }
    return false;
}

static bool pairs(const struct schema_join *join, const struct schema_column *a,
                  const struct schema_column *b)
{
    for (size_t i = 0; i < join->from_columns.count; i++) {
        const struct schema_column *from = join->from_columns.items[i];
        const struct schema_column *to = join->to_columns.items[i];

        if ((from == a && to == b) || (from == b && to == a))
            return true;
    }
    return false;
}

bool schema_same_join(const struct schema_join *a, const struct schema_join *b)
{
    bool same = a->from_columns.count == b->from_columns.count;

    for (size_t i = 0; same && i < a->from_columns.count; i++)
        same = pairs(b, a->from_columns.items[i], a->to_columns.items[i]);
    return same;
}
