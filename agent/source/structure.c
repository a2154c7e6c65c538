#include "agent/source/structure.h"

static void add_text(struct buf *out, struct str text)
{
    buf_add(out, text);
    buf_putc(out, '\0');
}

static void add_texts(struct buf *out, struct catalog_texts texts)
{
    for (size_t i = 0; i < texts.count; i++)
        add_text(out, texts.items[i]);
    buf_putc(out, '\n');
}

static void add_table(struct buf *out, const struct catalog_table *table)
{
    add_text(out, table->path);
    add_text(out, table->description);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct catalog_column *column = &table->columns[i];

        add_text(out, column->name);
        add_text(out, column->type);
        add_text(out, column->description);
        for (size_t k = 0; k < column->list_count; k++) {
            if (!column->lists[k].sampled)
                add_texts(out, column->lists[k].values);
        }
    }
    for (size_t i = 0; i < table->key_count; i++)
        add_texts(out, table->keys[i].columns);
}

static struct buf describe(const struct catalog *catalog)
{
    struct buf out = { 0 };
    size_t table_count, join_count;
    const struct catalog_table *tables = catalog_tables(catalog, &table_count);
    const struct catalog_relationship *joins = catalog_relationships(catalog, &join_count);

    for (size_t i = 0; i < table_count; i++)
        add_table(&out, &tables[i]);
    for (size_t i = 0; i < join_count; i++) {
        add_text(&out, joins[i].from->path);
        add_texts(&out, joins[i].from_columns);
        add_text(&out, joins[i].to->path);
        add_texts(&out, joins[i].to_columns);
    }
    return out;
}

bool structure_is_same(const struct catalog *a, const struct catalog *b)
{
    struct buf first = describe(a), second = describe(b);
    bool same = str_eq(buf_str(&first), buf_str(&second));

    buf_free(&first);
    buf_free(&second);
    return same;
}
