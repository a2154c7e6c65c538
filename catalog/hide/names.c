#include "catalog/hide/names.h"

#include "catalog/unicode.h"

/* A longer name is known by its start. */
#define MAX_PHRASE_WORDS 16

/* Whether the context names a phrase. Those that it does name form a stack. */
struct mention {
    bool made;
    struct mention *earlier;
};

struct hider {
    const struct phrase *phrase;
    const struct hider *next;
};

/* What a phrase (folded words with single spaces) is the name of. Each start of a longer name has
 * an entry too, so a scan knows when to read on. */
struct phrase {
    struct str text;
    bool hidden_table;
    bool visible_table;
    bool hidden_column;
    bool visible_column;
    const struct hider *tables, *schemas; /* Those that hide a column, or a table, of this name. */
    struct mention named, named_twice;    /* Twice in a row, as in `status.status`. */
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
    struct mention *latest;
    size_t mention_count;
    struct buf folded, text, subject, key;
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

static void add_hider(struct hidden_names *names, struct str name, enum relation relation,
                      struct phrase *hidden)
{
    const struct hider **list = relation == TABLE_HIDES_COLUMN ? &hidden->tables : &hidden->schemas;

    if (is_fact(names, name, relation, hidden))
        return;
    add_fact(names, name, relation, hidden);

    struct hider *hider = ARENA_NEW(&names->arena, struct hider, 1);
    *hider = (struct hider){ add_phrase(names, name), *list };
    *list = hider;
}

static void add_hidden_column(struct hidden_names *names, const struct catalog_table *table,
                              struct str name)
{
    struct phrase *column = add_phrase(names, name);

    column->hidden_column = true;
    add_hider(names, table->name, TABLE_HIDES_COLUMN, column);
    add_fact(names, schema_of(table), SCHEMA_HIDES_COLUMN, column);
}

static void add_hidden(struct hidden_names *names, const struct catalog_table *table)
{
    if (table->hidden) {
        struct str qualified =
            arena_printf(&names->arena, "%s.%s", schema_of(table).ptr, table->name.ptr);
        struct phrase *bare = add_phrase(names, table->name);

        bare->hidden_table = true;
        add_hider(names, schema_of(table), SCHEMA_HIDES_TABLE, bare);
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

static struct phrase *next_phrase(const struct hidden_names *names, struct scan *scan)
{
    while (scan->start < scan->words.len) {
        if (scan->end < scan->words.len) {
            scan->end = word_end(scan->words, scan->end + 1);

            struct phrase *phrase =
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

static void return_to(struct hidden_names *names, size_t context)
{
    for (; names->mention_count > context; names->mention_count--) {
        names->latest->made = false;
        names->latest = names->latest->earlier;
    }
}

static void add_mention(struct hidden_names *names, struct mention *mention)
{
    if (mention->made)
        return;
    *mention = (struct mention){ true, names->latest };
    names->latest = mention;
    names->mention_count++;
}

/* Where the words run on from the context, as a subheading does, their first may be a repeat. */
static void add_mentions(struct hidden_names *names, struct str words, bool runs_on)
{
    struct scan scan = { words };

    for (struct phrase *phrase; (phrase = next_phrase(names, &scan));) {
        if (scan.start ? str_ends(str_slice(words, 0, scan.start - 1), phrase->text)
                       : runs_on && phrase->named.made)
            add_mention(names, &phrase->named_twice);
        add_mention(names, &phrase->named);
    }
}

size_t hidden_names_extend(struct hidden_names *names, size_t context, struct str text)
{
    return_to(names, context);
    add_mentions(names, to_words(names, &names->text, text), true);
    return names->mention_count;
}

/* Where a visible table has the same name, the schema decides. */
static bool means_hidden_table(struct hidden_names *names, const struct catalog_table *owner,
                               struct str word_before, const struct phrase *table)
{
    if (is_fact(names, word_before, SCHEMA_SHOWS_TABLE, table))
        return false;
    for (const struct hider *schema = table->schemas; schema; schema = schema->next) {
        if (schema->phrase->named.made)
            return true;
    }
    return !is_fact(names, owner ? schema_of(owner) : STR("public"), SCHEMA_SHOWS_TABLE, table);
}

static bool means_hidden_column(struct hidden_names *names, const struct catalog_table *owner,
                                const struct phrase *column)
{
    if (owner && is_fact(names, owner->name, TABLE_HIDES_COLUMN, column))
        return true;
    if (!column->visible_column && !column->visible_table &&
        (!owner || is_fact(names, schema_of(owner), SCHEMA_HIDES_COLUMN, column)))
        return true;
    for (const struct hider *table = column->tables; table; table = table->next) {
        /* Where a table hides a column of its own name, the name alone means the table. */
        bool is_namesake = table->phrase == column && column->visible_table;

        if (is_namesake ? column->named_twice.made : table->phrase->named.made)
            return true;
    }
    return false;
}

bool hidden_names_in(struct hidden_names *names, const struct catalog_table *owner, size_t context,
                     struct str text)
{
    struct str words = to_words(names, &names->text, text);
    struct scan scan = { words };
    const struct phrase *phrase;
    bool has_column = false;

    return_to(names, context);
    while ((phrase = next_phrase(names, &scan))) {
        if (phrase->hidden_table && means_hidden_table(names, owner, scan.word_before, phrase))
            return true;
        has_column |= phrase->hidden_column;
    }
    if (!has_column)
        return false;
    add_mentions(names, words, false);
    for (scan = (struct scan){ words }; (phrase = next_phrase(names, &scan));) {
        if (phrase->hidden_column && means_hidden_column(names, owner, phrase))
            return true;
    }
    return false;
}
