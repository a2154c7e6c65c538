#include "catalog/hide/names.h"

#include "catalog/unicode.h"

/* A longer name is known by its start. */
#define MAX_PHRASE_WORDS 16
/* A shared name among more text than this is not worth judging: it counts as the hidden one. */
#define MAX_CONTEXT_BYTES (8 * KIB)

/* What a phrase (folded words with single spaces) is the name of. Each start of a longer name has
 * an entry too, so a scan knows when to read on. */
struct phrase {
    struct str text;
    bool hidden_table;
    bool visible_table;
    bool hidden_column;
    bool visible_column;
    bool table_hides_columns;
};

enum relation {
    TABLE_HIDES_COLUMN,
    SCHEMA_HIDES_COLUMN,
    SCHEMA_HIDES_TABLE,
    SCHEMA_SHOWS_TABLE,
};

struct hidden_names {
    struct arena arena;
    struct map phrases;
    struct map facts;
    struct buf folded, text, context, subject, key;
};

static bool is_plain(char folded)
{
    return (folded >= 'a' && folded <= 'z') || (folded >= '0' && folded <= '9') || folded == '_';
}

static struct str to_words(struct hidden_names *names, struct buf *out, struct str text)
{
    bool broken = false;

    names->folded.len = out->len = 0;
    unicode_fold(&names->folded, text);
    text = buf_str(&names->folded);
    while (text.len) {
        /* Every file is read this way, so plain words are taken whole. */
        size_t plain = 0;
        while (plain < text.len && is_plain(text.ptr[plain]))
            plain++;
        if (plain) {
            if (out->len && broken)
                buf_putc(out, ' ');
            buf_add(out, str_slice(text, 0, plain));
        }
        if (plain || (unsigned char)text.ptr[0] < 0x80) {
            broken = !plain;
            text = str_from(text, plain ? plain : 1);
            continue;
        }

        int32_t c = unicode_next(&text);
        bool alone = unicode_is_unspaced(c);

        if (!unicode_is_letter(c) && !unicode_is_digit(c)) {
            broken = true;
            continue;
        }
        if (out->len && (broken || alone))
            buf_putc(out, ' ');
        unicode_add(out, c);
        broken = alone;
    }
    return buf_str(out);
}

static struct str to_phrase(struct hidden_names *names, struct buf *out, struct str name)
{
    struct str words = to_words(names, out, name);

    for (size_t at = 0, count = 0; at < words.len; at++) {
        if (words.ptr[at] == ' ' && ++count == MAX_PHRASE_WORDS)
            words.len = at;
    }
    return words;
}

static struct phrase *add_phrase(struct hidden_names *names, struct str name)
{
    struct str words = arena_copy(&names->arena, to_phrase(names, &names->text, name));
    struct phrase *phrase = NULL;

    for (size_t end = 0; !phrase || phrase->text.len < words.len; end++) {
        if (end < words.len && words.ptr[end] != ' ')
            continue;

        void **slot = map_at(&names->arena, &names->phrases, str_slice(words, 0, end));
        if (!*slot)
            *slot = ARENA_NEW(&names->arena, struct phrase, 1);
        phrase = *slot;
        phrase->text = str_slice(words, 0, end);
    }
    return phrase;
}

static struct phrase *find_phrase(struct hidden_names *names, struct str name)
{
    return map_get(&names->phrases, to_phrase(names, &names->text, name));
}

static struct str fact_key(struct hidden_names *names, struct str subject, enum relation relation,
                           const struct phrase *object)
{
    names->key.len = 0;
    buf_printf(&names->key, "%.*s\n%d\n%.*s", STR_ARG(to_phrase(names, &names->subject, subject)),
               relation, STR_ARG(object->text));
    return buf_str(&names->key);
}

static void add_fact(struct hidden_names *names, struct str subject, enum relation relation,
                     struct phrase *object)
{
    struct str key = arena_copy(&names->arena, fact_key(names, subject, relation, object));

    *map_at(&names->arena, &names->facts, key) = object;
}

static bool is_fact(struct hidden_names *names, struct str subject, enum relation relation,
                    const struct phrase *object)
{
    return map_get(&names->facts, fact_key(names, subject, relation, object)) != NULL;
}

static struct str schema_of(const struct catalog_table *table)
{
    return revision_is_usual_schema(table->schema) ? STR("public") : table->schema;
}

static void add_hidden_column(struct hidden_names *names, const struct catalog_table *table,
                              struct str name)
{
    struct phrase *column = add_phrase(names, name), *owner = add_phrase(names, table->name);

    column->hidden_column = true;
    owner->table_hides_columns = true;
    add_fact(names, owner->text, TABLE_HIDES_COLUMN, column);
    add_fact(names, schema_of(table), SCHEMA_HIDES_COLUMN, column);
}

static void add_hidden(struct hidden_names *names, const struct catalog_table *table)
{
    if (table->hidden) {
        struct str qualified =
            arena_printf(&names->arena, "%s.%s", schema_of(table).ptr, table->name.ptr);
        struct phrase *bare = add_phrase(names, table->name);

        bare->hidden_table = true;
        add_fact(names, schema_of(table), SCHEMA_HIDES_TABLE, bare);
        add_phrase(names, qualified)->hidden_table = true;
    }
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].out_of_reach)
            add_hidden_column(names, table, table->columns[i].name);
    }
}

/* A relationship may name a secret-looking column that no file lists. */
static void add_hidden_end(struct hidden_names *names, const struct catalog_table *table,
                           struct catalog_texts columns)
{
    for (size_t i = 0; i < columns.count; i++) {
        if (catalog_hides_column(table, columns.items[i]))
            add_hidden_column(names, table, columns.items[i]);
    }
}

