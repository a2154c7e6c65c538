#include "catalog/search/clues.h"

#include <ctype.h>
#include <math.h>

#include "base/utf8.h"
#include "catalog/search/english.h"

/* How far a name that is not the question's own word is trusted. */
#define AS_SYNONYM 0.85
#define AS_SHORTENED 0.8
#define AS_PART 0.7
#define AS_INITIALS 0.5
#define AS_CONTRACTED 0.25

/* What a clue weighs, against an ordinary word. */
#define RUN_TOGETHER_WEIGHT 1.5
#define PROPER_NAME_WEIGHT 0.7
#define PAIR_WEIGHT 0.3
#define REQUEST_WEIGHT 0.3
#define YEAR_WEIGHT 0.3
#define SLIGHT_WEIGHT 0.1

#define MAX_WORDS 512
#define SHORTEST_NAME 3
#define MOST_INITIALS 5

struct finder {
    struct arena *arena;
    const struct search_index *index;
    struct lexicon lexicon;
    struct clues clues;
    struct map seen;
    struct buf text;
    /* The clue being gathered, and for each table its place there plus one. */
    struct posting *postings;
    size_t count;
    uint32_t *places;
};

static void gather(struct finder *f, const struct term *term, double trust)
{
    for (size_t i = 0; term && i < term->count; i++) {
        struct posting posting = term->postings[i];
        uint32_t *place = &f->places[posting.table];

        if (!*place) {
            f->postings[f->count] = (struct posting){ posting.table };
            *place = (uint32_t)++f->count;
        }

        struct posting *best = &f->postings[*place - 1];
        best->strength = fmaxf(best->strength, posting.strength * (float)trust);
        best->name_share = fmaxf(best->name_share, posting.name_share * (float)trust);
    }
}

static void end_clue(struct finder *f, double weight)
{
    if (!f->count)
        return;

    struct clue *clue = ARENA_PUSH(f->arena, f->clues.items, f->clues.count);
    *clue = (struct clue){ weight, ARENA_NEW(f->arena, struct posting, f->count), f->count };
    for (size_t i = 0; i < f->count; i++) {
        clue->postings[i] = f->postings[i];
        f->places[f->postings[i].table] = 0;
    }
    f->count = 0;
}

static bool is_new(struct finder *f, struct str key)
{
    void **slot = map_at(f->arena, &f->seen, arena_copy(f->arena, key));
    bool fresh = !*slot;

    *slot = f;
    return fresh;
}

/* As qty is of quantity: its first letter, then some of its consonants. */
static bool is_contraction(struct str name, struct str word)
{
    size_t found = 1;

    if (name.ptr[0] != word.ptr[0] || name.len * 3 < word.len)
        return false;
    for (size_t i = 1; i < word.len && found < name.len; i++) {
        bool is_vowel = strchr("aeiou", word.ptr[i]);

        if (word.ptr[i] == name.ptr[found] && (!is_vowel || i == 1))
            found++;
    }
    return found == name.len;
}

static bool is_part(const struct word *word, struct str name)
{
    struct str singular = str_slice(name, 0, name.len - str_ends(name, STR("s")));

    return str_starts(name, word->stem) || str_ends(name, word->text) ||
           str_ends(singular, word->stem) ||
           (word->stem.len > SHORTEST_NAME + 1 && str_contains(name, word->stem));
}

/* Names run words together (laptimes), cut them short (cust) and drop their vowels (qty). */
static void gather_lookalikes(struct finder *f, const struct word *word)
{
    uint32_t letters = index_letters(word->text), stem_letters = index_letters(word->stem);

    if (letters & INDEX_OTHER_BYTE || word->stem.len < SHORTEST_NAME)
        return;
    for (size_t i = 0; i < f->index->spelt_count; i++) {
        const struct term *term = f->index->spelt[i];
        struct str name = term->spelling;

        if (!(stem_letters & ~term->letters) && name.len >= word->stem.len + 2) {
            if (is_part(word, name))
                gather(f, term, word->stem.len > SHORTEST_NAME ? AS_PART : AS_PART / 2);
        } else if (!(term->letters & ~letters) && name.len >= SHORTEST_NAME) {
            if (str_starts(word->text, name))
                gather(f, term, AS_SHORTENED);
            else if (is_contraction(name, word->text))
                gather(f, term, AS_CONTRACTED);
        }
    }
}

