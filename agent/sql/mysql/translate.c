/* Goes by way of SQLite's dialect, which takes the same liberties with joins, limits and aliases.
 */
#include "agent/sql/mysql/translate.h"

#include "agent/sql/sqlite/translate.h"

#define UNITS                                                                                    \
    " microsecond second minute hour day week month quarter year year_month day_hour day_minute" \
    " day_second hour_minute hour_second minute_second "
#define TAKE_WORDS " extract trim substring substr mid position convert char "
#define TAKE_UNIT " extract timestampdiff timestampadd "
#define IDLE_WORDS                                                                            \
    " high_priority sql_small_result sql_big_result sql_buffer_result sql_no_cache sql_cache" \
    " sql_calc_found_rows leading trailing both lateral "

/* The text inside one pair of parentheses. */
struct level {
    bool takes_words; /* Keywords part its arguments. */
    bool awaits_unit; /* Of an INTERVAL. */
};

static const struct {
    const char *from[3];
    const char *to;
} respellings[] = {
    { { "<", "=", ">" }, " IS " },
    { { "!", "=" }, "<>" },
    { { "!" }, " NOT " },
    { { "&", "&" }, " AND " },
    { { "|", "|" }, " OR " },
    { { "XOR" }, "OR" },
    { { "DIV" }, "/" },
    { { "RLIKE" }, "LIKE" },
    { { "SOUNDS", "LIKE" }, "LIKE" },
    { { "LIKE", "BINARY" }, "LIKE" },
    { { "=", "BINARY" }, "=" },
    { { "DISTINCTROW" }, "DISTINCT" },
    { { "SELECT", "STRAIGHT_JOIN" }, "SELECT" },
    { { "STRAIGHT_JOIN" }, "JOIN" },
    { { "WITH", "ROLLUP" }, "" },
    { { "SIGNED", "INTEGER" }, "SIGNED" },
    { { "UNSIGNED", "INTEGER" }, "UNSIGNED" },
};

/* How many tokens it took. */
static size_t respell(struct buf *out, const struct my_tokens *tokens, size_t at)
{
    for (size_t i = 0; i < ARRAY_LEN(respellings); i++) {
        const char *const *from = respellings[i].from;
        size_t len = 0;

        while (len < ARRAY_LEN(respellings->from) && from[len] &&
               my_token_is(tokens, at + len, from[len]))
            len++;
        if (len == ARRAY_LEN(respellings->from) || !from[len]) {
            buf_puts(out, respellings[i].to);
            return len;
        }
    }
    return 0;
}

/* How many tokens, from here on, mean nothing to the checks. */
static size_t count_idle(const struct my_tokens *tokens, size_t at)
{
    size_t end = at;

    if (my_token_in(tokens, at, " use force ignore ") &&
        my_token_in(tokens, at + 1, " index key ")) {
        while (end < tokens->count && !my_token_is(tokens, end, ")"))
            end++;
        return end + 1 - at;
    }
    if (my_token_is(tokens, at, "CHARACTER") && my_token_is(tokens, at + 1, "SET"))
        return 3;
    if (my_token_is(tokens, at, "SEPARATOR"))
        return 2;
    return my_token_in(tokens, at, IDLE_WORDS) ||
           (my_token_is(tokens, at, "ROW") && my_token_is(tokens, at + 1, "("));
}

static void write_string(struct buf *out, struct str text)
{
    buf_putc(out, '\'');
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '\\' && strchr("\\'\"", text.ptr[i + 1]) && text.ptr[++i] == '\'')
            buf_putc(out, '\'');
        buf_putc(out, text.ptr[i]);
    }
    buf_putc(out, '\'');
}

static void write_word(struct buf *out, struct level *level, const struct my_tokens *tokens,
                       size_t at)
{
    struct str word = tokens->items[at].text;
    bool is_call = my_token_is(tokens, at + 1, "(");
    bool is_unit_argument =
        my_token_is(tokens, at - 1, "(") && my_token_in(tokens, at - 2, TAKE_UNIT);
    bool is_bytes = str_starts(word, STR("0x")) || str_starts(word, STR("0b"));

    if (my_token_is(tokens, at, "INTERVAL")) {
        level->awaits_unit = true;
        buf_puts(out, "interval(");
    } else if (level->awaits_unit && !is_call && my_token_in(tokens, at, UNITS)) {
        level->awaits_unit = false;
        buf_printf(out, ", '%.*s')", STR_ARG(word));
    } else if (is_unit_argument || is_bytes) {
        buf_add_quoted(out, word, '\'');
    } else if (level->takes_words && my_token_in(tokens, at, " from for using in ")) {
        buf_putc(out, ',');
    } else if (!is_call && my_token_is(tokens, at, "MOD")) {
        buf_putc(out, '%');
    } else if (is_call &&
               my_token_in(tokens, at, " current_date current_time current_timestamp ")) {
        buf_add_quoted(out, word, '"');
    } else {
        buf_add(out, word);
    }
}

static void write_token(struct buf *out, struct level *level, const struct my_tokens *tokens,
                        size_t at)
{
    const struct my_token *token = &tokens->items[at];

    if (token->kind == MY_NAME || (token->kind == MY_STRING && my_token_is(tokens, at - 1, "AS")))
        buf_add_quoted(out, token->text, '"');
    else if (token->kind == MY_STRING)
        write_string(out, token->text);
    else if (token->kind == MY_WORD)
        write_word(out, level, tokens, at);
    else
        buf_add(out, token->text);
}

struct str my_translate(struct arena *arena, const struct my_tokens *tokens)
{
    struct level *levels = ARENA_NEW(arena, struct level, tokens->count + 1), *level = levels;
    struct buf out = { 0 };

    for (size_t at = 0, taken; at < tokens->count; at += taken) {
        struct str before = my_token_at(tokens, at - 1)->written;

        if (at && before.ptr + before.len != tokens->items[at].written.ptr)
            buf_putc(&out, ' ');
        if ((taken = count_idle(tokens, at)) || (taken = respell(&out, tokens, at)))
            continue;
        taken = 1;
        write_token(&out, level, tokens, at);
        if (my_token_is(tokens, at, "("))
            *++level = (struct level){ .takes_words = my_token_in(tokens, at - 1, TAKE_WORDS) };
        else if (my_token_is(tokens, at, ")") && level > levels)
            level--;
    }

    struct str translated = translate_sqlite(arena, buf_str(&out));
    buf_free(&out);
    return translated;
}