static void add_visible(struct hidden_names *names, const struct catalog_table *table)
{
    struct phrase *phrase = find_phrase(names, table->name);

    if (phrase) {
        phrase->visible_table = true;
        add_fact(names, schema_of(table), SCHEMA_SHOWS_TABLE, phrase);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->columns[i].out_of_reach &&
            (phrase = find_phrase(names, table->columns[i].name)))
            phrase->visible_column = true;
    }
}

struct hidden_names *hidden_names_new(const struct catalog *catalog)
{
    struct hidden_names *names = NEW(struct hidden_names);

    for (size_t i = 0; i < catalog->table_count; i++)
        add_hidden(names, &catalog->tables[i]);
    for (size_t i = 0; i < catalog->relationship_count; i++) {
        const struct catalog_relationship *relationship = &catalog->relationships[i];

        if (relationship->hidden) {
            add_hidden_end(names, relationship->from, relationship->from_columns);
            add_hidden_end(names, relationship->to, relationship->to_columns);
        }
    }
    if (!names->phrases.count) {
        hidden_names_free(names);
        return NULL;
    }
    for (size_t i = 0; i < catalog->table_count; i++) {
        if (!catalog->tables[i].hidden)
            add_visible(names, &catalog->tables[i]);
    }
    return names;
}

void hidden_names_free(struct hidden_names *names)
{
    if (!names)
        return;
    buf_free(&names->folded);
    buf_free(&names->text);
    buf_free(&names->context);
    buf_free(&names->subject);
    buf_free(&names->key);
    arena_free(&names->arena);
    free(names);
}

/* Visits every known phrase in some words, overlapping ones too. */
struct scan {
    struct str words;
    size_t start, end;
    struct str word_before;
};

static size_t word_end(struct str words, size_t from)
{
    while (from < words.len && words.ptr[from] != ' ')
        from++;
    return from;
}

static const struct phrase *next_phrase(const struct hidden_names *names, struct scan *scan)
{
    while (scan->start < scan->words.len) {
        if (scan->end < scan->words.len) {
            scan->end = word_end(scan->words, scan->end + 1);

            const struct phrase *phrase =
                map_get(&names->phrases, str_slice(scan->words, scan->start, scan->end));
            if (phrase)
                return phrase;
        }
        size_t first_end = word_end(scan->words, scan->start);
        scan->word_before = str_slice(scan->words, scan->start, first_end);
        scan->start = scan->end = first_end + 1;
    }
    return NULL;
}

bool hidden_names_maybe_in(struct hidden_names *names, struct str text)
{
    struct scan scan = { to_words(names, &names->text, text) };

    for (const struct phrase *phrase; (phrase = next_phrase(names, &scan));) {
        if (phrase->hidden_table || phrase->hidden_column)
            return true;
    }
    /* An escape may spell a name, or run into one. */
    return str_contains(text, STR("\\"));
}

/* Where a visible table has the same name, the schema decides. */
static bool means_hidden_table(struct hidden_names *names, const struct catalog_table *owner,
                               struct str context, struct str word_before,
                               const struct phrase *table)
{
    if (is_fact(names, word_before, SCHEMA_SHOWS_TABLE, table))
        return false;
    if (!is_fact(names, owner ? schema_of(owner) : STR("public"), SCHEMA_SHOWS_TABLE, table) ||
        context.len > MAX_CONTEXT_BYTES)
        return true;

    struct str rest = to_words(names, &names->context, context), word;
    while (str_next(&rest, ' ', &word)) {
        if (is_fact(names, word, SCHEMA_HIDES_TABLE, table))
            return true;
    }
    return false;
}

static bool names_table_hiding(struct hidden_names *names, struct str words,
                               const struct phrase *column)
{
    struct scan scan = { words };

    for (const struct phrase *table; (table = next_phrase(names, &scan));) {
        /* Where a table hides a column of its own name, the name alone means the table. */
        if (table == column && column->visible_table &&
            !str_ends(str_trim(str_slice(words, 0, scan.start)), column->text))
            continue;
        if (table->table_hides_columns && is_fact(names, table->text, TABLE_HIDES_COLUMN, column))
            return true;
    }
    return false;
}

static bool means_hidden_column(struct hidden_names *names, const struct catalog_table *owner,
                                struct str context, const struct phrase *column)
{
    if (owner && is_fact(names, owner->name, TABLE_HIDES_COLUMN, column))
        return true;
    if (!column->visible_column && !column->visible_table &&
        (!owner || is_fact(names, schema_of(owner), SCHEMA_HIDES_COLUMN, column)))
        return true;
    return context.len > MAX_CONTEXT_BYTES ||
           names_table_hiding(names, buf_str(&names->text), column) ||
           names_table_hiding(names, to_words(names, &names->context, context), column);
}

bool hidden_names_in(struct hidden_names *names, const struct catalog_table *owner,
                     struct str context, struct str text)
{
    struct scan scan = { to_words(names, &names->text, text) };
    struct arena arena = { 0 };
    struct map cleared = { 0 }; /* Judging a column rereads the text, so each is judged once. */
    bool found = false;

    for (const struct phrase *phrase; !found && (phrase = next_phrase(names, &scan));) {
        found = phrase->hidden_table &&
                means_hidden_table(names, owner, context, scan.word_before, phrase);
        if (!found && phrase->hidden_column && !map_get(&cleared, phrase->text)) {
            found = means_hidden_column(names, owner, context, phrase);
            *map_at(&arena, &cleared, phrase->text) = names;
        }
    }
    arena_free(&arena);
    return found;
}
