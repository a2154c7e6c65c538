#include "agent/db/sqlite_tokens.h"

#include <ctype.h>

bool tokens_is_word_part(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

/* Up to and including the first end that follows the opening. */
static size_t enclosed_len(struct str text, size_t opening, struct str end)
{
    const char *found = memmem(text.ptr + opening, text.len - opening, end.ptr, end.len);

    return found ? (size_t)(found - text.ptr) + end.len : text.len;
}

/* A doubled quote stands for one, except in brackets. */
static size_t quoted_len(struct str text)
{
    size_t len = 0;

    if (text.ptr[0] == '[')
        return enclosed_len(text, 1, STR("]"));
    while (len < text.len && text.ptr[len] == text.ptr[0])
        len = enclosed_len(text, len + 1, str_slice(text, 0, 1));
    return len;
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
            len = quoted_len(text);
            *ARENA_PUSH(arena, tokens.items, tokens.count) =
                (struct token){ str_slice(text, 1, first == '\'' ? 1 : len - 1), true,
                                str_slice(text, 0, len) };
        } else if (!isspace((unsigned char)first)) {
            while (tokens_is_word_part(first) && len < text.len &&
                   tokens_is_word_part(text.ptr[len]))
                len++;
            *ARENA_PUSH(arena, tokens.items, tokens.count) =
                (struct token){ str_slice(text, 0, len), false, str_slice(text, 0, len) };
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

bool tokens_in(struct tokens tokens, size_t at, const char *list)
{
    return at < tokens.count && !tokens.items[at].quoted &&
           str_in_list_nocase(list, tokens.items[at].text);
}

struct str tokens_name(struct arena *arena, const struct token *token)
{
    struct str written = token->written;
    struct str text = token->quoted ? str_slice(written, 1, written.len - 1) : written;
    char *name = arena_alloc(arena, text.len + 1);
    size_t len = 0;

    for (size_t i = 0; i < text.len; i++) {
        name[len++] = (char)tolower((unsigned char)text.ptr[i]);
        i += token->quoted && text.ptr[i] == written.ptr[0] && text.ptr[i] != '[';
    }
    return (struct str){ name, len };
}

struct str tokens_fold(struct arena *arena, struct str name)
{
    char *folded = arena_alloc(arena, name.len + 1);

    for (size_t i = 0; i < name.len; i++)
        folded[i] = (char)tolower((unsigned char)name.ptr[i]);
    return (struct str){ folded, name.len };
}
