#include "agent/checks/figures/claim.h"

#define HEDGES (CUE_ABOUT | CUE_NEARLY | CUE_OVER | CUE_UNDER)

static int direction_of(uint64_t cues)
{
    return !!(cues & CUE_UP) - !!(cues & CUE_DOWN);
}

/* The place of the nearest item before the figure that is no part of its hedge. */
static int lead_of(const struct fig_claim *claim)
{
    int place = -1;

    while (claim->numeral->hedge != FIG_EXACT && place > -4) {
        const struct fig_item *item = fig_beside(claim, place);

        if (fig_item_is(item, " than least ") || fig_beside(claim, place - 1)->cues & CUE_ABOUT)
            place -= 2;
        else if (item->cues & HEDGES || item->token.mark == '~' || fig_item_is(item, " just well "))
            place--;
        else
            break;
    }
    return place;
}

/* The first cell of a table's row that is more than a rank. */
static struct fig_sentence row_title(const struct fig_sentence *row)
{
    struct fig_sentence first = fig_cell_of(row, 0);

    return first.count && !(first.count == 1 && fig_is_digit(first.items->token.text.ptr[0]))
               ? first
               : fig_cell_of(row, 1);
}

static void read_window(struct fig_claim *claim)
{
    const struct fig_sentence *sentence = claim->sentence;
    const struct fig_item *items = sentence->items;
    unsigned clause = claim->item->clause;

    for (claim->from = claim->at; claim->from > 0; claim->from--)
        if (items[claim->from - 1].clause != clause || fig_is_amount(&items[claim->from - 1]))
            break;
    for (claim->to = claim->at + 1; claim->to < sentence->count; claim->to++)
        if (items[claim->to].clause != clause ||
            (fig_is_amount(&items[claim->to]) && !items[claim->to].echo))
            break;
    for (size_t i = claim->from; i < claim->to; i++)
        claim->cues |= items[i].cues;
    claim->cues |= claim->heading.cues;
    if (clause == 1 && fig_item_is(items, " on "))
        claim->cues |= fig_item_at(sentence, 1)->cues & CUE_AVERAGE;
    if (sentence->header)
        claim->cues |= row_title(sentence).cues;

    claim->wider_cues = claim->cues | fig_item_at(sentence, claim->to)->cues;
    for (size_t i = 0; i < claim->from && !sentence->header; i++)
        claim->wider_cues |= items[i].cues;
    if (sentence->listed && sentence->parent)
        claim->wider_cues |= sentence->parent->cues;
}

/* "The gap is", "the difference between Lyon and Porto is". */
static bool follows_gap(const struct fig_claim *claim)
{
    for (size_t at = claim->at; at-- > 0 && !fig_is_amount(&claim->sentence->items[at]);)
        if (fig_item_is(&claim->sentence->items[at], " gap difference "))
            return claim->at - at < 4 || fig_item_is(&claim->sentence->items[at + 1], " between ");
    return false;
}

static void read_comparison(struct fig_claim *claim)
{
    int lead = lead_of(claim);
    const struct fig_item *before = fig_beside(claim, lead), *earlier = fig_beside(claim, lead - 1);
    uint64_t after = fig_beside(claim, 1)->cues;
    bool by = fig_item_is(before, " by of ");

    if (!after && fig_beside(claim, 1)->token.key)
        after = fig_beside(claim, 2)->cues;

    int tight =
        direction_of(after) ? direction_of(after) : direction_of(by ? earlier->cues : before->cues);
    claim->direction = claim->numeral->sign ? claim->numeral->sign : tight;
    claim->is_change = claim->direction != 0;
    claim->is_unknown = !claim->sentence->header && claim->sentence->foreign;
    claim->compares = claim->is_change || claim->wider_cues & (CUE_ANY_CHANGE | CUE_VERSUS) ||
                      fig_item_is(before, " by ") || claim->numeral->unit == FIG_POINTS ||
                      claim->numeral->unit == FIG_TIMES || after & CUE_OVER || claim->is_unknown;
    /* "Rose from 860 to 1,204" gives levels. */
    if (fig_item_is(before, " from to at ") && !claim->is_change &&
        !fig_is_percent(claim->numeral) && claim->numeral->unit != FIG_TIMES &&
        !(earlier->cues & CUE_CHANGE) && !follows_gap(claim))
        claim->compares = false;
    claim->is_reference =
        before->cues & CUE_VERSUS || earlier->cues & CUE_VERSUS ||
        (claim->sentence->items[claim->from].cues & CUE_VERSUS && claim->cues & CUE_AVERAGE) ||
        (fig_item_is(before, " from ") && claim->sentence->cues & (CUE_ANY_CHANGE | CUE_RANGE));
    claim->is_whole =
        fig_item_is(before, " all across among these those ") ||
        (before->cues & CUE_ARTICLE && fig_item_is(earlier, " of across among ")) ||
        /* "860 of 2,479", but not "an average of 826" or "sales of 860". */
        (fig_item_is(before, " of ") &&
         (!earlier->token.key || earlier->numeral || earlier->cues & (CUE_TOTAL | CUE_EVERY) ||
          fig_item_is(earlier, " out ") || fig_meaning_of(&earlier->token).number ||
          fig_beside(claim, lead - 2)->numeral));
}

