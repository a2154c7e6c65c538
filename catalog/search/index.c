#include "catalog/search/index.h"

#include <ctype.h>
#include <math.h>

#include "base/utf8.h"
#include "catalog/words.h"

/* Of a term or question, which is indexed once for each table that it concerns. */
#define MAX_MENTION_BYTES 256

/* What one occurrence of a word is worth, by where it stands. */
#define IN_TABLE_NAME 4.0
#define IN_SCHEMA_NAME 1.0
#define IN_COLUMN_NAME 0.9
#define IN_TABLE_PROSE 1.0
#define IN_COLUMN_PROSE 0.15
#define IN_VALUE 0.9
/* A wide table holds many words by chance, so its columns count for less. */
#define USUAL_WIDTH 12.0
#define WIDTH_DAMPING 0.3
#define NARROWEST 4
/* The last word of a table's name says what a row is: stg_shop_orders holds orders. */
#define HEAD_WORDS 3.0

/* A term while the index is being built. */
struct draft {
    struct term term;
    uint32_t last_area;
    /* Sums for the table at hand. */
    double in_names;
    double in_prose; /* Of squares, so that repeating a word adds ever less. */
    double name_share;
    struct draft *next_touched;
};

struct occurrence {
    struct draft *draft;
    struct posting posting;
};

/* Prose from elsewhere in the catalog that is about a table. */
struct mention {
    struct str text;
    const struct mention *next;
};

struct builder {
    struct catalog *catalog;
    struct search_index *index;
    struct arena arena;
    struct lexicon lexicon;
    struct map drafts;
    struct draft *touched;
    struct buf occurrences;
    struct buf pair;
    const struct mention **mentions; /* For each table. */
};

uint32_t index_letters(struct str word)
{
    uint32_t letters = 0;

    for (size_t i = 0; i < word.len; i++)
        letters |=
            islower((unsigned char)word.ptr[i]) ? 2u << (word.ptr[i] - 'a') : INDEX_OTHER_BYTE;
    return letters;
}

void index_write_pair(struct buf *out, const struct word *first, const struct word *second)
{
    buf_add(out, first->stem);
    buf_putc(out, ' ');
    buf_add(out, second->stem);
}

/* The caller adds to one of its sums. */
static struct draft *touch_term(struct builder *b, struct str stem)
{
    struct draft *draft = map_get(&b->drafts, stem);

    if (!draft) {
        draft = ARENA_NEW(&b->arena, struct draft, 1);
        draft->term.stem = arena_copy(&b->catalog->arena, stem);
        *map_at(&b->arena, &b->drafts, draft->term.stem) = draft;
    }
    if (draft->in_names == 0 && draft->in_prose == 0) {
        draft->next_touched = b->touched;
        b->touched = draft;
    }
    return draft;
}

static void add_prose(struct builder *b, struct str text, double weight)
{
    lexicon_split(&b->lexicon, text);
    for (size_t i = 0; i < b->lexicon.count; i++) {
        if (!b->lexicon.items[i]->is_stop)
            touch_term(b, b->lexicon.items[i]->stem)->in_prose += weight * weight;
    }
}

static void add_name_word(struct builder *b, const struct word *word, double weight, double share)
{
    struct draft *draft = touch_term(b, word->stem);
    struct term *term = &draft->term;

    draft->in_names += weight;
    draft->name_share = fmax(draft->name_share, share);
    if (!term->spelling.len || word->text.len < term->spelling.len) {
        term->spelling = arena_copy(&b->catalog->arena, word->text);
        term->letters = index_letters(word->text);
    }
}

/* The longer a name, the less each word says. */
static void add_name(struct builder *b, struct str name, double weight, bool names_table)
{
    const struct word *previous = NULL;
    const struct word *const *words;
    double head = names_table ? HEAD_WORDS : 1, total = head - 1;
    size_t last = 0;

    lexicon_split(&b->lexicon, name);
    words = b->lexicon.items;
    for (size_t i = 0; i < b->lexicon.count; i++) {
        total += !words[i]->is_stop;
        last = words[i]->is_stop ? last : i;
    }
    for (size_t i = 0; i < b->lexicon.count; i++) {
        const struct word *word = words[i];

        if (word->is_stop)
            continue;

        double share = (i == last ? head : 1) / total;
        add_name_word(b, word, weight * sqrt(share), names_table ? share : 0);
        if (previous) {
            b->pair.len = 0;
            index_write_pair(&b->pair, previous, word);
            touch_term(b, buf_str(&b->pair))->in_names += weight;
        }
        previous = word;
    }
}

static void add_names(struct builder *b, struct str name, struct catalog_texts synonyms,
                      double weight, bool names_table)
{
    add_name(b, name, weight, names_table);
    for (size_t i = 0; i < synonyms.count; i++)
        add_name(b, synonyms.items[i], weight, names_table);
}

static void add_column(struct builder *b, const struct catalog_column *column, double damping)
{
    add_names(b, column->name, column->synonyms, IN_COLUMN_NAME * damping, false);
    add_prose(b, column->description, IN_COLUMN_PROSE * damping);
    for (size_t i = 0; i < column->list_count; i++) {
        const struct catalog_values *list = &column->lists[i];

        for (size_t j = 0; j < list->values.count; j++) {
            add_prose(b, list->values.items[j], IN_VALUE * damping);
            if (list->meanings)
                add_prose(b, list->meanings[j], IN_COLUMN_PROSE * damping);
        }
    }
}