static const struct term *term_of(struct finder *f, struct str text)
{
    return map_get(&f->index->terms, lexicon_get(&f->lexicon, text)->stem);
}

static double weight_of(const struct word *word)
{
    if (isdigit((unsigned char)word->text.ptr[0]))
        return word->text.len >= strlen("2000") ? YEAR_WEIGHT : SLIGHT_WEIGHT;
    if (utf8_count(word->text) == 1)
        return SLIGHT_WEIGHT;
    return english_is_request(word) ? REQUEST_WEIGHT : 1;
}

static void add_word(struct finder *f, const struct word *word, double weight)
{
    if (!is_new(f, word->stem))
        return;

    struct str synonyms = english_synonyms(&f->lexicon, word), synonym;
    gather(f, map_get(&f->index->terms, word->stem), 1);
    while (str_next(&synonyms, ' ', &synonym))
        gather(f, term_of(f, synonym), AS_SYNONYM);
    if (!english_is_request(word))
        gather_lookalikes(f, word);
    end_clue(f, weight);
}

static void add_pair(struct finder *f, const struct word *first, const struct word *second)
{
    f->text.len = 0;
    index_write_pair(&f->text, first, second);
    if (!is_new(f, buf_str(&f->text)))
        return;
    gather(f, map_get(&f->index->terms, buf_str(&f->text)), 1);
    end_clue(f, PAIR_WEIGHT);

    f->text.len = 0;
    buf_add(&f->text, first->text);
    buf_add(&f->text, second->text);
    gather(f, term_of(f, buf_str(&f->text)), 1);
    end_clue(f, RUN_TOGETHER_WEIGHT);
}

/* "Net promoter score" may be nps in a name. */
static void add_initials(struct finder *f, const struct word *const *run, size_t count)
{
    f->text.len = 0;
    for (size_t i = 0; i < min_size(count, MOST_INITIALS); i++) {
        if (run[i]->is_stop || !islower((unsigned char)run[i]->text.ptr[0]))
            return;
        buf_putc(&f->text, run[i]->text.ptr[0]);

        const struct term *term =
            f->text.len >= SHORTEST_NAME ? term_of(f, buf_str(&f->text)) : NULL;
        if (term && str_eq(term->spelling, buf_str(&f->text)) && is_new(f, term->stem)) {
            gather(f, term, AS_INITIALS);
            end_clue(f, 1);
        }
    }
}

/* A capitalised word that the catalog lacks is likely a value in some column of names. */
static bool has_proper_name(struct finder *f, struct str question)
{
    struct str text;

    (void)str_next(&question, ' ', &text);
    while (str_next(&question, ' ', &text)) {
        if (text.len < 2 || !isupper((unsigned char)text.ptr[0]) ||
            !islower((unsigned char)text.ptr[1]))
            continue;
        lexicon_split(&f->lexicon, text);

        const struct word *word = f->lexicon.count ? f->lexicon.items[0] : NULL;
        if (word && !word->is_stop && !english_is_request(word) && !term_of(f, word->text))
            return true;
    }
    return false;
}

struct clues clues_find(struct arena *arena, const struct catalog *catalog, struct str question)
{
    struct finder f = {
        .arena = arena,
        .index = catalog->index,
        .postings = ARENA_NEW(arena, struct posting, catalog->table_count),
        .places = ARENA_NEW(arena, uint32_t, catalog->table_count),
    };
    const struct word *previous = NULL;

    lexicon_split(&f.lexicon, question);

    size_t count = min_size(f.lexicon.count, MAX_WORDS);
    for (size_t i = 0; i < count; i++) {
        const struct word *word = f.lexicon.items[i];

        if (word->is_stop)
            continue;
        add_word(&f, word, weight_of(word));
        if (previous)
            add_pair(&f, previous, word);
        previous = word;
    }
    for (size_t i = 0; i < count; i++)
        add_initials(&f, f.lexicon.items + i, count - i);
    if (has_proper_name(&f, question))
        add_word(&f, lexicon_get(&f.lexicon, STR("name")), PROPER_NAME_WEIGHT);
    buf_free(&f.text);
    lexicon_free(&f.lexicon);
    return f.clues;
}
