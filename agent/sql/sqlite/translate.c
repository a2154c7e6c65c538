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

static bool is_string(const struct token *token)
{
    return token->written.ptr[0] == '\'';
}

/* A dot that is part of no number. */
static bool qualifies(struct tokens tokens, size_t at)
{
    return tokens_is(tokens, at, ".") && at > 0 && at + 1 < tokens.count &&
           !isdigit((unsigned char)tokens.items[at - 1].written.ptr[0]) &&
           !isdigit((unsigned char)tokens.items[at + 1].written.ptr[0]);
}

static bool is_name(const struct translation *translation, size_t at)
{
    struct tokens tokens = translation->tokens;

    if (at >= tokens.count)
        return false;
    /* In f(1) 'x' the string is an alias, where PostgreSQL would see a constant and no call. */
    if (tokens.items[at].quoted)
        return !is_string(&tokens.items[at]) || tokens_is(tokens, at - 1, ")");

    struct str word = tokens.items[at].text;
    unsigned char first = (unsigned char)word.ptr[0];
    if (!isalpha(first) && first != '_' && first < 0x80)
        return false;
    if (qualifies(tokens, at - 1) || qualifies(tokens, at + 1))
        return true;
    return !sqlite3_keyword_check(word.ptr, (int)word.len) &&
           !tokens_in(translation->tokens, at, " true false double precision ");
}

static void open_level(struct translation *translation, size_t at)
{
    bool starts_item = translation->levels[translation->depth].in_from &&
                       tokens_in(translation->tokens, at - 1, " from join , ( ");
    bool is_query = tokens_in(translation->tokens, at + 1, " select with values ");

    translation->levels[++translation->depth] =
        (struct level){ starts_item && !is_query, starts_item && is_query };
}

static void close_level(struct translation *translation, size_t at)
{
    if (translation->levels[translation->depth--].needs_alias && !is_name(translation, at + 1) &&
        !tokens_in(translation->tokens, at + 1, " as "))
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

    if (tokens_in(translation->tokens, at, " on using "))
        level->awaits_condition = false;
    else if (level->awaits_condition &&
             tokens_in(translation->tokens, at,
                       " , ) ; join inner left right full cross natural where group having window "
                       "order limit union intersect except "))
        end_join(translation);
    if (tokens_is(translation->tokens, at, "JOIN")) {
        while (tokens_in(translation->tokens, at - 1, " inner left right full cross outer "))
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
    } else if (tokens_in(translation->tokens, at, " glob regexp ")) {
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
    } else if (tokens_in(translation->tokens, at,
                         " select where group order limit window values ")) {
        level->in_from = false;
    } else if (tokens_in(translation->tokens, at + 1, " not null true false distinct ")) {
        return;
    } else if (tokens_is(tokens, at, "IS")) {
        buf_puts(out, " NOT DISTINCT FROM ");
    } else if (tokens_is(tokens, at, "NOT") && tokens_is(tokens, at - 1, "IS")) {
        out->len -= strlen("NOT");
        buf_puts(out, " DISTINCT FROM ");
    }
}

/* Quoting spares it from being one of PostgreSQL's keywords. Quotes that touch would join two. */
static void write_name(struct buf *out, struct str name)
{
    if (str_ends(buf_str(out), STR("\"")))
        buf_putc(out, ' ');
    buf_add_quoted(out, name, '"');
}

struct str translate_sqlite(struct arena *arena, struct str text)
{
    struct translation translation = { tokens_read(arena, text) };
    struct tokens tokens = translation.tokens;
    size_t copied = 0;

    translation.levels = ARENA_NEW(arena, struct level, tokens.count + 1);
    for (size_t at = 0; at < tokens.count; at++) {
        const struct token *token = &tokens.items[at];
        size_t start = (size_t)(token->written.ptr - text.ptr);

        buf_add(&translation.out, str_slice(text, copied, start));
        copied = start + token->written.len;
        if (is_name(&translation, at))
            write_name(&translation.out, tokens_name(arena, token));
        else if (is_string(token))
            buf_add(&translation.out, token->written);
        else
            write_plain(&translation, at);
    }
    buf_add(&translation.out, str_from(text, copied));
    end_join(&translation);

    struct str translated = arena_copy(arena, buf_str(&translation.out));
    buf_free(&translation.out);
    return translated;
}
