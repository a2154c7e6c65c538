#include <ctype.h>

#include "catalog/read/reading.h"

static enum catalog_cardinality read_cardinality(const struct yaml_node *map)
{
    static const char *const keys[] = { "type", "cardinality", "relationship" };
    static const char *const spellings[] = {
        [CATALOG_MANY_TO_ONE] = " manytoone n1 m1 ",
        [CATALOG_ONE_TO_ONE] = " onetoone 11 ",
        [CATALOG_ONE_TO_MANY] = " onetomany 1n 1m ",
        [CATALOG_MANY_TO_MANY] = " manytomany nm mn nn mm ",
    };

    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        struct str text = yaml_get_str(map, keys[i]);
        char letters[16];
        size_t len = 0;

        for (size_t at = 0; at < text.len && len < sizeof(letters); at++) {
            if (isalnum((unsigned char)text.ptr[at]))
                letters[len++] = (char)tolower((unsigned char)text.ptr[at]);
        }
        for (size_t kind = 0; kind < ARRAY_LEN(spellings); kind++) {
            if (str_in_list(spellings[kind], (struct str){ letters, len }))
                return (enum catalog_cardinality)kind;
        }
    }
    return CATALOG_MANY_TO_ONE;
}

static struct catalog_texts read_end(struct reading *r, const struct yaml_node *map,
                                     const char *one, const char *several)
{
    struct catalog_texts columns = field_texts(r, map, yaml_get(map, several) ? several : one);

    if (!columns.count)
        reading_fail(r, map, "this relationship needs \"%s\", or a list \"%s\"", one, several);
    return columns;
}

static void add_pending(struct reading *r, const struct yaml_node *map,
                        struct pending_relationship pending)
{
    struct catalog_relationship *relationship = &pending.relationship;

    if (relationship->from_columns.count != relationship->to_columns.count)
        reading_fail(r, map, "this relationship pairs %zu columns with %zu",
                     relationship->from_columns.count, relationship->to_columns.count);
    relationship->place = reading_place(r, map);
    relationship->cardinality = read_cardinality(map);
    relationship->description = field_text(r, map, "description");
    relationship->inferred = field_flag(r, map, "inferred", false);
    *ARENA_PUSH(&r->scratch, r->relationships, r->relationship_count) = pending;
}

void read_relationships(struct reading *r, const struct yaml_node *root)
{
    YAML_EACH(map, field_records(r, root, "relationships")) {
        struct pending_relationship pending = { 0 };

        pending.from.schema = field_name(r, map, "from_schema", false);
        pending.from.name = field_name(r, map, "from_table", true);
        pending.to.schema = field_name(r, map, "to_schema", false);
        pending.to.name = field_name(r, map, "to_table", true);
        pending.relationship.from_columns = read_end(r, map, "from_column", "from_columns");
        pending.relationship.to_columns = read_end(r, map, "to_column", "to_columns");
        add_pending(r, map, pending);
    }
}

static void read_foreign_key(struct reading *r, const struct yaml_node *map,
                             const struct catalog_table *table, struct catalog_texts columns)
{
    struct pending_relationship pending = {
        .from = { table->schema, table->name },
        .to.near_schema = table->schema,
        .relationship.from_columns = columns,
        .from_table_file = true,
    };

    pending.to.schema = field_name(r, map, "schema", false);
    pending.to.name = field_name(r, map, "table", true);
    pending.relationship.to_columns = read_end(r, map, "column", "columns");
    add_pending(r, map, pending);
}

void read_foreign_keys(struct reading *r, const struct yaml_node *root,
                       const struct catalog_table *table)
{
    YAML_EACH(map, field_records(r, root, "foreign_keys"))
        read_foreign_key(r, map, table, read_end(r, map, "local_column", "local_columns"));
    for (size_t i = 0; i < table->column_count; i++) {
        const struct yaml_node *map = yaml_get(&yaml_get(root, "columns")->items[i], "foreign_key");

        if (reading_expect(r, map, YAML_MAP, "foreign_key"))
            read_foreign_key(r, map, table, (struct catalog_texts){ &table->columns[i].name, 1 });
    }
}

/* Gives the columns the spelling of the table's file, and says whether any is hidden. */
static bool settle_end(const struct catalog_table *table, struct catalog_texts columns)
{
    bool hidden = table->hidden;

    for (size_t i = 0; i < columns.count; i++) {
        const struct catalog_column *column = catalog_find_column(table, columns.items[i]);

        if (column)
            columns.items[i] = column->name;
        hidden |= catalog_hides_column(table, columns.items[i]);
    }
    return hidden;
}

static bool is_first_sight(struct reading *r, struct map *seen,
                           const struct catalog_relationship *relationship)
{
    struct buf key = { 0 };

    buf_printf(&key, "%td %td", relationship->from - r->catalog->tables,
               relationship->to - r->catalog->tables);
    for (size_t i = 0; i < relationship->from_columns.count; i++)
        buf_printf(&key, "\n%s\n%s", relationship->from_columns.items[i].ptr,
                   relationship->to_columns.items[i].ptr);

    void **slot = map_at(&r->scratch, seen, arena_copy(&r->scratch, buf_str(&key)));
    bool first = !*slot;
    *slot = r;
    buf_free(&key);
    return first;
}

struct ends {
    size_t from, to;
};

static struct ends find_ends(struct reading *r, struct pending_relationship *pending)
{
    struct catalog_place place = pending->relationship.place;
    struct table_reference *references[] = { &pending->from, &pending->to };

    /* Where both names are bare and only one has a file, the other is taken to be beside it. */
    for (size_t i = 0; i < ARRAY_LEN(references) && !pending->from_table_file; i++) {
        size_t known = references_find(r, references[i], place);

        if (known != NO_TABLE && !references[i]->schema.len &&
            str_eq(r->catalog->tables[known].name, references[i]->name) &&
            references_find(r, references[1 - i], place) == NO_TABLE)
            references[1 - i]->near_schema = r->catalog->tables[known].schema;
    }

    size_t from = references_find_or_add(r, &pending->from, place);
    return (struct ends){ from, references_find_or_add(r, &pending->to, place) };
}

void resolve_relationships(struct reading *r)
{
    struct catalog *catalog = r->catalog;
    struct ends *ends = ARENA_NEW(&r->scratch, struct ends, r->relationship_count);
    struct map seen = { 0 };

    /* Adding a table moves the others, so pointers are taken only afterwards. */
    for (size_t i = 0; i < r->relationship_count; i++)
        ends[i] = find_ends(r, &r->relationships[i]);
    for (size_t i = 0; i < r->relationship_count; i++) {
        struct catalog_relationship relationship = r->relationships[i].relationship;

        relationship.from = &catalog->tables[ends[i].from];
        relationship.to = &catalog->tables[ends[i].to];
        relationship.hidden = settle_end(relationship.from, relationship.from_columns);
        relationship.hidden |= settle_end(relationship.to, relationship.to_columns);
        if (is_first_sight(r, &seen, &relationship))
            *ARENA_PUSH(r->arena, catalog->relationships, catalog->relationship_count) =
                relationship;
    }
}
