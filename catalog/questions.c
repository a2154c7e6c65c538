#include "catalog/questions.h"

#include <utf8proc.h>

#include "catalog/describe.h"
#include "catalog/unicode.h"

/* Leaves room for the row that crosses it, and for the statement's end. */
#define ROWS_PER_UNION 200
#define MAX_LIST_BYTES (SQL_MAX_LEN - 2 * KIB)
#define MAX_DESCRIPTION_BYTES 200
#define EN_DASH 0x2013
#define MINUS 0x2212
#define RIGHT_QUOTE 0x2019

static const char *const ways_to_list[] = {
    "What tables are there?",
    "List the tables",
    "List tables",
    "List all tables",
    "List all the tables",
    "Show tables",
    "Show the tables",
    "Show all tables",
    "Show me the tables",
    "Show me all tables",
    "Show me all the tables",
    "Which tables are there?",
    "What tables are available?",
    "Which tables are available?",
    "What tables exist?",
    "What tables do we have?",
    "What tables do you have?",
    "What tables do I have?",
    "What are the tables?",
    "What tables are in the database?",
    "What tables are in this database?",
    "Which tables are in the database?",
    "List the tables in the database",
    "What is in the database?",
    "What's in the database?",
    "What data do we have?",
    "What data is available?",
    NULL,
};

static const char *const ways_to_count[] = {
    "How many tables are there?",
    "How many tables?",
    "How many tables do we have?",
    "How many tables do you have?",
    "How many tables do I have?",
    "How many tables are in the database?",
    "How many tables are in this database?",
    "How many tables are there in the database?",
    "How many tables does the database have?",
    "Count the tables",
    "Count tables",
    "Number of tables",
    NULL,
};

static bool is_alphanumeric(int32_t c)
{
    return unicode_is_letter(c) || unicode_is_digit(c);
}

/* Whether punctuation changes the meaning, as in -5, 1.5, 10%, != and the blood group O-. */
static bool is_significant(int32_t before, int32_t c, struct str rest)
{
    int32_t after = unicode_next(&rest);

    switch (c) {
    case '-':
        if (unicode_is_letter(before))
            return !is_alphanumeric(after) && after != '-';
        return unicode_is_digit(after == ' ' ? unicode_next(&rest) : after) || after == '.' ||
               utf8proc_category(after) == UTF8PROC_CATEGORY_SC;
    case '.':
        return unicode_is_digit(after) && !unicode_is_letter(before);
    case ',':
    case ':':
        return unicode_is_digit(before) && unicode_is_digit(after);
    case '!':
        return after == '=';
    case '%':
    case '&':
    case '#':
    case '/':
    case '*':
    case '@':
        return true;
    case '`':
        return false;
    default:
        return utf8proc_category(c) >= UTF8PROC_CATEGORY_SM &&
               utf8proc_category(c) <= UTF8PROC_CATEGORY_SO;
    }
}

/* Only where leaving it out would make another word or number. */
static bool needs_space(int32_t last, int32_t c)
{
    if (unicode_is_digit(last))
        return unicode_is_digit(c);
    return unicode_is_letter(last) && unicode_is_letter(c) && !unicode_is_unspaced(last) &&
           !unicode_is_unspaced(c);
}

static void write_canonical(struct buf *out, struct str question)
{
    struct buf folded = { 0 };
    int32_t before = ' ', last = ' ';
    bool gap = false;

    unicode_fold(&folded, question);
    question = buf_str(&folded);
    for (int32_t c; (c = unicode_next(&question)); before = c) {
        if (c == EN_DASH || c == MINUS)
            c = '-';
        if (is_alphanumeric(c) || is_significant(before, c, question)) {
            if (gap && needs_space(last, c))
                buf_putc(out, ' ');
            unicode_add(out, c);
            last = c;
            gap = false;
        } else if ((c != '\'' && c != RIGHT_QUOTE) || !unicode_is_letter(before)) {
            gap = true;
        }
    }
    buf_free(&folded);
}

const struct catalog_query *catalog_match_query(const struct catalog *catalog, struct str question)
{
    struct buf canonical = { 0 };

    write_canonical(&canonical, question);
    const struct catalog_query *query =
        canonical.len ? map_get(&catalog->questions, buf_str(&canonical)) : NULL;
    buf_free(&canonical);
    return query;
}

static void add_built_in(struct catalog *catalog, const char *const *ways, struct str sql)
{
    struct catalog_query *query =
        ARENA_PUSH(&catalog->arena, catalog->queries, catalog->query_count);

    *query = (struct catalog_query){
        .path = STR(""),
        .question = str_of(*ways),
        .sql = arena_copy(&catalog->arena, sql),
        .chart = STR(""),
        .built_in = true,
    };
    while (*++ways)
        *ARENA_PUSH(&catalog->arena, query->also_asked, query->also_asked_count) = str_of(*ways);
}

