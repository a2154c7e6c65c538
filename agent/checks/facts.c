#include "agent/checks/facts.h"

static struct facts_links *links_of(struct facts *facts, const struct catalog_table *entry)
{
    struct facts_links *links = map_get(&facts->links, map_address_key(&entry));

    if (!links) {
        links = ARENA_NEW(facts->arena, struct facts_links, 1);
        links->entry = entry;
        *map_at(facts->arena, &facts->links, map_address_key(&links->entry)) = links;
    }
    return links;
}

static struct facts_family *find_root(const struct facts_links *links, struct str column)
{
    for (size_t i = 0; links && i < links->family_count; i++) {
        struct facts_family *family = links->families[i];

        if (!str_eq_nocase(family->column, column))
            continue;
        for (; family->parent; family = family->parent)
            if (family->parent->parent)
                family->parent = family->parent->parent;
        return family;
    }
    return NULL;
}

static struct facts_family *need_root(struct facts *facts, struct facts_links *links,
                                      struct str column)
{
    struct facts_family *family = find_root(links, column);

    if (!family) {
        family = ARENA_NEW(facts->arena, struct facts_family, 1);
        family->column = column;
        *ARENA_PUSH(facts->arena, links->families, links->family_count) = family;
    }
    return family;
}

struct facts *facts_new(struct arena *arena, const struct catalog *catalog)
{
    struct facts *facts = ARENA_NEW(arena, struct facts, 1);
    size_t count;
    const struct catalog_relationship *all = catalog_relationships(catalog, &count);

    facts->arena = arena;
    for (size_t at = 0; at < count; at++) {
        const struct catalog_relationship *each = &all[at];
        struct facts_links *from = links_of(facts, each->from), *to = links_of(facts, each->to);

        *ARENA_PUSH(arena, from->relationships, from->relationship_count) = each;
        from->declared |= !each->inferred;
        to->declared |= !each->inferred;
        if (to != from)
            *ARENA_PUSH(arena, to->relationships, to->relationship_count) = each;
        for (size_t i = 0; i < min_size(each->from_columns.count, each->to_columns.count); i++) {
            struct facts_family *child = need_root(facts, from, each->from_columns.items[i]);
            struct facts_family *parent = need_root(facts, to, each->to_columns.items[i]);

            if (child != parent)
                child->parent = parent;
        }
    }
    return facts;
}

/* column_count if there is none. */
static size_t find_column(const struct facts_table *table, struct str name)
{
    size_t found = table->column_count;

    for (size_t i = 0; i < table->column_count; i++) {
        if (str_eq(table->columns[i], name))
            return i;
        if (str_eq_nocase(table->columns[i], name))
            found = i;
    }
    return found;
}

static void add_set(struct arena *arena, struct facts_table *table, struct catalog_texts names,
                    bool unique)
{
    struct facts_columns set = { ARENA_NEW(arena, size_t, names.count), names.count };

    for (size_t i = 0; i < names.count; i++) {
        set.items[i] = find_column(table, names.items[i]);
        if (set.items[i] == table->column_count)
            return;
    }
    for (size_t i = 0; unique && i < table->key_count; i++)
        if (table->keys[i].count == set.count &&
            memcmp(table->keys[i].items, set.items, set.count * sizeof(size_t)) == 0)
            return;
    if (set.count && unique)
        *ARENA_PUSH(arena, table->keys, table->key_count) = set;
    else if (set.count)
        *ARENA_PUSH(arena, table->repeats, table->repeat_count) = set;
}

static void add_relationship(struct arena *arena, struct facts_table *table,
                             const struct catalog_relationship *relationship)
{
    enum catalog_cardinality kind = relationship->cardinality;

    if (relationship->from == table->entry)
        add_set(arena, table, relationship->from_columns,
                kind == CATALOG_ONE_TO_ONE || kind == CATALOG_ONE_TO_MANY);
    if (relationship->to == table->entry)
        add_set(arena, table, relationship->to_columns,
                kind == CATALOG_ONE_TO_ONE || kind == CATALOG_MANY_TO_ONE);
}

struct str facts_after_table_name(struct str table, struct str column)
{
    static const char *const endings[][2] = {
        { "", "" }, { "s", "" }, { "ies", "y" }, { "es", "" }
    };

