#include "agent/curate/statement.h"

#include <ctype.h>

static size_t word_end(struct str sql, size_t at)
{
    while (at < sql.len && (isalnum((unsigned char)sql.ptr[at]) || sql.ptr[at] == '_'))
        at++;
    return at;
}

static size_t past(struct str sql, size_t from, struct str closer)
{
    while (from < sql.len && !str_starts(str_from(sql, from), closer))
        from++;
    return min_size(from + closer.len, sql.len);
}

static size_t escape_string_len(struct str sql)
{
    size_t at = strlen("E'");

    while (at < sql.len && sql.ptr[at] != '\'')
        at += sql.ptr[at] == '\\' ? 2 : 1;
    return min_size(at + 1, sql.len);
}

/* Takes a comment, something quoted, a word or else one character. */
static struct str next_token(struct str *sql)
{
    size_t tag_end = word_end(*sql, 1), len;

    if (str_starts(*sql, STR("--")))
        len = past(*sql, 2, STR("\n"));
    else if (str_starts(*sql, STR("/*")))
        len = past(*sql, 2, STR("*/"));
    else if (str_in_list(" ' \" ` ", str_slice(*sql, 0, 1)))
        len = past(*sql, 1, str_slice(*sql, 0, 1));
    else if (str_is_nocase(str_slice(*sql, 0, 2), "e'"))
        len = escape_string_len(*sql);
    else if (str_starts(*sql, STR("$")) && str_starts(str_from(*sql, tag_end), STR("$")))
        len = past(*sql, tag_end + 1, str_slice(*sql, 0, tag_end + 1));
    else
        len = max_size(word_end(*sql, 0), 1);

    struct str token = str_slice(*sql, 0, len);
    *sql = str_from(*sql, len);
    return token;
}

bool statement_next(struct str *rest, struct str *statement)
{
    *statement = (struct str){ 0 };
    while (rest->len) {
        struct str token = next_token(rest);

        if (str_is(token, ";") && statement->len)
            break;
        if (str_is(token, ";") || !str_trim(token).len || str_starts(token, STR("--")) ||
            str_starts(token, STR("/*")))
            continue;
        if (!statement->ptr)
            statement->ptr = token.ptr;
        statement->len = (size_t)(token.ptr - statement->ptr) + token.len;
    }
    return statement->len > 0;
}

bool statement_is_query(struct str statement)
{
    return str_in_list_nocase(" select with ", str_slice(statement, 0, word_end(statement, 0)));
}

static size_t name_between(struct str sql, struct str opener, struct str closer)
{
    size_t end = word_end(sql, opener.len);

    return str_starts(sql, opener) && end > opener.len && str_starts(str_from(sql, end), closer)
               ? end + closer.len
               : 0;
}

static size_t placeholder_len(struct str sql, char before)
{
    size_t len = name_between(sql, STR("'<"), STR(">'")) + name_between(sql, STR("{{"), STR("}}"));

    /* Elsewhere these are a comparison, a cast, an array's slice or part of a name. */
    if (len || !strchr(" \n(,=", before) || str_starts(str_from(sql, word_end(sql, 1)), STR("$")))
        return len;
    return name_between(sql, STR("<"), STR(">")) + name_between(sql, STR(":"), STR("")) +
           name_between(sql, STR("$"), STR(""));
}

void statement_fill_placeholders(struct buf *out, struct str statement)
{
    for (size_t start = out->len; statement.len;) {
        size_t len = out->len > start ? placeholder_len(statement, out->ptr[out->len - 1]) : 0;

        statement = str_from(statement, len);
        buf_add(out, len ? STR("NULL") : next_token(&statement));
    }
}
