#include "catalog/digest.h"

#include "base/utf8.h"
#include "catalog/describe.h"
#include "catalog/markdown.h"
#include "catalog/words.h"

#define WHOLE_BYTES TOKENS_TO_BYTES(DIGEST_WHOLE_TOKENS)
#define OUTLINE_BYTES TOKENS_TO_BYTES(DIGEST_OUTLINE_TOKENS)
#define OUTLINE_OVERVIEW_BYTES (OUTLINE_BYTES / 4)
/* Kept free for the line that says how many names were left out. */
#define OUTLINE_NOTICE_BYTES 200

/* A blank line, a rule, or the line under a table's header. */
static bool is_decoration(struct str lines)
{
    for (size_t i = 0; i < lines.len; i++) {
        if (!strchr("-|: ", lines.ptr[i]))
            return false;
    }
    return true;
}

/* Without bold marks, or the spaces that line a table up. Code in backticks stays as it is. */
static void write_plain(struct buf *out, const struct markdown_block *block)
{
    struct str text = str_trim(block->text);
    bool in_code = false;

    for (size_t i = 0; i < text.len; i++) {
        struct str rest = str_from(text, i);

        in_code ^= text.ptr[i] == '`';
        if (!in_code && block->kind == MARKDOWN_ROW && str_starts(rest, STR("  ")))
            continue;

        const char *end = !in_code && str_starts(rest, STR("**"))
                              ? memmem(rest.ptr + 2, rest.len - 2, "**", 2)
                              : NULL;
        if (end && rest.ptr[2] != ' ' && (!i || text.ptr[i - 1] == ' ')) {
            buf_add(out, str_slice(rest, 2, (size_t)(end - rest.ptr)));
            i = (size_t)(end - text.ptr) + 1;
        } else {
            buf_putc(out, text.ptr[i]);
        }
    }
}

static bool is_example_query(const struct markdown_block *block)
{
    struct str fence, code;

    str_cut(block->text, '\n', &fence, &code);
    return block->kind == MARKDOWN_CODE &&
           str_in_list_nocase(" select with ",
                              words_split(str_slice(str_trim(code), 0, 7)).items[0]);
}

struct document {
    const char *title;
    struct str text;
    size_t max;
    const char *for_example; /* Stands in for each example query; NULL keeps them. */
};

/* Cut between blocks. */
static void write_document(struct buf *out, struct document document)
{
    struct markdown_reader reader = { str_trim(document.text) };
    size_t start = out->len;

    if (!reader.rest.len)
        return;
    buf_printf(out, "\n<%s>\n", document.title);
    for (struct markdown_block block; markdown_next(&reader, &block);) {
        size_t before = out->len;

        if (is_decoration(str_trim(block.text)))
            continue;
        if (document.for_example && is_example_query(&block))
            buf_puts(out, document.for_example);
        else if (block.kind == MARKDOWN_CODE)
            buf_add(out, str_trim(block.text));
        else
            write_plain(out, &block);
        if (out->len - start > document.max) {
            out->len = before;
            buf_puts(out, "(The rest is in its file.)\n");
            break;
        }
        buf_putc(out, '\n');
    }
    buf_printf(out, "</%s>\n", document.title);
}

/* A query in the glossary defines a term, but one here is only an example. */
static void write_overview(struct buf *out, const struct catalog *catalog, size_t max)
{
    write_document(out, (struct document){ "overview", catalog->overview, max,
                                           "(query in schema-overview.md)" });
}

static void write_table(struct buf *out, const struct catalog_table *table)
{
    buf_putc(out, '\n');
    describe_table_heading(out, table, SIZE_MAX);
    for (size_t i = 0; i < table->column_count && out->len <= WHOLE_BYTES; i++)
        describe_column(out, table, &table->columns[i], SIZE_MAX);
    describe_table_notes(out, table, SIZE_MAX);
}

/* Takes back a title that nothing followed. */
static void end_section(struct buf *out, const char *title)
{
    if (str_ends(buf_str(out), str_of(title)))
        out->len -= strlen(title);
}

