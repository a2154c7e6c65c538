#include "base/utf8.h"
#include "catalog/describe.h"
#include "catalog/search.h"
#include "catalog/search/likeness.h"

#define MAX_TABLES 10
#define MAX_QUERIES 3
#define TERM_BYTES 600
#define TABLE_PROSE_BYTES 300
#define COLUMN_PROSE_BYTES 100
/* Kept free for the lines that say what was cut. */
#define NOTICE_BYTES 64
#define LEAST_TERM_COVERAGE 0.6
#define LEAST_QUERY_LIKENESS 0.4

struct brief {
    const struct catalog *catalog;
    struct likeness likeness;
    struct arena arena;
    struct search_hit hits[MAX_TABLES];
    size_t hit_count;
    struct buf part;
};

/* Entries under a title, of which those that do not fit are counted. */
struct section {
    struct buf *out;
    const char *title;
    size_t end;
    size_t left_out;
};

/* Moves brief.part into the section. */
static void add_entry(struct brief *b, struct section *section)
{
    if (section->out->len + strlen(section->title) + b->part.len + NOTICE_BYTES > section->end) {
        section->left_out++;
    } else {
        buf_puts(section->out, section->title);
        buf_add(section->out, buf_str(&b->part));
        section->title = "";
    }
    b->part.len = 0;
}

static void end_section(const struct section *section, const char *entries)
{
    if (section->left_out && section->out->len + NOTICE_BYTES <= section->end)
        buf_printf(section->out, "(%zu more %s did not fit.)\n", section->left_out, entries);
}

static bool is_hit(const struct brief *b, const struct catalog_table *table)
{
    for (size_t i = 0; i < b->hit_count; i++) {
        if (b->hits[i].table == table)
            return true;
    }
    return false;
}

static void write_joins(struct brief *b, struct buf *out, size_t room)
{
    struct section section = { out, "\nJoins:\n", out->len + room };

    for (size_t i = 0; i < b->catalog->relationship_count; i++) {
        const struct catalog_relationship *relationship = &b->catalog->relationships[i];

        if (!relationship->hidden && is_hit(b, relationship->from) && is_hit(b, relationship->to)) {
            describe_relationship(&b->part, relationship, COLUMN_PROSE_BYTES);
            add_entry(b, &section);
        }
    }
    end_section(&section, "joins");
}

static void write_terms(struct brief *b, struct buf *out, size_t room)
{
    struct section section = { out, "\nGlossary:\n", out->len + room };

    for (size_t i = 0; i < b->catalog->term_count; i++) {
        const struct catalog_term *term = &b->catalog->terms[i];

        if (likeness_coverage(&b->likeness, term->name) < LEAST_TERM_COVERAGE)
            continue;
        buf_printf(&b->part, "%s: ", term->name.ptr);
        utf8_add_shortened(&b->part, term->definition, TERM_BYTES);
        buf_putc(&b->part, '\n');
        add_entry(b, &section);
    }
    end_section(&section, "glossary terms");
}

static void write_queries(struct brief *b, struct buf *out, struct str question, size_t room)
{
    struct section section = { out, "\nVerified queries:\n", out->len + room };
    const struct catalog_query *nearest[MAX_QUERIES];
    size_t count = catalog_nearest_queries(b->catalog, question, nearest, MAX_QUERIES);

    for (size_t i = 0; i < count; i++) {
        if (!nearest[i]->built_in &&
            likeness_of_query(&b->likeness, nearest[i]) >= LEAST_QUERY_LIKENESS) {
            describe_query(&b->part, nearest[i]);
            add_entry(b, &section);
        }
    }
    end_section(&section, "verified queries");
}

struct column_line {
    struct str text;
    double relevance;
    size_t position;
    bool kept;
};

static int compare_positions(const void *a, const void *b)
{
    const struct column_line *left = a, *right = b;

    return (left->position > right->position) - (left->position < right->position);
}

static int compare_relevance(const void *a, const void *b)
{
    const struct column_line *left = a, *right = b;

    if (left->relevance != right->relevance)
        return left->relevance > right->relevance ? -1 : 1;
    return compare_positions(a, b);
}

static double relevance_of(struct brief *b, const struct catalog_table *table,
                           const struct catalog_column *column, struct str line)
{
    double relevance = likeness_coverage(&b->likeness, column->name) +
                       likeness_coverage(&b->likeness, utf8_prefix(line, TERM_BYTES));

    for (size_t i = 0; i < table->key_count; i++) {
        if (table->keys[i].primary && str_eq(table->keys[i].columns.items[0], column->name))
            relevance++;
    }
    return relevance;
}

struct column_lines {
    struct column_line *items;
    size_t count;
    size_t bytes;
};

static struct column_lines describe_columns(struct brief *b, const struct catalog_table *table)
{
    struct column_lines lines = { ARENA_NEW(&b->arena, struct column_line, table->column_count) };

