#include "catalog/search/clues.h"

#include <ctype.h>
#include <math.h>

/* How far a name that is not the question's own word is trusted. */
#define AS_PART 0.7
#define AS_SHORTENED 0.5
#define AS_CONTRACTED 0.5
#define AS_INITIALS 0.5
#define PAIR_WEIGHT 0.5
#define REQUEST_WEIGHT 0.3
#define MAX_WORDS 256
#define MOST_INITIALS 5

/* Words that say what to do with the data more often than which data. */
static const char request_words[] =
    " list find return display provide identify determine calculate compute retrieve get output"
    " include includes exclude excluding consider considering using use based corresponding"
    " respective respectively number numbers count counts total sum average mean maximum minimum"
    " max min highest lowest largest smallest greatest least top first last distinct different"
    " unique sort sorted ordered ascending descending alphabetical group grouped grouping"
    " percentage percent ratio difference one two three four five ten less greater same result"
    " results data dataset table row rows column columns value values information details ";

struct finder {
    struct arena *arena;
    const struct search_index *index;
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

/* Names run words together (laptimes), cut them short (dept) and drop their vowels (qty). */
static double trust_in(struct str name, uint32_t name_letters, const struct word *word,
                       uint32_t word_letters, uint32_t stem_letters)
{
    if (name.len >= word->stem.len + 2 && !(stem_letters & ~name_letters) && word->stem.len >= 3) {
        struct str singular = str_slice(name, 0, name.len - str_ends(name, STR("s")));

        if (str_starts(name, word->stem) || str_ends(name, word->text) ||
            str_ends(singular, word->stem))
            return word->stem.len > 3 ? AS_PART : AS_PART * 0.5;
        if (word->stem.len > 4 && str_contains(name, word->stem))
            return AS_PART;
    }
    if (name.len < 3 || name.len >= word->text.len || (name_letters & ~word_letters))
        return 0;
    if (str_starts(word->text, name))
        return AS_SHORTENED;
    if (name.len > 3 && word->text.len > name.len + 2 && str_ends(word->text, name))
        return 0.4;
    return is_contraction(name, word->text) ? AS_CONTRACTED : 0;
}

static void add_word(struct finder *f, const struct word *word)
{
    const struct search_index *index = f->index;
    uint32_t word_letters = index_letters(word->text), stem_letters = index_letters(word->stem);
    bool is_number = isdigit((unsigned char)word->text.ptr[0]);
    bool is_request = str_in_list(request_words, word->text);
    const struct term *own = map_get(&index->terms, word->stem);

    if (!is_new(f, word->stem))
        return;
    gather(f, own, 1);
    /* Scripts without spaces are matched by their characters and pairs alone. */
    for (size_t i = 0; !is_request && !(word_letters & 1) && i < index->spelt_count; i++) {
        const struct term *term = index->spelt[i];
        double trust = trust_in(term->spelling, term->letters, word, word_letters, stem_letters);

        if (trust > 0 && term != own)
            gather(f, term, trust);
    }
    end_clue(f, is_request || is_number ? REQUEST_WEIGHT : 1);
}

static void add_pair(struct finder *f, struct lexicon *lexicon, const struct word *first,
                     const struct word *second)
{
    f->text.len = 0;
    index_write_pair(&f->text, first, second);
    if (!is_new(f, buf_str(&f->text)))
        return;
    gather(f, map_get(&f->index->terms, buf_str(&f->text)), 1);

    f->text.len = 0;
    buf_add(&f->text, first->text);
    buf_add(&f->text, second->text);
    gather(f, map_get(&f->index->terms, lexicon_get(lexicon, buf_str(&f->text))->stem), 1);
    end_clue(f, PAIR_WEIGHT);
}

/* "American Community Survey" may be acs in a name. */
static void add_initials(struct finder *f, const struct word *const *run, size_t count)
{
    f->text.len = 0;
    for (size_t i = 0; i < min_size(count, MOST_INITIALS) && !run[i]->is_stop; i++) {
        buf_putc(&f->text, run[i]->text.ptr[0]);

        const struct term *term = map_get(&f->index->terms, buf_str(&f->text));
        if (i >= 2 && term && term->spelling.len && is_new(f, term->stem)) {
            gather(f, term, AS_INITIALS);
            end_clue(f, 1);
        }
    }
}

struct clues clues_find(struct arena *arena, const struct catalog *catalog, struct str question)
{
    struct finder f = {
        .arena = arena,
        .index = catalog->index,
        .postings = ARENA_NEW(arena, struct posting, catalog->table_count),
        .places = ARENA_NEW(arena, uint32_t, catalog->table_count),
    };
    struct lexicon lexicon = { 0 };
    const struct word *previous = NULL;

    lexicon_split(&lexicon, question);

    size_t count = min_size(lexicon.count, MAX_WORDS);
    for (size_t i = 0; i < count; i++) {
        const struct word *word = lexicon.items[i];

        if (word->is_stop)
            continue;
        add_word(&f, word);
        if (previous)
            add_pair(&f, &lexicon, previous, word);
        previous = word;
    }
    for (size_t i = 0; i < count; i++)
        add_initials(&f, lexicon.items + i, count - i);
    buf_free(&f.text);
    lexicon_free(&lexicon);
    return f.clues;
}
