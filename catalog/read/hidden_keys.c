#include "base/nearest.h"
#include "catalog/read/reading.h"

static bool may_mean_hidden(const struct yaml_node *item)
{
    struct str key = item->key->text;
    struct nearest nearest = { .wanted = key };
    bool value;

    if (strcasestr(key.ptr, "hidden") || str_eq_nocase(str_slice(key, 0, 4), STR("hide")))
        return item->kind != YAML_SCALAR || yaml_to_bool(item, &value) || key.len <= 8 ||
               strcasestr(key.ptr, "column");
    /* The length rules out `id`, `width` and the like, and what two edits cannot reach. */
    return key.len >= 5 && key.len <= 8 && nearest_offer(&nearest, STR("hidden")) &&
           nearest.distance <= 2;
}

enum catalog_hidden read_hidden(struct reading *r, const struct yaml_node *map)
{
    YAML_EACH(item, map) {
        if (!str_is(item->key->text, "hidden") && may_mean_hidden(item))
            reading_fail(r, item->key,
                         "\"%s\" hides nothing; write `hidden: true` on the table or the column",
                         item->key->text.ptr);
    }
    if (!yaml_get(map, "hidden"))
        return CATALOG_HIDDEN_UNSAID;
    return field_flag(r, map, "hidden", true) ? CATALOG_HIDDEN_YES : CATALOG_HIDDEN_NO;
}

struct effective_keys {
    struct map starts; /* Of the `hidden` keys that count, which aliases may share. */
    struct arena arena;
};

static struct str start_of(const struct yaml_node *item)
{
    return (struct str){ (const char *)&item->key->start, sizeof(item->key->start) };
}

static void note_effective(struct effective_keys *keys, const struct yaml_node *map)
{
    const struct yaml_node *item = yaml_get(map, "hidden");

    if (item)
        *map_at(&keys->arena, &keys->starts, start_of(item)) = (void *)item;
}

static void refuse_others(struct reading *r, const struct effective_keys *keys,
                          const struct yaml_node *node)
{
    YAML_EACH(item, node) {
        bool hides = false;

        if (item->key && str_is_nocase(item->key->text, "hidden") && yaml_to_bool(item, &hides) &&
            hides && !map_get(&keys->starts, start_of(item)))
            reading_fail(r, item->key,
                         "\"hidden\" hides nothing here; put it beside the name of a table, or of "
                         "an item of its `columns`");
        refuse_others(r, keys, item);
    }
}

void refuse_misplaced_hidden(struct reading *r, const struct yaml_node *root, bool is_table)
{
    struct effective_keys keys = { 0 };

    if (is_table) {
        note_effective(&keys, root);
        YAML_EACH(column, yaml_get(root, "columns"))
            note_effective(&keys, column);
    }
    refuse_others(r, &keys, root);
    arena_free(&keys.arena);
}
