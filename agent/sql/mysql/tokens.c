#include "agent/sql/mysql/tokens.h"

#include <ctype.h>

#include "agent/db/sqlite_tokens.h"
#include "agent/sql/advice.h"
#include "base/utf8.h"

#define DIGITS "0123456789"

struct reader {
    struct arena *arena;
    struct my_tokens *tokens;
    const char *next;
    struct err *err;
};

static const char *word_end(const char *at)
{
    while (tokens_is_word_part(*at))
        at++;
    return at;
}

static bool fail(struct reader *reader, enum err_code code, const char *fault, const char *remedy)
{
    err_set(reader->err, code, "%s", fault);
    err_hint(reader->err, "%s", remedy);
    return point_at(reader->tokens->text, (int)(reader->next - reader->tokens->text.ptr),
                    reader->err);
}

static struct my_token *add(struct reader *reader, enum my_kind kind, const char *end)
{
    struct my_tokens *tokens = reader->tokens;
    struct my_token *token = ARENA_PUSH(reader->arena, tokens->items, tokens->count);
    struct str written = { reader->next, (size_t)(end - reader->next) };

    *token = (struct my_token){ kind, written, written };
    reader->next = end;
    return token;
}

static bool skip_comment(struct reader *reader)
{
    const char *body = reader->next + strlen("/*"), *end = strstr(body, "*/");

    if (body[0] == '!' || body[0] == '+' || (isalpha((unsigned char)body[0]) && body[1] == '!'))
        return fail(reader, ERR_REFUSED, "the server would act on this comment",
                    "Remove it, or put a space after its /*.");
    if (!end)
        return fail(reader, ERR_SQL, "syntax error: this comment is never closed",
                    "End it with */.");
    reader->next = end + strlen("*/");
    return true;
}

static struct str undouble(struct arena *arena, struct str text, char quote)
{
    char *plain = arena_alloc(arena, text.len + 1), *end = plain;

    for (size_t i = 0; i < text.len; i += text.ptr[i] == quote ? 2 : 1)
        *end++ = text.ptr[i];
    return str_of(plain);
}

static bool read_quoted(struct reader *reader)
{
    char quote = reader->next[0];
    const char *at = reader->next + 1;

    for (; *at && (*at != quote || at[1] == quote); at++) {
        reader->tokens->depends_on_mode |= *at == '\\' && at[1] == quote && quote != '`';
        if (*at == quote || (*at == '\\' && quote == '\'' && at[1]))
            at++;
    }
    if (!*at)
        return fail(reader, ERR_SQL, "syntax error: this quote is never closed",
                    "Close it. Within a string, write a quote as '' and a backslash as \\\\.");

    struct my_token *token = add(reader, quote == '\'' ? MY_STRING : MY_NAME, at + 1);
    token->text = str_slice(token->written, 1, token->written.len - 1);
    if (token->kind == MY_NAME)
        token->text = undouble(reader->arena, token->text, quote);
    return true;
}

static const char *exponent_end(const char *at)
{
    if (*at != 'e' && *at != 'E')
        return at;

    const char *digits = at + (at[1] == '+' || at[1] == '-' ? 2 : 1);
    return isdigit((unsigned char)*digits) ? digits + strspn(digits, DIGITS) : at;
}

/* The server joins a word to a dot that has a word after it, and then takes neither for a keyword.
 */
static void read_word(struct reader *reader)
{
    const char *end = word_end(reader->next);
    bool is_joined = false;

    for (; end[0] == '.' && tokens_is_word_part(end[1]); end = word_end(reader->next)) {
        add(reader, MY_NAME, end);
        add(reader, MY_MARK, end + 1);
        is_joined = true;
    }
    add(reader, is_joined ? MY_NAME : MY_WORD, end);
}

/* A name may start with digits, as 2024_sales does, but 1.0INTO and 1e1INTO hold a keyword. */
static bool read_number(struct reader *reader)
{
    const char *start = reader->next, *whole = start + strspn(start, DIGITS);
    const char *end = exponent_end(*whole == '.' ? whole + 1 + strspn(whole + 1, DIGITS) : whole);

    if (!tokens_is_word_part(*end))
        add(reader, MY_NUMBER, end);
    else if (end == whole && start[0] == '0' && strchr("xb", start[1]) && *word_end(end) == '.')
        return fail(reader, ERR_SQL, "syntax error: this could be a number or a name",
                    "Put a name in backticks.");
    else if (end == whole)
        read_word(reader);
    else
        return fail(reader, ERR_SQL, "syntax error: this number runs into a word",
                    "Put a space between them.");
    return true;
}