static void add_table(struct builder *b, uint32_t number)
{
    const struct catalog_table *table = &b->catalog->tables[number];
    double damping =
        pow(fmax((double)table->column_count, NARROWEST) / USUAL_WIDTH, -WIDTH_DAMPING);

    add_names(b, table->name, table->synonyms, IN_TABLE_NAME, true);
    if (!revision_is_usual_schema(table->schema))
        add_name(b, table->schema, IN_SCHEMA_NAME, false);
    add_prose(b, table->description, IN_TABLE_PROSE);
    for (const struct mention *mention = b->mentions[number]; mention; mention = mention->next)
        add_prose(b, mention->text, IN_TABLE_PROSE);
    for (size_t i = 0; i < table->rules.count; i++)
        add_prose(b, table->rules.items[i], IN_COLUMN_PROSE);
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->columns[i].out_of_reach)
            add_column(b, &table->columns[i], damping);
    }
    for (; b->touched; b->touched = b->touched->next_touched) {
        struct draft *draft = b->touched;
        double weight = draft->in_names + sqrt(draft->in_prose);
        struct occurrence occurrence = {
            draft,
            { number, (float)(weight / (weight + 1)), (float)draft->name_share },
        };

        buf_add(&b->occurrences, (struct str){ (const char *)&occurrence, sizeof(occurrence) });
        draft->term.count++;
        draft->in_names = draft->in_prose = draft->name_share = 0;
    }
}

/* Gives the text to each table that is named in the definition, as `table` or `schema.table`. */
static void add_mentions(struct builder *b, struct str text, struct str definition)
{
    struct str previous = { 0 };

    for (size_t start = 0, end = 0; start < definition.len; start = ++end) {
        while (end < definition.len && words_is_name_byte(definition.ptr[end]))
            end++;

        struct str name = str_slice(definition, start, end);
        if (!name.len)
            continue;

        const struct spelling *spelling = revision_spellings(b->catalog, previous, name);
        if (!spelling)
            spelling = revision_spellings(b->catalog, STR(""), name);
        previous = name;
        if (!spelling)
            continue;

        const struct mention **first = &b->mentions[spelling->table];
        if (!*first || (*first)->text.ptr != text.ptr) {
            struct mention *mention = ARENA_NEW(&b->arena, struct mention, 1);

            *mention = (struct mention){ utf8_prefix(text, MAX_MENTION_BYTES), *first };
            *first = mention;
        }
    }
}

static void gather_mentions(struct builder *b)
{
    const struct catalog *catalog = b->catalog;

    b->mentions = ARENA_NEW(&b->arena, const struct mention *, catalog->table_count);
    for (size_t i = 0; i < catalog->term_count; i++)
        add_mentions(b, catalog->terms[i].name, catalog->terms[i].definition);
    for (size_t i = 0; i < catalog->query_count; i++) {
        if (!catalog->queries[i].built_in)
            add_mentions(b, catalog->queries[i].question, catalog->queries[i].sql);
    }
}

static void keep_term(struct builder *b, struct draft *draft)
{
    struct arena *arena = &b->catalog->arena;
    struct search_index *index = b->index;
    struct term *term = ARENA_NEW(arena, struct term, 1);

    *term = draft->term;
    term->postings = draft->term.postings = ARENA_NEW(arena, struct posting, term->count);
    draft->term.count = 0;
    *map_at(arena, &index->terms, term->stem) = term;
    if (term->spelling.len)
        *ARENA_PUSH(arena, index->spelt, index->spelt_count) = term;
}

static void keep_postings(struct builder *b)
{
    struct search_index *index = b->index;
    const struct occurrence *occurrences = (const struct occurrence *)b->occurrences.ptr;
    double total = 0;

    for (size_t i = 0; i < b->occurrences.len / sizeof(*occurrences); i++) {
        struct draft *draft = occurrences[i].draft;
        uint32_t area = index->tables[occurrences[i].posting.table].area;

        if (!draft->term.postings)
            keep_term(b, draft);
        if (!draft->term.count || draft->last_area != area) {
            index->areas[area].breadth++;
            total++;
        }
        draft->last_area = area;
        draft->term.postings[draft->term.count++] = occurrences[i].posting;
    }
    for (size_t i = 0; i < index->area_count; i++)
        index->areas[i].breadth *= (float)((double)index->area_count / fmax(total, 1));
}

void index_prepare(struct catalog *catalog)
{
    struct builder b = { .catalog = catalog };

    catalog->index = b.index = ARENA_NEW(&catalog->arena, struct search_index, 1);
    index_link_tables(catalog, b.index);
    gather_mentions(&b);
    for (uint32_t i = 0; i < catalog->table_count; i++) {
        if (!catalog->tables[i].hidden)
            add_table(&b, i);
    }
    keep_postings(&b);
    buf_free(&b.occurrences);
    buf_free(&b.pair);
    lexicon_free(&b.lexicon);
    arena_free(&b.arena);
}
