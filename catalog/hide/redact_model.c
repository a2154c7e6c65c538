#include "catalog/hide/redact.h"

void redact_note(const struct redaction *file, unsigned line)
{
    struct catalog *catalog = file->catalog;

    *ARENA_PUSH(&catalog->arena, catalog->withheld, catalog->withheld_count) =
        (struct catalog_place){ file->path, line };
}

bool redact_has_hidden_column(const struct catalog_table *table)
{
    for (size_t i = 0; table && i < table->column_count; i++) {
        if (table->columns[i].out_of_reach)
            return true;
    }
    return false;
}

static void redact_text(struct hidden_names *names, const struct catalog_table *owner,
                        struct str *text)
{
    if (text->len && hidden_names_in(names, owner, HIDDEN_NO_CONTEXT, *text))
        *text = STR("");
}

static void redact_texts(struct hidden_names *names, const struct catalog_table *owner,
                         struct catalog_texts *texts)
{
    size_t kept = 0;

    for (size_t i = 0; i < texts->count; i++) {
        if (!hidden_names_in(names, owner, HIDDEN_NO_CONTEXT, texts->items[i]))
            texts->items[kept++] = texts->items[i];
    }
    texts->count = kept;
}

static void redact_column(struct hidden_names *names, const struct catalog_table *table,
                          struct catalog_column *column)
{
    redact_text(names, table, &column->description);
    redact_texts(names, table, &column->synonyms);
    for (size_t i = 0; i < column->list_count; i++) {
        struct catalog_values *list = &column->lists[i];

        for (size_t j = 0; list->meanings && j < list->values.count; j++)
            redact_text(names, table, &list->meanings[j]);
    }
}

static void redact_table(struct hidden_names *names, struct catalog_table *table)
{
    redact_text(names, table, &table->description);
    redact_texts(names, table, &table->synonyms);
    redact_texts(names, table, &table->rules);
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->columns[i].out_of_reach)
            redact_column(names, table, &table->columns[i]);
    }
}

void redact_model(struct catalog *catalog, struct hidden_names *names)
{
    struct arena arena = { 0 };
    struct map owners = { 0 };

    for (size_t i = 0; i < catalog->table_count; i++) {
        *map_at(&arena, &owners, catalog->tables[i].path) = &catalog->tables[i];
        if (!catalog->tables[i].hidden)
            redact_table(names, &catalog->tables[i]);
    }
    for (size_t i = 0; i < catalog->relationship_count; i++) {
        struct catalog_relationship *relationship = &catalog->relationships[i];

        redact_text(names, relationship->from, &relationship->description);
        redact_text(names, relationship->to, &relationship->description);
    }
    for (size_t i = 0; i < catalog->example_count; i++) {
        struct catalog_example *example = &catalog->examples[i];
        const struct catalog_table *owner = map_get(&owners, example->place.path);

        example->hidden = (owner && owner->hidden) ||
                          hidden_names_in(names, owner, HIDDEN_NO_CONTEXT, example->sql);
    }
    arena_free(&arena);
}

bool redact_withholds_query(struct hidden_names *names, const struct catalog_query *query)
{
    bool withheld = hidden_names_in(names, NULL, HIDDEN_NO_CONTEXT, query->sql);
    size_t context = hidden_names_extend(names, HIDDEN_NO_CONTEXT, query->sql);

    withheld = withheld || hidden_names_in(names, NULL, context, query->question);
    for (size_t i = 0; i < query->also_asked_count; i++)
        withheld = withheld || hidden_names_in(names, NULL, context, query->also_asked[i]);
    return withheld;
}
