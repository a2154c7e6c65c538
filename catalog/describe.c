#include "catalog/describe.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/utf8.h"
#include "catalog/words.h"

/* Words that PostgreSQL or SQLite will not take as a bare name. */
static const char reserved[] =
    " add all alter analyse analyze and any array as asc asymmetric authorization autoincrement"
    " between binary both case cast check collate collation column commit concurrently constraint"
    " create cross current_catalog current_date current_role current_schema current_time"
    " current_timestamp current_user default deferrable delete desc distinct do drop else end"
    " escape except exists false fetch for foreign freeze from full grant group having ilike in"
    " index initially inner insert intersect into is isnull join lateral leading left like limit"
    " localtime localtimestamp natural not nothing notnull null offset on only or order outer"
    " overlaps placing primary references returning right select session_user set similar some"
    " symmetric system_user table tablesample then to trailing transaction true union unique"
    " update user using values variadic verbose when where window with ";

void describe_name(struct buf *out, struct str name)
{
    bool bare = name.len && !isdigit((unsigned char)name.ptr[0]);

    for (size_t i = 0; bare && i < name.len; i++) {
        unsigned char c = (unsigned char)name.ptr[i];

        bare = islower(c) || isdigit(c) || c == '_';
    }
    if (bare && !str_in_list(reserved, name))
        buf_add(out, name);
    else
        buf_add_quoted(out, name, '"');
}

void describe_table_name(struct buf *out, const struct catalog_table *table)
{
    if (!revision_is_usual_schema(table->schema)) {
        describe_name(out, table->schema);
        buf_putc(out, '.');
    }
    describe_name(out, table->name);
}

void describe_prose(struct buf *out, struct str text, size_t max)
{
    struct str kept = utf8_prefix(text = str_trim(text), max);

    for (size_t i = 0; i < kept.len; i++) {
        if (!isspace((unsigned char)kept.ptr[i]))
            buf_putc(out, kept.ptr[i]);
        else if (!isspace((unsigned char)kept.ptr[i - 1]))
            buf_putc(out, ' ');
    }
    if (kept.len < text.len)
        buf_puts(out, "…");
}

static bool has_word(const struct words *words, struct str word)
{
    for (size_t i = 0; i < words->count; i++) {
        if (str_eq_nocase(words->items[i], word))
            return true;
    }
    return false;
}

/* Empty if it only spells out the name or its context, as "The order date." does order_date. */
static struct str unless_repeated(struct str prose, struct str name, struct str context)
{
    struct words own = words_split(name), around = words_split(context);
    struct str rest = str_slice(prose, 0, prose.len - str_ends(prose, STR("."))), word;

    while (str_next(&rest, ' ', &word)) {
        if (!has_word(&own, word) && !has_word(&around, word) &&
            !str_in_list_nocase(" the of ", word))
            return prose;
    }
    return STR("");
}

static void describe_meaning(struct buf *out, struct str description, bool draft,
                             struct catalog_texts synonyms, size_t max_prose)
{
    if (description.len) {
        buf_puts(out, draft ? " - (draft) " : " - ");
        describe_prose(out, description, max_prose);
    }
    for (size_t i = 0; i < synonyms.count; i++) {
        buf_puts(out, i ? ", " : " (also called ");
        describe_prose(out, synonyms.items[i], max_prose);
    }
    if (synonyms.count)
        buf_putc(out, ')');
}

void describe_table_heading(struct buf *out, const struct catalog_table *table, size_t max_prose)
{
    buf_puts(out, table->is_view ? "View " : "Table ");
    describe_table_name(out, table);
    if (table->row_count_estimate > 0)
        buf_printf(out, " (~%" PRId64 " rows)", table->row_count_estimate);
    describe_meaning(out, table->description, table->description_draft, table->synonyms, max_prose);
    if (!table->column_count)
        buf_puts(out, " (the catalog does not list its columns)");
    buf_putc(out, '\n');
}

/* A complete list, then one that explains its values, then the longest. */
static size_t usefulness(const struct catalog_values *list)
{
    return ((size_t)list->complete << 31) + ((size_t)(list->meanings != NULL) << 30) +
           list->values.count;
}

static void describe_values(struct buf *out, struct str column, const struct catalog_values *list,
                            size_t max_prose)
{
    struct buf values = { 0 };
    size_t shown = 0;

    /* A list may take a few times the room of a description. */
    for (; shown < list->values.count && values.len / 3 < max_prose; shown++) {
        buf_puts(&values, shown ? ", " : "");
        buf_add_quoted(&values, list->values.items[shown], '\'');
        if (list->meanings &&
            unless_repeated(list->meanings[shown], list->values.items[shown], column).len) {
            buf_puts(&values, " (");
            describe_prose(&values, list->meanings[shown], max_prose);
            buf_putc(&values, ')');
        }
    }

    uint64_t total = list->complete ? list->values.count : list->distinct;
    if (total > shown)
        buf_printf(out, " [%zu of %" PRIu64 " values: ", shown, total);
    else
        buf_puts(out, list->complete ? " [values: " : " [some values: ");
    buf_add(out, buf_str(&values));
    buf_putc(out, ']');
    buf_free(&values);
}

