#include "catalog/search/english.h"

static const char request_words[] =
    " list find return display provide identify determine calculate compute retrieve get output"
    " include includes exclude excluding consider considering using use based corresponding"
    " respective respectively number numbers count counts total sum average mean maximum minimum"
    " max min highest lowest largest smallest greatest least top first last distinct different"
    " unique sort sorted ordered ascending descending alphabetical group grouped grouping"
    " percentage percent ratio difference one two three four five ten less greater same result"
    " results data dataset table row rows column columns value values information details ";

static const char *const synonyms[] = {
    "customer client buyer shopper",
    "employee staff worker personnel",
    "person people individual",
    "user member subscriber",
    "supplier vendor seller",
    "company firm business organization organisation",
    "product item goods merchandise",
    "order purchase",
    "revenue sale turnover",
    "invoice bill",
    "payment paid",
    "price cost fee",
    "salary wage pay",
    "stock inventory",
    "shipment delivery",
    "shop store outlet",
    "country nation",
    "city town",
    "location place",
    "phone telephone",
    "email mail",
    "zip postal postcode",
    "gender sex",
    "birth born birthday dob",
    "child children kid",
    "teacher instructor professor faculty",
    "student pupil",
    "course class",
    "doctor physician",
    "film movie",
    "car vehicle",
    "game match",
    "trip ride journey",
    "category type kind",
    "review rating feedback",
    "ticket issue incident",
};

bool english_is_request(const struct word *word)
{
    return str_in_list(request_words, word->text);
}

struct str english_synonyms(struct lexicon *lexicon, const struct word *word)
{
    /* Stemming is slow, and changes no more than the last letter of what it keeps. */
    struct str start = str_slice(word->stem, 0, word->stem.len - 1);

    for (size_t i = 0; i < ARRAY_LEN(synonyms); i++) {
        struct str rest = str_of(synonyms[i]), other;

        while (str_next(&rest, ' ', &other)) {
            if (str_starts(other, start) && str_eq(lexicon_get(lexicon, other)->stem, word->stem))
                return str_of(synonyms[i]);
        }
    }
    return STR("");
}
