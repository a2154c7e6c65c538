#include "agent/sql/sqlite/translate.h"

#include <ctype.h>
#include <sqlite3.h>

#include "agent/db/sqlite_tokens.h"
#include "base/buf.h"

/* The text inside one pair of parentheses. */
struct level {
    bool in_from;
    bool needs_alias;
    bool awaits_condition; /* For its last JOIN, which SQLite allows to have none. */
};

struct translation {
    struct tokens tokens;
    struct level *levels;
    size_t depth;
    size_t alias_count;
    struct buf out;
};

static bool is_among(const struct translation *translation, size_t at, const char *words)
{
    struct str rest = str_of(words), word;

    if (at >= translation->tokens.count || translation->tokens.items[at].quoted)
        return false;
    while (str_next(&rest, ' ', &word))
        if (str_eq_nocase(translation->tokens.items[at].text, word))
            return true;
    return false;
}

static bool is_string(const struct token *token)
{
    return token->quoted && token->text.ptr[-1] == '\'';
}

static bool is_name(const struct translation *translation, size_t at)
{
    struct tokens tokens = translation->tokens;

    if (at >= tokens.count || tokens.items[at].quoted)
        return at < tokens.count && !is_string(&tokens.items[at]);

    struct str word = tokens.items[at].text;
    unsigned char first = (unsigned char)word.ptr[0];
    if (!isalpha(first) && first != '_' && first < 0x80)
        return false;
    if (tokens_is(tokens, at - 1, ".") || tokens_is(tokens, at + 1, "."))
        return true;
    return !sqlite3_keyword_check(word.ptr, (int)word.len) &&
           !is_among(translation, at, "true false double precision");
}

static void open_level(struct translation *translation, size_t at)
{
    bool starts_item = translation->levels[translation->depth].in_from &&
                       is_among(translation, at - 1, "FROM JOIN , (");
    bool is_query = is_among(translation, at + 1, "SELECT WITH VALUES");

    translation->levels[++translation->depth] =
        (struct level){ starts_item && !is_query, starts_item && is_query };
}

static void close_level(struct translation *translation, size_t at)
{
    if (translation->levels[translation->depth--].needs_alias && !is_name(translation, at + 1) &&
        !is_among(translation, at + 1, "AS"))
        buf_printf(&translation->out, " subquery%zu ", ++translation->alias_count);
}

static void end_join(struct translation *translation)
{
    struct level *level = &translation->levels[translation->depth];

    if (level->awaits_condition)
        buf_puts(&translation->out, "\nON true ");
    level->awaits_condition = false;
}

static void follow_joins(struct translation *translation, size_t at)
{
    struct level *level = &translation->levels[translation->depth];

    if (is_among(translation, at, "ON USING"))
        level->awaits_condition = false;
    else if (level->awaits_condition &&
             is_among(translation, at,
                      ", ) ; JOIN INNER LEFT RIGHT FULL CROSS NATURAL WHERE GROUP HAVING"
                      " WINDOW ORDER LIMIT UNION INTERSECT EXCEPT"))
        end_join(translation);
    if (tokens_is(translation->tokens, at, "JOIN")) {
        while (is_among(translation, at - 1, "INNER LEFT RIGHT FULL CROSS OUTER"))
            at--;
        level->awaits_condition = !tokens_is(translation->tokens, at - 1, "NATURAL");
    }
}

/* Writes a keyword, number or mark. */
static void write_plain(struct translation *translation, size_t at)
{
    struct level *level = &translation->levels[translation->depth];
    struct tokens tokens = translation->tokens;
    struct buf *out = &translation->out;

    follow_joins(translation, at);
    if (tokens_is(tokens, at, "CROSS")) {
        buf_puts(out, "INNER");
    } else if (is_among(translation, at, "GLOB REGEXP")) {
        buf_puts(out, "LIKE");
    } else if (tokens_is(tokens, at, "LIMIT") && tokens_is(tokens, at + 2, ",")) {
        buf_puts(out, "OFFSET");
    } else if (tokens_is(tokens, at, ",") && tokens_is(tokens, at - 2, "LIMIT")) {
        buf_puts(out, " LIMIT ");
    } else {
        buf_add(out, tokens.items[at].text);
    }

    if (tokens_is(tokens, at, "(")) {
        open_level(translation, at);
    } else if (tokens_is(tokens, at, ")") && translation->depth) {
        close_level(translation, at);
    } else if (tokens_is(tokens, at, "FROM") && !tokens_is(tokens, at - 1, "DISTINCT")) {
        level->in_from = true;
    } else if (is_among(translation, at, "SELECT WHERE GROUP ORDER LIMIT WINDOW VALUES")) {
        level->in_from = false;
    } else if (is_among(translation, at + 1, "NOT NULL TRUE FALSE DISTINCT")) {
        return;
    } else if (tokens_is(tokens, at, "IS")) {
        buf_puts(out, " NOT DISTINCT FROM ");
    } else if (tokens_is(tokens, at, "NOT") && tokens_is(tokens, at - 1, "IS")) {
        out->len -= strlen("NOT");
        buf_puts(out, " DISTINCT FROM ");
    }
}

/* Quoting every name spares it from being one of PostgreSQL's keywords. */
struct str translate_sqlite(struct arena *arena, struct str text)
{
    struct translation translation = { tokens_read(arena, text) };
    struct tokens tokens = translation.tokens;
    size_t copied = 0;

    translation.levels = ARENA_NEW(arena, struct level, tokens.count + 1);
    for (size_t at = 0; at < tokens.count; at++) {
        const struct token *token = &tokens.items[at];
        size_t start = (size_t)(token->text.ptr - text.ptr);

        if (is_string(token))
            continue;
        buf_add(&translation.out, str_slice(text, copied, start - token->quoted));
        copied = start + token->text.len + token->quoted;
        if (is_name(&translation, at))
            buf_add_quoted(&translation.out, tokens_fold(arena, token->text), '"');
        else
            write_plain(&translation, at);
    }
    buf_add(&translation.out, str_from(text, copied));
    end_join(&translation);

    struct str translated = arena_copy(arena, buf_str(&translation.out));
    buf_free(&translation.out);
    return translated;
}
