#include "agent/db/sqlite_worker/origin.h"

#include "agent/db/sqlite_tokens.h"
#include "base/buf.h"

/* A CREATE statement, whose list of columns or arguments opens at the token `list`. */
struct definition {
    struct tokens tokens;
    size_t list;
};

static struct definition read_definition(struct arena *arena, const struct stand_in *table)
{
    struct definition definition = { tokens_read(arena, str_of(table->sql)) };

    while (definition.list < definition.tokens.count &&
           !tokens_is(definition.tokens, definition.list, "("))
        definition.list++;
    return definition;
}

/* The token after this one, or after the parentheses that it opens. */
static size_t skip(struct tokens tokens, size_t at)
{
    size_t depth = 0;

    do {
        depth += tokens_is(tokens, at, "(");
        depth -= depth && tokens_is(tokens, at, ")");
    } while (++at < tokens.count && depth);
    return at;
}

/* A module takes a name in any quotes, a string's too. */
static struct str name_at(struct tokens tokens, size_t at)
{
    struct str text = at < tokens.count ? tokens.items[at].text : STR("");

    if (at < tokens.count && tokens.items[at].quoted && text.ptr[-1] == '\'')
        text.len = strcspn(text.ptr, "'");
    return text;
}

static bool uses_module(struct definition definition, const char *name)
{
    return tokens_is(definition.tokens, definition.list - 2, "USING") &&
           str_is_nocase(name_at(definition.tokens, definition.list - 1), name);
}

/* The value of a full-text table's option; empty if it has none. */
static struct str find_option(struct definition definition, const char *name)
{
    struct tokens tokens = definition.tokens;

    if (!uses_module(definition, "fts4") && !uses_module(definition, "fts5"))
        return STR("");
    for (size_t at = definition.list + 1; at < tokens.count; at = skip(tokens, at))
        if (tokens_is(tokens, at, name) && tokens_is(tokens, at + 1, "="))
            return name_at(tokens, at + 2);
    return STR("");
}

/* With its parentheses. */
static struct str find_expression(struct definition definition, size_t position)
{
    struct tokens tokens = definition.tokens;
    size_t commas = 0;

    for (size_t at = definition.list + 1; at < tokens.count; at = skip(tokens, at)) {
        commas += tokens_is(tokens, at, ",");
        if (commas != position || !tokens_is(tokens, at, "AS") || !tokens_is(tokens, at + 1, "("))
            continue;

        const char *open = tokens.items[at + 1].text.ptr;
        const char *close = tokens.items[skip(tokens, at + 1) - 1].text.ptr;
        return (struct str){ open, (size_t)(close - open) + 1 };
    }
    return STR("");
}

static const char *write_query(struct arena *arena, struct str result, bool is_name,
                               struct str table)
{
    struct buf text = { 0 };

    buf_puts(&text, "SELECT ");
    if (is_name)
        buf_add_quoted(&text, result, '"');
    else
        buf_add(&text, result);
    buf_puts(&text, " FROM ");
    buf_add_quoted(&text, table, '"');

    const char *query = arena_copy(arena, buf_str(&text)).ptr;
    buf_free(&text);
    return query;
}

/* The virtual table whose contents this one stores, as notes_data does for notes; or NULL. */
static const struct stand_in *find_owner(const struct stand_in *table)
{
    const char *mark = strrchr(table->name, '_');

    if (!mark || !str_in_list(" _content _data _idx _segments _segdir ", str_of(mark)))
        return NULL;

    const struct stand_in *owner =
        map_get(&table->schema->by_name, (struct str){ table->name, (size_t)(mark - table->name) });
    return owner && owner->kind == STAND_IN_VIRTUAL ? owner : NULL;
}

const char *origin_of_rows(struct arena *arena, const struct stand_in *table)
{
    if (table->kind != STAND_IN_VIRTUAL) {
        const struct stand_in *owner = find_owner(table);

        return owner ? write_query(arena, STR("*"), false, str_of(owner->name)) : NULL;
    }

    struct definition definition = read_definition(arena, table);
    struct str content = find_option(definition, "content");
    struct str key = find_option(definition, "content_rowid");

    if (uses_module(definition, "fts5vocab") || uses_module(definition, "fts4aux"))
        return write_query(arena, STR("*"), false, name_at(definition.tokens, definition.list + 1));
    return content.len ? write_query(arena, key.len ? key : STR("1"), key.len, content) : NULL;
}

const char *origin_of_column(struct arena *arena, const struct stand_in *table,
                             const struct stand_in_column *column)
{
    if (!column->is_generated && table->kind != STAND_IN_VIRTUAL)
        return NULL;

    struct definition definition = read_definition(arena, table);
    struct str content = find_option(definition, "content");

    if (column->is_generated)
        return write_query(arena, find_expression(definition, column->position), false,
                           str_of(table->name));
    return content.len ? write_query(arena, str_of(column->name), true, content) : NULL;
}