static bool starts_line_comment(const char *at)
{
    return at[0] == '#' ||
           (at[0] == '-' && at[1] == '-' && (at[2] == ' ' || iscntrl((unsigned char)at[2])));
}

static bool read_token(struct reader *reader)
{
    const char *at = reader->next;

    if (isspace((unsigned char)*at)) {
        reader->next++;
    } else if (starts_line_comment(at)) {
        reader->next += strcspn(at, "\n");
    } else if (at[0] == '/' && at[1] == '*') {
        return skip_comment(reader);
    } else if (strchr("'\"`", *at)) {
        return read_quoted(reader);
    } else if (isdigit((unsigned char)at[at[0] == '.'])) {
        return read_number(reader);
    } else if (tokens_is_word_part(*at)) {
        read_word(reader);
    } else if (at[0] == '.' && tokens_is_word_part(at[1])) {
        size_t first = reader->tokens->count + 1;

        add(reader, MY_MARK, at + 1);
        read_word(reader);
        reader->tokens->items[first].kind = MY_NAME;
    } else if (iscntrl((unsigned char)*at) || strchr("\\{}[]", *at)) {
        return fail(reader, ERR_SQL, "syntax error: this character can only stand within quotes",
                    "Remove it. Quote names with backticks.");
    } else {
        add(reader, MY_MARK, at + 1);
    }
    return true;
}

bool my_tokens_read(struct arena *arena, struct str text, struct my_tokens *tokens, struct err *err)
{
    struct reader reader = { arena, tokens, text.ptr, err };

    *tokens = (struct my_tokens){ .text = text };
    while (*reader.next)
        if (!read_token(&reader))
            return false;
    return true;
}

const struct my_token *my_token_at(const struct my_tokens *tokens, size_t at)
{
    static const struct my_token nothing;

    return at < tokens->count ? &tokens->items[at] : &nothing;
}

static bool is_bare(const struct my_token *token)
{
    return token->kind == MY_WORD || token->kind == MY_MARK;
}

bool my_token_is(const struct my_tokens *tokens, size_t at, const char *word)
{
    return is_bare(my_token_at(tokens, at)) && str_is_nocase(tokens->items[at].text, word);
}

bool my_token_in(const struct my_tokens *tokens, size_t at, const char *list)
{
    return is_bare(my_token_at(tokens, at)) && str_in_list_nocase(list, tokens->items[at].text);
}

bool my_token_names(const struct my_tokens *tokens, size_t at)
{
    enum my_kind kind = my_token_at(tokens, at)->kind;

    return kind == MY_WORD || kind == MY_NAME;
}

bool my_token_blame(const struct my_tokens *tokens, size_t at, struct err *err)
{
    return point_at(tokens->text,
                    at < tokens->count ? (int)(tokens->items[at].written.ptr - tokens->text.ptr)
                                       : (int)tokens->text.len,
                    err);
}

static struct str next_letter(struct str *text)
{
    struct str letter = str_slice(*text, 0, max_size(utf8_char_len(*text), 1));

    *text = str_from(*text, letter.len);
    return letter;
}

/* Goes by the letters' first bytes in UTF-8, which tell their scripts. */
static bool may_fold_alike(unsigned char a, unsigned char b)
{
    unsigned char low = a < b ? a : b, high = a < b ? b : a;
    bool is_east_asian = high >= 0xE3 && high <= 0xED && high != 0xEA;
    bool is_greek_to_thai = high >= 0xCD && high <= 0xE0;

    if (isascii(high) || is_east_asian)
        return false;
    return !isascii(low) || (isalpha(low) && !is_greek_to_thai);
}

bool my_names_may_match(struct str a, struct str b)
{
    while (a.len && b.len) {
        bool may_fold = may_fold_alike(a.ptr[0], b.ptr[0]);

        if (!str_eq_nocase(next_letter(&a), next_letter(&b)) && !may_fold)
            return false;
    }
    /* Its comparisons also ignore trailing spaces. */
    return !str_trim(a).len && !str_trim(b).len;
}