/* "In total, sales were", "Overall,", "Across all 3 cities,". */
static bool opens_with_total(const struct fig_claim *claim)
{
    const struct fig_sentence *sentence = claim->sentence;
    size_t at = fig_item_is(sentence->items, " in ");

    if (claim->item->clause > 1 || sentence->header)
        return false;
    return fig_item_at(sentence, at)->cues & CUE_WHOLE ||
           (fig_item_at(sentence, at)->cues & CUE_TOTAL && !sentence->listed);
}

static bool follows_names(const struct fig_sentence *sentence, size_t at)
{
    return fig_item_at(sentence, at - 1)->namings && fig_item_at(sentence, at - 2)->cues & CUE_AND;
}

/* "Each city sold 860", "Lyon and Porto both took 860", but not "each beat Graz's 415". */
static const struct fig_item *find_each(const struct fig_claim *claim)
{
    const struct fig_item *items = claim->sentence->items;
    bool is_one_of_several = fig_beside(claim, 2)->numeral || fig_beside(claim, -2)->numeral;

    if (fig_is_bound(claim->item) || claim->compares || claim->is_reference || claim->is_whole ||
        is_one_of_several ||
        claim->wider_cues & (CUE_EXTREME | CUE_RANGE | CUE_ANOTHER | CUE_REST | CUE_LIMIT))
        return NULL;
    for (size_t at = claim->at; at-- > claim->from && !items[at].namings;)
        if (fig_item_is(&items[at], " each every both ") ||
            (fig_item_is(&items[at], " all ") && follows_names(claim->sentence, at)))
            return at + 1 < claim->at ? &items[at] : NULL;
    return NULL;
}

static void read_role(struct fig_claim *claim)
{
    int lead = lead_of(claim);
    const struct fig_item *before = fig_beside(claim, lead), *next = fig_beside(claim, 1);
    uint64_t subject = before->cues;

    claim->is_counting =
        next->token.key && !next->numeral &&
        (!(next->cues & (CUE_PLACE | CUE_AND | CUE_BUT | CUE_UP | CUE_DOWN | CUE_VERSUS)) ||
         fig_item_is(next, " of "));
    claim->is_linked = before->cues & CUE_LINK || before->token.mark == ':';
    if (claim->is_linked)
        subject |= fig_beside(claim, lead - 1)->cues;
    claim->is_gap =
        (claim->is_linked && follows_gap(claim)) ||
        (fig_item_is(before, " by ") && claim->cues & CUE_ANY_CHANGE) ||
        (next->cues & (CUE_UP | CUE_DOWN) && fig_item_is(fig_beside(claim, 2), " than "));
    claim->is_total =
        (subject | next->cues) & CUE_TOTAL || claim->cues & CUE_WHOLE || opens_with_total(claim);
    if (claim->sentence->header) {
        struct fig_sentence title = row_title(claim->sentence);

        if (title.count == 1 && title.cues & CUE_TOTAL)
            claim->is_total = claim->is_whole = true;
    }
    claim->is_mean = (claim->is_total ? claim->cues : claim->wider_cues) & (CUE_AVERAGE | CUE_PER);
    claim->each = find_each(claim);
    claim->is_multiple = claim->numeral->unit == FIG_TIMES ||
                         fig_item_is(next, " times mal fois veces ") ||
                         fig_item_is(fig_beside(claim, 2), " fold ");
    claim->is_fraction = !claim->is_change && !claim->is_total && !(claim->cues & CUE_TOTAL) &&
                         fig_item_is(next, " of as ");
}

static void add_noun(struct fig_claim *claim, const struct fig_item *item)
{
    if (item->token.key && !item->numeral && claim->noun_count < FIG_MAX_NOUNS)
        claim->nouns[claim->noun_count++] = item->token.key;
}

static void add_nouns(struct fig_claim *claim, struct fig_sentence words)
{
    for (size_t i = 0; i < words.count; i++)
        if (!words.items[i].namings)
            add_noun(claim, &words.items[i]);
}

