#include "agent/db/sqlite_tokens.h"

#include <ctype.h>

static bool is_word_part(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

/* Up to and including the first end that follows the opening. */
static size_t enclosed_len(struct str text, size_t opening, struct str end)
{
    const char *found = memmem(text.ptr + opening, text.len - opening, end.ptr, end.len);

    return found ? (size_t)(found - text.ptr) + end.len : text.len;
}

struct tokens tokens_read(struct arena *arena, struct str text)
{
    struct tokens tokens = { 0 };

    for (size_t len; text.len; text = str_from(text, len)) {
        char first = text.ptr[0];

        len = 1;
        if (str_starts(text, STR("--"))) {
            len = enclosed_len(text, 2, STR("\n"));
        } else if (str_starts(text, STR("/*"))) {
            len = enclosed_len(text, 2, STR("*/"));
        } else if (strchr("'\"`[", first)) {
            len = enclosed_len(text, 1, first == '[' ? STR("]") : str_slice(text, 0, 1));
            *ARENA_PUSH(arena, tokens.items, tokens.count) =
                (struct token){ str_slice(text, 1, first == '\'' ? 1 : len - 1), true };
        } else if (!isspace((unsigned char)first)) {
            while (is_word_part(first) && len < text.len && is_word_part(text.ptr[len]))
                len++;
            ARENA_PUSH(arena, tokens.items, tokens.count)->text = str_slice(text, 0, len);
        }
    }
    return tokens;
}

const struct token *tokens_find(struct tokens tokens, struct str name)
{
    for (size_t i = 0; i < tokens.count; i++)
        if (str_eq_nocase(tokens.items[i].text, name))
            return &tokens.items[i];
    return NULL;
}

bool tokens_is(struct tokens tokens, size_t at, const char *word)
{
    return at < tokens.count && !tokens.items[at].quoted &&
           str_is_nocase(tokens.items[at].text, word);
}

bool tokens_idle_star(struct tokens tokens, size_t at)
{
    static const char *const comparing[] = { "GROUP", "ORDER", "UNION", "INTERSECT", "EXCEPT" };
    size_t depth = 1;

    if (at < 3 || !tokens_is(tokens, at, "*") || !tokens_is(tokens, at - 3, "EXISTS") ||
        !tokens_is(tokens, at - 2, "(") || !tokens_is(tokens, at - 1, "SELECT") ||
        !tokens_is(tokens, at + 1, "FROM"))
        return false;

    /* A digit would run into a word that touches it. */
    const char *star = tokens.items[at].text.ptr;
    if (is_word_part(star[-1]) || is_word_part(star[1]))
        return false;
    for (; depth && at < tokens.count; at++) {
        depth += tokens_is(tokens, at, "(");
        depth -= tokens_is(tokens, at, ")");
        for (size_t i = 0; depth == 1 && i < ARRAY_LEN(comparing); i++)
            if (tokens_is(tokens, at, comparing[i]))
                return false;
    }
    return true;
}

struct str tokens_fold(struct arena *arena, struct str name)
{
    char *folded = arena_alloc(arena, name.len + 1);

    for (size_t i = 0; i < name.len; i++)
        folded[i] = (char)tolower((unsigned char)name.ptr[i]);
    return (struct str){ folded, name.len };
}
