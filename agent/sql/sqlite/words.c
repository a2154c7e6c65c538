#include "agent/sql/sqlite/words.h"

#include "agent/db/sqlite_tokens.h"
#include "agent/sql/advice.h"

/* A digit would run into a word that touches the star. */
static bool opens_with_star(struct tokens tokens, size_t at)
{
    return tokens_is(tokens, at - 1, "EXISTS") && tokens_is(tokens, at + 1, "SELECT") &&
           tokens_is(tokens, at + 2, "*") && tokens_is(tokens, at + 3, "FROM") &&
           !tokens_is_word_part(tokens.items[at + 2].text.ptr[-1]) &&
           !tokens_is_word_part(tokens.items[at + 2].text.ptr[1]);
}

struct str sqlite_narrow_stars(struct arena *arena, struct str text)
{
    struct str narrowed = { 0 };

    if (!strcasestr(text.ptr, "EXISTS"))
        return narrowed;

    struct tokens tokens = tokens_read(arena, text);
    /* For each open parenthesis: its star, while nothing compares the result's columns. */
    const char **stars = ARENA_NEW(arena, const char *, tokens.count + 1);
    size_t depth = 0;
    for (size_t at = 0; at < tokens.count; at++) {
        if (tokens_is(tokens, at, "(")) {
            stars[++depth] = opens_with_star(tokens, at) ? tokens.items[at + 2].text.ptr : NULL;
        } else if (tokens_in(tokens, at, " group order union intersect except ")) {
            stars[depth] = NULL;
        } else if (tokens_is(tokens, at, ")") && depth && stars[depth--]) {
            narrowed = narrowed.ptr ? narrowed : arena_copy(arena, text);
            ((char *)narrowed.ptr)[stars[depth + 1] - text.ptr] = '1';
        }
    }
    return narrowed;
}

/* No kind of quoting breaks up these names. */
static bool names_schema_table(struct str text)
{
    static const char *const names[] = { "sqlite_schema", "sqlite_master", "pragma_table_info",
                                         "pragma_table_xinfo" };

    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (strcasestr(text.ptr, names[i]))
            return true;
    return false;
}

/* A product is followed by neither a comma nor FROM. "IN table" compares all of its columns. */
static bool takes_unnamed_columns(struct tokens tokens, size_t at)
{
    return tokens_is(tokens, at, "NATURAL") ||
           (tokens_is(tokens, at, "*") && tokens_in(tokens, at + 1, " from , ")) ||
           (tokens_is(tokens, at, "IN") && !tokens_is(tokens, at + 1, "("));
}

bool sqlite_check_definitions(struct arena *arena, struct str text, struct err *err)
{
    struct tokens tokens =
        names_schema_table(text) ? tokens_read(arena, text) : (struct tokens){ 0 };

    for (size_t at = 0; at < tokens.count; at++) {
        const struct token *token = &tokens.items[at];

        if (takes_unnamed_columns(tokens, at) ||
            str_in_list(" sql dflt_value ", tokens_name(arena, token))) {
            refuse_definitions(token->written, err);
            return point_at(text, (int)(token->written.ptr - text.ptr), err);
        }
    }
    return true;
}