static bool write_whole(struct buf *out, const struct catalog *catalog)
{
    static const char joins[] = "\nJoins:\n", queries[] = "\nVerified queries:\n";

    buf_puts(out, "Every table and column of the catalog follows, spelt as SQL needs it. The files "
                  "add only indexes, example queries and further notes.\n");
    for (size_t i = 0; i < catalog->table_count && out->len <= WHOLE_BYTES; i++) {
        if (!catalog->tables[i].hidden)
            write_table(out, &catalog->tables[i]);
    }
    buf_puts(out, joins);
    for (size_t i = 0; i < catalog->relationship_count && out->len <= WHOLE_BYTES; i++)
        describe_relationship(out, &catalog->relationships[i], SIZE_MAX);
    end_section(out, joins);
    write_document(out, (struct document){ "glossary", catalog->glossary, SIZE_MAX });
    write_overview(out, catalog, SIZE_MAX);
    buf_puts(out, queries);
    for (size_t i = 0; i < catalog->query_count && out->len <= WHOLE_BYTES; i++) {
        if (!catalog->queries[i].built_in)
            describe_query(out, &catalog->queries[i]);
    }
    end_section(out, queries);
    return out->len <= WHOLE_BYTES;
}

static bool has_room(const struct buf *out)
{
    return out->len + OUTLINE_NOTICE_BYTES <= OUTLINE_BYTES;
}

/* Returns how many names fitted. */
static size_t write_table_names(struct buf *out, const struct catalog *catalog)
{
    size_t written = 0;

    buf_puts(out, "\nTables:");
    for (size_t i = 0; i < catalog->table_count; i++) {
        size_t before = out->len;

        if (catalog->tables[i].hidden)
            continue;
        buf_puts(out, written ? ", " : " ");
        describe_table_name(out, &catalog->tables[i]);
        if (!has_room(out)) {
            out->len = before;
            break;
        }
        written++;
    }
    return written;
}

struct schema_size {
    struct str name;
    size_t tables;
};

struct schemas {
    struct schema_size **items;
    size_t count;
};

static struct schemas count_schemas(struct arena *arena, const struct catalog *catalog)
{
    struct schemas schemas = { 0 };
    struct map by_name = { 0 };

    for (size_t i = 0; i < catalog->table_count; i++) {
        const struct catalog_table *table = &catalog->tables[i];

        if (table->hidden)
            continue;

        void **slot = map_at(arena, &by_name, table->schema);
        if (!*slot) {
            *slot = ARENA_NEW(arena, struct schema_size, 1);
            *ARENA_PUSH(arena, schemas.items, schemas.count) = *slot;
        }
        struct schema_size *schema = *slot;
        schema->name = table->schema;
        schema->tables++;
    }
    return schemas;
}

static void write_schemas(struct buf *out, struct schemas schemas)
{
    buf_puts(out, "\nSchemas, with their numbers of tables:");
    for (size_t i = 0; i < schemas.count; i++) {
        size_t before = out->len;

        buf_puts(out, i ? ", " : " ");
        if (schemas.items[i]->name.len)
            describe_name(out, schemas.items[i]->name);
        else
            buf_puts(out, "(default)");
        buf_printf(out, " %zu", schemas.items[i]->tables);
        if (!has_room(out)) {
            out->len = before;
            buf_printf(out, " and %zu more schemas", schemas.count - i);
            break;
        }
    }
}

static void write_outline(struct buf *out, const struct catalog *catalog)
{
    struct arena arena = { 0 };
    struct schemas schemas = count_schemas(&arena, catalog);

    buf_printf(out,
               "The catalog has %zu tables and views, and is too large to show. This outline "
               "leaves out all columns, joins, glossary terms and verified queries. The likeliest "
               "ones come with each question; search the catalog or read its files for others.\n",
               catalog->visible_table_count);
    write_overview(out, catalog, OUTLINE_OVERVIEW_BYTES);

    size_t before_names = out->len;
    size_t left_out = catalog->visible_table_count - write_table_names(out, catalog);
    if (left_out && schemas.count > 1) {
        out->len = before_names;
        write_schemas(out, schemas);
    } else if (left_out) {
        buf_printf(out, " and %zu more", left_out);
    }
    buf_putc(out, '\n');
    arena_free(&arena);
}

void digest_prepare(struct catalog *catalog)
{
    struct buf text = { 0 };

    catalog->digest_is_whole = write_whole(&text, catalog);
    if (!catalog->digest_is_whole) {
        text.len = 0;
        write_outline(&text, catalog);
    }
    catalog->digest = arena_copy(&catalog->arena, buf_str(&text));
    buf_free(&text);
}