static void describe_lists(struct buf *out, const struct catalog_column *column, size_t max_prose)
{
    const struct catalog_values *best = NULL;

    for (size_t i = 0; i < column->list_count; i++) {
        const struct catalog_values *list = &column->lists[i];

        if (list->min.len || list->max.len)
            buf_printf(out, " [sampled from %s to %s]", list->min.ptr, list->max.ptr);
        if (list->values.count && (!best || usefulness(list) > usefulness(best)))
            best = list;
    }
    if (best)
        describe_values(out, column->name, best, max_prose);
}

static const char *key_mark(const struct catalog_table *table, const struct catalog_column *column)
{
    const char *mark = "";

    for (size_t i = 0; i < table->key_count; i++) {
        const struct catalog_key *key = &table->keys[i];

        if (key->columns.count != 1 || !str_eq(key->columns.items[0], column->name))
            continue;
        if (key->primary)
            return " PK";
        mark = " unique";
    }
    return mark;
}

static void describe_type(struct buf *out, struct str type)
{
    static const char *const short_forms[][2] = {
        { "character varying", "varchar" },
        { "timestamp with time zone", "timestamptz" },
        { "timestamp without time zone", "timestamp" },
    };

    buf_puts(out, type.len ? " " : "");
    for (size_t i = 0; i < ARRAY_LEN(short_forms); i++) {
        if (str_starts(type, str_of(short_forms[i][0]))) {
            buf_puts(out, short_forms[i][1]);
            type = str_from(type, strlen(short_forms[i][0]));
        }
    }
    buf_add(out, type);
}

void describe_column(struct buf *out, const struct catalog_table *table,
                     const struct catalog_column *column, size_t max_prose)
{
    if (column->out_of_reach)
        return;
    buf_putc(out, ' ');
    describe_name(out, column->name);
    describe_type(out, column->type);
    buf_puts(out, key_mark(table, column));
    describe_meaning(out, unless_repeated(column->description, column->name, STR("")),
                     column->description_draft, column->synonyms, max_prose);
    describe_lists(out, column, max_prose);
    buf_putc(out, '\n');
}

static void describe_key(struct buf *out, const struct catalog_table *table,
                         const struct catalog_key *key)
{
    for (size_t i = 0; i < key->columns.count; i++) {
        if (catalog_hides_column(table, key->columns.items[i]))
            return;
    }
    buf_puts(out, key->primary ? " * Primary key: " : " * Unique: ");
    for (size_t i = 0; i < key->columns.count; i++) {
        buf_puts(out, i ? ", " : "");
        describe_name(out, key->columns.items[i]);
    }
    buf_putc(out, '\n');
}

void describe_table_notes(struct buf *out, const struct catalog_table *table, size_t max_prose)
{
    for (size_t i = 0; i < table->key_count; i++) {
        if (table->keys[i].columns.count > 1)
            describe_key(out, table, &table->keys[i]);
    }
    for (size_t i = 0; i < table->rules.count; i++) {
        buf_puts(out, " * ");
        describe_prose(out, table->rules.items[i], max_prose);
        buf_putc(out, '\n');
    }
}

static void describe_end(struct buf *out, const struct catalog_table *table, struct str column)
{
    describe_table_name(out, table);
    buf_putc(out, '.');
    describe_name(out, column);
}

void describe_relationship(struct buf *out, const struct catalog_relationship *relationship,
                           size_t max_prose)
{
    static const char *const cardinalities[] = {
        [CATALOG_MANY_TO_ONE] = "N:1",
        [CATALOG_ONE_TO_ONE] = "1:1",
        [CATALOG_ONE_TO_MANY] = "1:N",
        [CATALOG_MANY_TO_MANY] = "N:M",
    };

    if (relationship->hidden)
        return;
    for (size_t i = 0; i < relationship->from_columns.count; i++) {
        buf_puts(out, i ? " AND " : "");
        describe_end(out, relationship->from, relationship->from_columns.items[i]);
        buf_puts(out, " = ");
        describe_end(out, relationship->to, relationship->to_columns.items[i]);
    }
    buf_printf(out, " (%s%s)", cardinalities[relationship->cardinality],
               relationship->inferred ? ", inferred from names" : "");
    describe_meaning(out, relationship->description, false, (struct catalog_texts){ 0 }, max_prose);
    buf_putc(out, '\n');
}

void describe_query(struct buf *out, const struct catalog_query *query)
{
    /* The SQL keeps its lines, since a comment runs to the end of one. */
    buf_printf(out, "Q: %s\n%s\n", query->question.ptr, query->sql.ptr);
}