    for (size_t i = 0; i < table->column_count; i++) {
        describe_column(&b->part, table, &table->columns[i], COLUMN_PROSE_BYTES);
        if (b->part.len)
            lines.items[lines.count++] = (struct column_line){
                .text = arena_copy(&b->arena, buf_str(&b->part)), .position = i, .kept = true
            };
        lines.bytes += b->part.len;
        b->part.len = 0;
    }
    return lines;
}

/* Keeps the columns nearest to the question, in the table's order. */
static void fit_columns(struct brief *b, const struct catalog_table *table,
                        struct column_lines lines, size_t room)
{
    for (size_t i = 0; i < lines.count; i++) {
        struct column_line *line = &lines.items[i];

        line->relevance = relevance_of(b, table, &table->columns[line->position], line->text);
    }
    qsort(lines.items, lines.count, sizeof(*lines.items), compare_relevance);
    for (size_t i = 0; i < lines.count; i++) {
        lines.items[i].kept = lines.items[i].text.len <= room;
        room -= lines.items[i].kept ? lines.items[i].text.len : 0;
    }
    qsort(lines.items, lines.count, sizeof(*lines.items), compare_positions);
}

/* Writes into brief.part. Its heading may take it past room. */
static void write_table(struct brief *b, const struct catalog_table *table,
                        struct column_lines lines, size_t room)
{
    struct buf *out = &b->part, notes = { 0 };
    size_t left_out = 0;

    buf_putc(out, '\n');
    describe_table_heading(out, table, TABLE_PROSE_BYTES);
    describe_table_notes(&notes, table, TABLE_PROSE_BYTES);
    if (out->len + lines.bytes + notes.len > room) {
        if (notes.len > room / 3) {
            notes.len = 0;
            buf_printf(&notes, " (Its rules are in %s.)\n", table->path.ptr);
        }
        room -= min_size(room, out->len + notes.len + NOTICE_BYTES + table->path.len);
        if (lines.bytes > room)
            fit_columns(b, table, lines, room);
    }
    for (size_t i = 0; i < lines.count; i++) {
        if (lines.items[i].kept)
            buf_add(out, lines.items[i].text);
        left_out += !lines.items[i].kept;
    }
    if (left_out)
        buf_printf(out, " (%zu more of its %zu columns are in %s.)\n", left_out, lines.count,
                   table->path.ptr);
    buf_add(out, buf_str(&notes));
    buf_free(&notes);
}

/* Each table may take its score's share of the room, and what later ones will not need. */
static void write_tables(struct brief *b, struct buf *out, size_t room)
{
    struct section section = { out, "The likeliest tables for this question, best first:\n",
                               out->len + room };
    struct column_lines lines[MAX_TABLES];

    for (size_t i = 0; i < b->hit_count; i++)
        lines[i] = describe_columns(b, b->hits[i].table);
    for (size_t i = 0; i < b->hit_count; i++) {
        size_t left =
            section.end - min_size(section.end, out->len + strlen(section.title) + NOTICE_BYTES);
        size_t wanted_later = 0;
        double scores = b->hits[i].score;

        for (size_t later = i + 1; later < b->hit_count; later++) {
            scores += b->hits[later].score;
            wanted_later += lines[later].bytes + TABLE_PROSE_BYTES;
        }

        size_t share = (size_t)((double)left * b->hits[i].score / scores);
        write_table(b, b->hits[i].table, lines[i],
                    max_size(share, left - min_size(left, wanted_later)));
        add_entry(b, &section);
    }
    end_section(&section, "tables");
}

void search_write_matches(struct buf *out, const struct catalog *catalog,
                          struct search_question question, size_t max_tokens)
{
    static const char nothing[] = "No table matches these words. Try others, or read the files.\n";
    struct brief b = { .catalog = catalog };
    struct buf extras = { 0 };
    size_t room = TOKENS_TO_BYTES(max_tokens);

    question.text = utf8_prefix(question.text, SEARCH_MAX_QUESTION_BYTES);
    likeness_start(&b.likeness, question.text);
    b.hit_count = search_tables(catalog, question, b.hits, MAX_TABLES);
    write_joins(&b, &extras, room / 6);
    write_terms(&b, &extras, room / 6);
    write_queries(&b, &extras, question.text, room / 6);
    write_tables(&b, out, room - extras.len);
    if (!b.hit_count && extras.len + strlen(nothing) <= room)
        buf_puts(out, nothing);
    buf_add(out, buf_str(&extras));
    buf_free(&extras);
    buf_free(&b.part);
    arena_free(&b.arena);
    likeness_free(&b.likeness);
}

void search_write_brief(struct buf *out, const struct catalog *catalog,
                        struct search_question question, size_t max_tokens)
{
    if (!catalog->digest_is_whole)
        search_write_matches(out, catalog, question, max_tokens);
}
