#include "catalog/read/reading.h"

/* An item is a value, or a map with `value` and `description`. */
static struct catalog_values read_list(struct reading *r, const struct yaml_node *map,
                                       const char *key)
{
    const struct yaml_node *items = yaml_get(map, key);
    struct catalog_values list = { .place = reading_place(r, items ? items : map) };

    if (!items || !reading_expect(r, items, YAML_LIST, key))
        return list;
    list.values.items = ARENA_NEW(r->arena, struct str, items->count);
    YAML_EACH(item, items) {
        const struct yaml_node *value = item->kind == YAML_MAP ? yaml_get(item, "value") : item;

        if (!value || !value->text.ptr) {
            reading_fail(r, item, "each item of %s must be text, or have a \"value\"", key);
            break;
        }
        if (yaml_get(item, "description")) {
            if (!list.meanings)
                list.meanings = ARENA_NEW(r->arena, struct str, items->count);
            list.meanings[list.values.count] = field_text(r, item, "description");
        }
        list.values.items[list.values.count++] = arena_copy(r->arena, value->text);
    }
    return list;
}

static void add_list(struct reading *r, struct catalog_column *column, struct catalog_values list)
{
    if (!list.values.count && !list.min.len && !list.max.len)
        return;

    /* Grown by one, since most columns that have a list have no second. */
    struct catalog_values *lists =
        ARENA_NEW(r->arena, struct catalog_values, column->list_count + 1);
    for (size_t i = 0; i < column->list_count; i++)
        lists[i] = column->lists[i];
    lists[column->list_count++] = list;
    column->lists = lists;
}

void read_column_values(struct reading *r, const struct yaml_node *map,
                        struct catalog_column *column)
{
    const struct yaml_node *sampled = yaml_get(map, "sampled");
    struct catalog_values list = read_list(r, map, "enum_values");

    list.complete = true;
    add_list(r, column, list);
    if (!reading_expect(r, sampled, YAML_MAP, "sampled"))
        return;

    int64_t distinct = field_count(r, sampled, "distinct");
    list = read_list(r, sampled, "values");
    list.sampled = true;
    list.distinct = distinct > 0 ? (uint64_t)distinct : 0;
    list.complete = field_flag(r, sampled, "complete", false);
    list.min = field_text(r, sampled, "min");
    list.max = field_text(r, sampled, "max");
    add_list(r, column, list);
}

void read_enums(struct reading *r, const struct yaml_node *node)
{
    bool closed = yaml_get(node, "values") != NULL;

    if (!yaml_get_str(node, "table").len || !yaml_get_str(node, "column").len) {
        YAML_EACH(item, node)
            read_enums(r, item);
        return;
    }

    struct pending_values *pending = ARENA_PUSH(&r->scratch, r->value_lists, r->value_list_count);
    pending->table.schema = field_name(r, node, "schema", false);
    pending->table.name = field_name(r, node, "table", true);
    pending->column = field_required(r, node, "column");
    pending->values = read_list(r, node, closed ? "values" : "common_values");
    pending->values.complete = field_flag(r, node, "complete", closed);
}

void resolve_enums(struct reading *r)
{
    /* Enough for real use; the cap keeps add_list from copying without bound. */
    static const size_t max_lists = 16;

    for (size_t i = 0; i < r->value_list_count && !r->failed; i++) {
        const struct pending_values *pending = &r->value_lists[i];
        struct catalog_place place = pending->values.place;
        size_t found = references_find(r, &pending->table, place);
        struct catalog_table *table = found == NO_TABLE ? NULL : &r->catalog->tables[found];
        const struct catalog_column *column =
            table ? catalog_find_column(table, pending->column) : NULL;

        if (!table || (!column && table->column_count && !table->hidden))
            *ARENA_PUSH(r->arena, r->catalog->stray_lists, r->catalog->stray_list_count) = place;
        if (column && column->list_count == max_lists) {
            r->failed = true;
            err_set(r->err, ERR_CATALOG, "%s:%u: a column may have at most %zu lists of values",
                    place.path.ptr, place.line, max_lists);
        } else if (column) {
            add_list(r, &table->columns[column - table->columns], pending->values);
        }
    }
}
