#include "catalog/search/lexicon.h"

#include <libstemmer.h>
#include <utf8proc.h>

#include "catalog/unicode.h"

/* Longer runs are hashes and the like. */
#define LONGEST_WORD 64
#define FIRST_ACCENTED 0xC0
#define FIRST_GREEK 0x370
#define FIRST_CYRILLIC 0x400
#define LAST_CYRILLIC 0x52F

static const char stop_words[] =
    " a about above across after all along also am among an and any are as at be been before being"
    " below between both but by can could did do does during each either every for from give had"
    " has have having he her here his how i if in including into is it its many me more most much"
    " my no nor not of on only or other our over per please s she should show so some such t tell"
    " than that the their them then there these they this those through to under up was we were"
    " what when where whether which while who whom whose why will with within without would you"
    " your ";

static struct str stem_of(struct lexicon *lexicon, struct str text)
{
    static const char *const languages[] = { "english", "russian" };
    struct str rest = text;
    int32_t first = unicode_next(&rest);
    size_t language = first >= FIRST_CYRILLIC && first <= LAST_CYRILLIC;
    struct sb_stemmer **stemmer = &lexicon->stemmers[language];

    if (!*stemmer)
        *stemmer = sb_stemmer_new(languages[language], NULL);

    const sb_symbol *stem =
        *stemmer ? sb_stemmer_stem(*stemmer, (const sb_symbol *)text.ptr, (int)text.len) : NULL;
    if (!stem)
        abort();
    return arena_copy(&lexicon->arena,
                      (struct str){ (const char *)stem, (size_t)sb_stemmer_length(*stemmer) });
}

const struct word *lexicon_get(struct lexicon *lexicon, struct str text)
{
    struct word *word = map_get(&lexicon->known, text);

    if (!word) {
        word = ARENA_NEW(&lexicon->arena, struct word, 1);
        word->text = arena_copy(&lexicon->arena, text);
        word->stem = stem_of(lexicon, text);
        word->is_stop = str_in_list(stop_words, text);
        *map_at(&lexicon->arena, &lexicon->known, word->text) = word;
    }
    return word;
}

/* Folds the characters gathered in lexicon.raw and adds them as a word. */
static void end_word(struct lexicon *lexicon)
{
    lexicon->folded.len = 0;
    if (lexicon->raw.len <= LONGEST_WORD)
        unicode_fold(&lexicon->folded, buf_str(&lexicon->raw));
    lexicon->raw.len = 0;
    if (!lexicon->folded.len)
        return;
    if (lexicon->count == lexicon->capacity) {
        lexicon->capacity = max_size(lexicon->capacity * 2, 64);
        lexicon->items = mem_realloc(lexicon->items, lexicon->capacity * sizeof(*lexicon->items));
    }
    lexicon->items[lexicon->count++] = lexicon_get(lexicon, buf_str(&lexicon->folded));
}

/* People often type Latin letters without their accents. 0 for an accent that stands alone. */
static int32_t without_accent(int32_t c)
{
    int32_t parts[4];

    if (c < FIRST_ACCENTED || c >= FIRST_GREEK)
        return c;
    if (utf8proc_category(c) == UTF8PROC_CATEGORY_MN)
        return 0;
    return utf8proc_decompose_char(c, parts, ARRAY_LEN(parts), UTF8PROC_DECOMPOSE, NULL) > 0
               ? parts[0]
               : c;
}

static bool has_case(int32_t c, utf8proc_category_t category)
{
    return utf8proc_category(c) == category;
}

/* As in unitPrice and HTTPStatus, but not in the plural IDs. */
static bool starts_hump(int32_t before, int32_t c, struct str rest)
{
    if (!has_case(c, UTF8PROC_CATEGORY_LU))
        return false;

    int32_t after = unicode_next(&rest);
    bool plural = after == 's' && !has_case(unicode_next(&rest), UTF8PROC_CATEGORY_LL);
    return has_case(before, UTF8PROC_CATEGORY_LL) ||
           (has_case(after, UTF8PROC_CATEGORY_LL) && !plural);
}

/* With no spaces to go by, every character and every pair of neighbours is a word. */
static void add_unspaced(struct lexicon *lexicon, int32_t before, int32_t c)
{
    if (unicode_is_unspaced(before)) {
        unicode_add(&lexicon->raw, before);
        unicode_add(&lexicon->raw, c);
        end_word(lexicon);
    }
    unicode_add(&lexicon->raw, c);
    end_word(lexicon);
}

void lexicon_split(struct lexicon *lexicon, struct str text)
{
    int32_t before = ' ';

    lexicon->count = 0;
    for (int32_t c; (c = unicode_next(&text)); before = c) {
        bool is_letter = unicode_is_letter(c);

        if (!is_letter && !unicode_is_digit(c)) {
            end_word(lexicon);
        } else if (unicode_is_unspaced(c)) {
            end_word(lexicon);
            add_unspaced(lexicon, before, c);
        } else {
            int32_t plain = without_accent(c);

            if (is_letter != unicode_is_letter(before) || starts_hump(before, c, text))
                end_word(lexicon);
            if (plain)
                unicode_add(&lexicon->raw, plain);
        }
    }
    end_word(lexicon);
}

void lexicon_free(struct lexicon *lexicon)
{
    for (size_t i = 0; i < ARRAY_LEN(lexicon->stemmers); i++)
        sb_stemmer_delete(lexicon->stemmers[i]);
    buf_free(&lexicon->raw);
    buf_free(&lexicon->folded);
    free(lexicon->items);
    arena_free(&lexicon->arena);
}
