#include "agent/checks/figures/cues.h"

#include <threads.h>

static const struct {
    uint64_t cue;
    const char *words;
} lists[] = {
    { CUE_ABOUT, "about around roughly approximately approx circa ca some near close etwa rund "
                 "ungefähr environ cerca unos aproximadamente" },
    { CUE_NEARLY, "nearly almost approaching shy fast knapp presque casi quase" },
    { CUE_OVER, "over above exceed exceeds exceeded exceeding topped tops topping passed passing "
                "surpassed surpassing crossed cleared beyond über" },
    { CUE_UNDER, "under below within unter" },
    { CUE_UP, "up more higher greater larger bigger longer above ahead rose rise rises rising "
              "risen grew grow grows growing grown increase increased increases increasing gain "
              "gained jump jumped climbed climbing surged rebounded outsold beat beats extra "
              "mehr höher más" },
    { CUE_DOWN, "down less fewer lower smaller shorter cheaper below behind fell fall falls "
                "falling fallen drop dropped drops dropping decline declined declining decrease "
                "decreased dip dipped slipped shrank trails trailed trailing weniger moins menos" },
    { CUE_CHANGE,
      "change changed growth gap difference diff delta spread apart lead swing mom yoy "
      "qoq wow separates separated separate δ variance within "
      "add adds added adding exceed exceeds exceeded leads led outperforms outperformed "
      "lag lags lagged" },
    { CUE_VERSUS, "than vs versus against compared" },
    { CUE_PLACE, "in for from at on by via through during of to im en em" },
    { CUE_LINK, "is was are were of at to reached reaching hit totalled totaled totalling "
                "totaling came stands stood sits been has have" },
    { CUE_ARTICLE, "the a an its their our your" },
    { CUE_AND, "and or plus und et" },
    { CUE_BUT, "while whereas but although though whilst followed then" },
    { CUE_TOTAL,
      "total totals totalled totaled totalling totaling sum sums summed summing subtotal" },
    { CUE_WHOLE, "overall altogether combined together across all grand collectively jointly "
                 "whole entire insgesamt" },
    { CUE_AVERAGE, "average averages averaged averaging avg mean typical typically" },
    { CUE_MEDIAN, "median" },
    { CUE_SHARE, "share shares account accounts accounted accounting represents representing "
                 "contributes contributed proportion" },
    { CUE_PER, "per each apiece" },
    { CUE_HIGH, "highest largest biggest greatest maximum max peak peaks peaked peaking longest "
                "strongest busiest high" },
    { CUE_LOW, "lowest smallest fewest minimum min cheapest shortest weakest quietest low trough" },
    { CUE_EXTREME, "best worst top bottom fastest slowest" },
    { CUE_ANOTHER, "next second third fourth fifth runner previous prior preceding earlier before "
                   "later following last latest ago another closest nearest one else elsewhere" },
    { CUE_REST, "other others rest remaining remainder excluding except without besides outside "
                "else non" },
    { CUE_PRONOUN, "it its they their he she his her that this these those both" },
    { CUE_EVERY, "all every each none no only both never always most stayed stays remained "
                 "remains consistently any other others rest remaining few many several usually "
                 "typically mostly generally first hovered neither nobody nothing" },
    { CUE_FIRST, "top first leading" },
    { CUE_LAST, "last bottom past latest final recent trailing" },
    { CUE_TIME, "minute minutes hour hours day days week weeks month months quarter quarters year "
                "years tage tagen monate monaten jours mois días meses" },
    { CUE_NUMBERED, "id no nr order invoice customer user account product item sku store ticket "
                    "version step page row line table figure option phase tier level week day "
                    "room zip code rank query result section note" },
    { CUE_CAPPED, "first truncated capped cap limit limited cut showing shown shows displayed "
                  "returned stops stopped" },
    { CUE_OFFER, "could would want try shall can" },
    { CUE_MONEY,
      "amount revenue sales price cost costs spend spent profit value gmv mrr arr usd eur "
      "cents balance" },
    { CUE_YEAR, "year yoy" },
    { CUE_START, "leader start beginning period since" },
    { CUE_WORTH, "worth valued" },
    { CUE_SEVERAL, "they their them these those both" },
    { CUE_PRICE, "price prices priced priciest cheapest expensive sells basket baskets ticket" },
    { CUE_IN_ORDER, "respectively" },
    { CUE_RUNNING, "cumulative running ytd" },
    { CUE_SINCE, "since until till before after excluding except without besides outside unlike" },
    { CUE_SHORTENED, "vs approx ca no nr avg incl excl est e g i mr mrs ms dr st" },
    { CUE_COUNT, "count cnt num number n qty" },
    { CUE_PERCENT, "pct percent percentage perc" },
    { CUE_RATE, "rate ratio share margin growth change fraction proportion conversion discount "
                "mom yoy ctr roi churn retention" },
    { CUE_KEY, "id no key code zip year yr month quarter week hour dow weekday rank" },
    { CUE_RANGE, "range ranges ranged ranging between varies varied vary spans" },
    { CUE_LIMIT, "threshold cutoff minimum maximum limit target goal between least" },
    { CUE_HAD, "had has have took with placed sold made shipped received logged recorded were are "
               "reached at" },
    { CUE_COMMON, "as be not so if we you us which who what when where there here also just new "
                  "into out very well such same only still" },
};

static const char *const months[] = {
    "january jan januar janvier enero janeiro gennaio",
    "february feb februar février febrero fevereiro febbraio",
    "march mar märz mars marzo março",
    "april apr avril abril aprile",
    "may mai mayo maio maggio",
    "june jun juni juin junio junho giugno",
    "july jul juli juillet julio julho luglio",
    "august aug août agosto",
    "september sep sept septembre septiembre setembro settembre",
    "october oct oktober octobre octubre outubro ottobre",
    "november nov novembre noviembre novembro",
    "december dec dezember décembre diciembre dezembro dicembre",
};

static const char numbers[] = "one two three four five six seven eight nine ten eleven twelve";

/* Several times the number of words, so that probes are short. */
#define SLOTS 2048

static struct slot {
    uint64_t word;
    struct fig_meaning meaning;
} slots[SLOTS];

static struct slot *slot_of(uint64_t word)
{
    size_t at = (word >> 20) % SLOTS;

    while (slots[at].word && slots[at].word != word)
        at = (at + 1) % SLOTS;
    return &slots[at];
}

static struct fig_meaning *enter_next(struct str *words)
{
    struct fig_token token;

    if (!fig_token_next(words, &token))
        return NULL;

    struct slot *slot = slot_of(token.word);
    slot->word = token.word;
    return &slot->meaning;
}

static void fill_slots(void)
{
    struct fig_meaning *meaning;
    struct str words;

    for (size_t i = 0; i < ARRAY_LEN(lists); i++)
        for (words = str_of(lists[i].words); (meaning = enter_next(&words));)
            meaning->cues |= lists[i].cue;
    for (size_t i = 0; i < ARRAY_LEN(months); i++)
        for (words = str_of(months[i]); (meaning = enter_next(&words));)
            meaning->month = (unsigned char)(i + 1);
    words = str_of(numbers);
    for (unsigned char number = 1; (meaning = enter_next(&words)); number++)
        meaning->number = number;
}

struct fig_meaning fig_meaning_of(const struct fig_token *token)
{
    static once_flag filled = ONCE_FLAG_INIT;

    call_once(&filled, fill_slots);
    return slot_of(token->word)->meaning;
}
