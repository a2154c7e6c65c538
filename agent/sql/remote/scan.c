#include "agent/sql/remote/scan.h"

#include <ctype.h>
#include <utf8proc.h>

#include "agent/sql/advice.h"
#include "base/utf8.h"

struct scanner {
    struct arena *arena;
    enum db_engine engine;
    char *text;
    size_t at;
    struct remote_scan *scan;
    struct err *err;
};

static bool refuse(struct scanner *scanner, const char *what, const char *remedy)
{
    err_set(scanner->err, ERR_REFUSED,
            "%s cannot be sent to a remote source, which might read it otherwise than Assay does",
            what);
    err_hint(scanner->err, "%s", remedy);
    return point_at(scanner->scan->text, (int)scanner->at, scanner->err);
}

/* The length of the letter, digit or underscore that starts the text; or 0. */
static size_t word_part_len(const char *text)
{
    utf8proc_int32_t letter = 0;
    utf8proc_ssize_t len = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &letter);
    utf8proc_category_t category = utf8proc_category(letter);

    return letter == '_' || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND)
               ? (size_t)len
               : 0;
}

static void add_word(struct scanner *scanner, size_t start, size_t end)
{
    *ARENA_PUSH(scanner->arena, scanner->scan->words, scanner->scan->word_count) =
        (struct remote_word){ str_slice(scanner->scan->text, start, end), scanner->at };
}

/* Its length, or 0 if none starts here. */
static size_t comment_len(const char *text, enum db_engine engine)
{
    if (text[0] == '/' && text[1] == '*') {
        const char *end = strstr(text + 2, "*/");

        return end ? (size_t)(end - text) + 2 : 0;
    }
    if (engine == DB_MYSQL
            ? text[0] == '#' || (text[0] == '-' && text[1] == '-' && (unsigned char)text[2] <= ' ')
            : text[0] == '-' && text[1] == '-')
        return strcspn(text, engine == DB_POSTGRES ? "\r\n" : "\n");
    return 0;
}

/* A space for each character keeps every position. */
static void blank(struct scanner *scanner, size_t len)
{
    struct str *text = &scanner->scan->text;
    char *start = scanner->text + scanner->at;
    size_t count = utf8_count((struct str){ start, len });

    memset(start, ' ', count);
    if (count < len)
        memmove(start + count, start + len, text->len + 1 - scanner->at - len);
    text->len -= len - count;
}

static bool read_quoted(struct scanner *scanner, char closer)
{
    const char *text = scanner->text;
    size_t end = scanner->at + 1;

    for (; text[end] && (text[end] != closer || (closer != ']' && text[end + 1] == closer)); end++)
        end += text[end] == closer;
    if (!text[end]) {
        err_set(scanner->err, ERR_SQL, "a quotation is not closed");
        return point_at(scanner->scan->text, (int)scanner->at, scanner->err);
    }

    struct str inside = str_slice(scanner->scan->text, scanner->at + 1, end + 1);
    if (scanner->engine != DB_SQLITE &&
        str_contains(inside, (struct str){ (char[]){ '\\', closer }, 2 }))
        return refuse(scanner, "a backslash before a quote",
                      "Double a quote to escape it, and use another ESCAPE character.");
    if (closer != '\'')
        add_word(scanner, scanner->at + 1, end);
    scanner->at = end + 1;
    return true;
}

/* Double quotes mark a name, as on any MySQL source, whatever the remote's sql_mode. */
static bool read_as_backticks(struct scanner *scanner)
{
    char *opening = scanner->text + scanner->at, *closing = strpbrk(opening + 1, "\"`");

    if (!closing || *closing != '"' || closing[1] == '"' || closing[1] == '`')
        return refuse(scanner, "this double quote",
                      "Put text in single quotes, and names in backticks.");
    *opening = *closing = '`';
    return read_quoted(scanner, '`');
}

static bool read_token(struct scanner *scanner)
{
    const char *here = scanner->text + scanner->at;
    enum db_engine engine = scanner->engine;
    size_t end = scanner->at;

    if (*here == '"' && engine == DB_MYSQL)
        return read_as_backticks(scanner);
    if (*here == '\'' || *here == '"' || (*here == '`' && engine != DB_POSTGRES))
        return read_quoted(scanner, *here);
    if (*here == '[' && engine == DB_SQLITE)
        return read_quoted(scanner, ']');
    if (strchr(engine == DB_POSTGRES ? "$`\\" : "$@#?:\\", *here))
        return refuse(scanner, arena_printf(scanner->arena, "\"%c\" outside quotes", *here).ptr,
                      "Write values into the statement, with text in single quotes.");
    if ((here[0] == '/' && here[1] == '*') || (here[0] == '-' && here[1] == '-'))
        return refuse(scanner, "an unfinished comment", "Finish it, or remove it.");
    while (word_part_len(scanner->text + end))
        end += word_part_len(scanner->text + end);
    /* To some engines a no-break space parts two words, and to others it joins them. */
    if (end == scanner->at && !isascii(*here))
        return refuse(scanner, "a special space or symbol outside quotes",
                      "Replace it with a plain one, or quote the name.");
    if (end > scanner->at)
        add_word(scanner, scanner->at, end);
    scanner->at = max_size(end, scanner->at + 1);
    return true;
}

bool remote_scan(struct arena *arena, struct str text, enum db_engine engine,
                 struct remote_scan *scan, struct err *err)
{
    *scan = (struct remote_scan){ arena_copy(arena, text) };

    struct scanner scanner = { arena, engine, (char *)scan->text.ptr, 0, scan, err };
    while (scanner.at < scan->text.len) {
        const char *here = scanner.text + scanner.at;

        blank(&scanner, comment_len(here, engine));
        if (isspace((unsigned char)*here) || *here == ';')
            scanner.at++;
        else if (read_token(&scanner))
            scan->query_len = scanner.at;
        else
            return false;
    }
    return true;
}