    for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
        size_t stem = table.len - min_size(table.len, strlen(endings[i][0]));
        size_t end = stem + strlen(endings[i][1]);

        if (stem && str_is_nocase(str_from(table, stem), endings[i][0]) &&
            str_eq_nocase(str_slice(column, 0, stem), str_slice(table, 0, stem)) &&
            str_is_nocase(str_slice(column, stem, end), endings[i][1]))
            return str_from(column, end + str_starts(str_from(column, end), STR("_")));
    }
    return column;
}

/* Whether it is what people call a row by: tags.name, tags.tag_name, tags.tag or tags.tag_id. */
static bool is_label(struct str table, struct str column)
{
    static const char *const words[] = { "name", "title", "label" };
    struct str rest = facts_after_table_name(table, column);
    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        if (str_is_nocase(rest, words[i]))
            return true;
    return rest.len == 0 || (rest.len < column.len && str_is_nocase(rest, "id"));
}

/* A person's label is in two columns. */
static void add_full_name(struct arena *arena, struct facts_table *table)
{
    static const char *const spellings[][2] = {
        { "first_name", "last_name" },
        { "firstname", "lastname" },
        { "forename", "surname" },
        { "given_name", "family_name" },
    };

    for (size_t i = 0; i < ARRAY_LEN(spellings); i++) {
        struct str names[] = { str_of(spellings[i][0]), str_of(spellings[i][1]) };

        add_set(arena, table, (struct catalog_texts){ names, ARRAY_LEN(names) }, true);
    }
}

struct facts_table *facts_describe(struct facts *facts, const struct catalog_table *entry,
                                   struct catalog_texts columns,
                                   const struct catalog_texts *live_keys, size_t live_key_count)
{
    struct arena *arena = facts->arena;
    struct facts_table *table = ARENA_NEW(arena, struct facts_table, 1);

    *table = (struct facts_table){ entry, columns.items, columns.count, .is_view = entry->is_view };
    table->links = map_get(&facts->links, map_address_key(&entry));
    for (size_t i = 0; i < live_key_count; i++)
        add_set(arena, table, live_keys[i], true);
    for (size_t i = 0; i < entry->key_count; i++)
        add_set(arena, table, entry->keys[i].columns, true);
    for (size_t i = 0; table->links && i < table->links->relationship_count; i++)
        add_relationship(arena, table, table->links->relationships[i]);
    /* Few schemas declare a label unique, but a query that picks or groups by one means one row. */
    for (size_t i = 0; table->key_count && i < columns.count; i++)
        if (is_label(entry->name, columns.items[i]) && !facts_is_in_key(table, i))
            add_set(arena, table, (struct catalog_texts){ &columns.items[i], 1 }, true);
    if (table->key_count)
        add_full_name(arena, table);
    return table;
}

bool facts_columns_have(struct facts_columns columns, size_t position)
{
    for (size_t i = 0; i < columns.count; i++)
        if (columns.items[i] == position)
            return true;
    return false;
}

bool facts_is_in_key(const struct facts_table *table, size_t position)
{
    for (size_t i = 0; i < table->key_count; i++)
        if (facts_columns_have(table->keys[i], position))
            return true;
    return false;
}

bool facts_is_key(const struct facts_table *table, size_t position)
{
    for (size_t i = 0; i < table->key_count; i++)
        if (table->keys[i].count == 1 && table->keys[i].items[0] == position)
            return true;
    return false;
}

const struct facts_family *facts_family_of(const struct facts_table *table, size_t position)
{
    return find_root(table->links, table->columns[position]);
}

const struct catalog_column *facts_entry_of(const struct facts_table *table, size_t position)
{
    return catalog_find_column(table->entry, table->columns[position]);
}

bool facts_type_has(const struct facts_table *table, size_t position, const char *words)
{
    const struct catalog_column *entry = facts_entry_of(table, position);
    struct str rest = str_of(words), word;

    while (entry && str_next(&rest, ' ', &word))
        for (size_t at = 0; at + word.len <= entry->type.len; at++)
            if (str_eq_nocase(str_slice(entry->type, at, at + word.len), word))
                return true;
    return false;
}