/* MySQL reads a backslash as an escape, so none may come right before a quote. */
static void write_string(struct buf *sql, struct str text)
{
    buf_putc(sql, '\'');
    for (size_t i = 0; i < text.len; i++) {
        buf_putc(sql, text.ptr[i]);
        if (text.ptr[i] == '\'')
            buf_putc(sql, '\'');
        else if (text.ptr[i] == '\\' && (i + 1 == text.len || text.ptr[i + 1] == '\''))
            buf_putc(sql, ' ');
    }
    buf_putc(sql, '\'');
}

static void write_table_row(struct buf *sql, const struct catalog_table *table, bool described,
                            bool is_first)
{
    struct buf text = { 0 };

    if (!revision_is_usual_schema(table->schema))
        buf_printf(&text, "%s.", table->schema.ptr);
    buf_add(&text, table->name);
    buf_puts(sql, is_first ? "SELECT * FROM (\n  SELECT " : "\n  UNION ALL SELECT ");
    write_string(sql, buf_str(&text));
    buf_puts(sql, is_first ? " AS name" : "");
    if (described) {
        buf_printf(sql, ", '%s'%s, ", table->is_view ? "view" : "table",
                   is_first ? " AS kind" : "");
        text.len = 0;
        describe_prose(&text, table->description, MAX_DESCRIPTION_BYTES);
        write_string(sql, buf_str(&text));
        buf_puts(sql, is_first ? " AS description" : "");
    }
    buf_free(&text);
}

/* Returns how many tables did not fit. The engines do not agree on VALUES, so it is a UNION, in
 * groups that are short enough for all of them. */
static size_t write_list(struct buf *sql, const struct catalog *catalog, bool described)
{
    size_t listed = 0;

    sql->len = 0;
    for (size_t i = 0; i < catalog->table_count && sql->len < MAX_LIST_BYTES; i++) {
        if (catalog->tables[i].hidden)
            continue;
        if (listed && listed % ROWS_PER_UNION == 0)
            buf_puts(sql, "\n) AS listed\nUNION ALL ");
        write_table_row(sql, &catalog->tables[i], described, listed++ % ROWS_PER_UNION == 0);
    }

    size_t left_out = catalog->visible_table_count - listed;
    if (left_out)
        buf_printf(sql, "\n  UNION ALL SELECT '(%zu more do not fit in this list)'", left_out);
    buf_puts(sql, listed ? "\n) AS listed\nORDER BY 1"
                         : "SELECT '' AS name, '' AS kind, '' AS description LIMIT 0");
    return left_out;
}

static void add_built_ins(struct catalog *catalog)
{
    struct buf sql = { 0 };
    size_t views = catalog->visible_view_count;

    if (write_list(&sql, catalog, true))
        (void)write_list(&sql, catalog, false);
    add_built_in(catalog, ways_to_list, buf_str(&sql));

    sql.len = 0;
    buf_printf(&sql, "SELECT %zu AS tables", catalog->visible_table_count - views);
    if (views)
        buf_printf(&sql, ", %zu AS views", views);
    add_built_in(catalog, ways_to_count, buf_str(&sql));
    buf_free(&sql);
}

static bool add_question(struct catalog *catalog, struct catalog_query *query, struct str question,
                         struct err *err)
{
    struct buf canonical = { 0 };

    write_canonical(&canonical, question);
    void **slot = map_at(&catalog->arena, &catalog->questions,
                         arena_copy(&catalog->arena, buf_str(&canonical)));
    const struct catalog_query *earlier = *slot;
    buf_free(&canonical);
    if (!earlier)
        *slot = query;
    else if (earlier != query && !query->built_in)
        return err_set(err, ERR_CATALOG, "%s:%u: \"%s\" is already answered by %s; keep one",
                       query->path.ptr, query->line, question.ptr, earlier->path.ptr);
    return true;
}

bool questions_prepare(struct catalog *catalog, struct err *err)
{
    bool ok = true;

    add_built_ins(catalog);
    for (size_t i = 0; ok && i < catalog->query_count; i++) {
        struct catalog_query *query = &catalog->queries[i];

        ok = add_question(catalog, query, query->question, err);
        for (size_t j = 0; ok && j < query->also_asked_count; j++)
            ok = add_question(catalog, query, query->also_asked[j], err);
    }
    return ok;
}