/* "1,204 orders", "€98K in sales", "a margin of 31%", or its table's headings. */
static void read_nouns(struct fig_claim *claim)
{
    int place = 1;

    if (claim->sentence->header && !((claim->cues | claim->heading.cues) & CUE_PER)) {
        add_nouns(claim, claim->heading);
        add_nouns(claim, row_title(claim->sentence));
    }
    if (claim->cues & CUE_PER)
        return;

    bool tied = fig_item_is(fig_beside(claim, 1), " in of ");
    while (place < 4 && (fig_beside(claim, place)->cues &
                             (CUE_UP | CUE_DOWN | CUE_TOTAL | CUE_WHOLE | CUE_ARTICLE) ||
                         fig_item_is(fig_beside(claim, place), " in of ")))
        place++;
    if (tied || claim->numeral->unit == FIG_PLAIN || claim->numeral->unit == FIG_TIMES)
        add_noun(claim, fig_beside(claim, place));

    /* With a word straight after it, the figure counts that: "revenue from 860 sales". */
    const struct fig_item *next = fig_beside(claim, 1);
    if (claim->numeral->unit == FIG_PLAIN && next->token.key && !next->cues && !next->namings)
        return;
    for (place = lead_of(claim); place > -6; place--) {
        const struct fig_item *item = fig_beside(claim, place);

        if (!(item->cues & CUE_LINK) && item->token.mark != ':')
            break;
    }
    if (claim->at + (size_t)place >= claim->from)
        add_noun(claim, fig_beside(claim, place));
}

void fig_claim_read(const struct fig_sentence *sentence, size_t at, struct fig_claim *claim)
{
    const struct fig_item *item = &sentence->items[at];

    *claim = (struct fig_claim){ sentence, at, item, item->numeral,
                                 fig_cell_of(sentence->header, item->cell) };
    read_window(claim);
    read_comparison(claim);
    read_role(claim);
    read_nouns(claim);
}

bool fig_column_is_rate(const struct fig_column *column)
{
    return column->cues & (CUE_PERCENT | CUE_RATE);
}

bool fig_column_is_count(const struct fig_column *column)
{
    return column->cues & CUE_COUNT && !(column->cues & (CUE_MONEY | CUE_PRICE | CUE_PER));
}

/* "120 orders" says nothing of avg_order_value, nor "revenue of $5" of revenue_share. */
static bool singles_out(const struct fig_claim *claim, const struct fig_column *column)
{
    bool derived = fig_column_is_rate(column) || column->cues & (CUE_AVERAGE | CUE_PER);
    bool money = claim->numeral->unit == FIG_MONEY;

    if (column->key || (money && column->cues & CUE_COUNT) ||
        (column->cues & CUE_PERCENT && !fig_is_percent(claim->numeral)))
        return false;
    for (size_t i = 0; i < claim->noun_count; i++)
        if (fig_column_has_word(column, claim->nouns[i]) && (!derived || column->word_count == 1))
            return true;
    return false;
}

bool fig_claim_columns(const struct fig_claim *claim, const struct fig_sheet *sheet, bool *allowed)
{
    struct fig_sentence window = { claim->sentence->items + claim->from, claim->to - claim->from };
    bool narrowed = false;
    uint64_t named = 0;

    for (size_t i = 0; i < sheet->column_count; i++) {
        allowed[i] = sheet->columns[i].values && singles_out(claim, &sheet->columns[i]);
        narrowed = narrowed || allowed[i];
        named |= allowed[i] ? sheet->columns[i].cues : 0;
    }
    for (size_t i = 0; i < sheet->column_count; i++) {
        const struct fig_column *column = &sheet->columns[i];
        /* "52% of sales" may be a cell of share, and "refunds of $5" one of amount. */
        bool fits = fig_is_percent(claim->numeral)
                        ? !(named & (CUE_PERCENT | CUE_RATE)) &&
                              (fig_column_is_rate(column) || column->magnitude <= 1)
                        : claim->numeral->unit == FIG_MONEY && column->cues & ~named & CUE_MONEY;

        if (column->values && !allowed[i] &&
            !(claim->numeral->unit == FIG_MONEY && fig_column_is_count(column)))
            allowed[i] =
                !narrowed || fits || column->word_count == 0 || fig_words_name(&window, column) ||
                fig_words_name(&claim->heading, column) ||
                (column->cues & claim->cues & (CUE_AVERAGE | CUE_ANY_CHANGE)) ||
                (claim->is_change && column->cues & CUE_ANY_CHANGE) ||
                ((claim->is_reference || claim->cues & CUE_ANOTHER) && column->cues & CUE_ANOTHER);
    }
    return narrowed;
}
