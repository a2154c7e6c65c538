/* Decides what each number in a sentence is, from the words on both sides of it. */
#include "agent/checks/figures/prose.h"

#include <math.h>

#define MAX_POSITION 1e9
#define MAX_STARS 10

static bool is_joined(const struct fig_sentence *sentence, size_t at)
{
    const struct fig_item *dash = fig_item_at(sentence, at + 1);
    const struct fig_item *word = fig_item_at(sentence, at + 2);

    return dash->token.mark == '-' && !dash->token.spaced && word->token.key &&
           !word->token.spaced && !word->numeral;
}

bool fig_words_name(const struct fig_sentence *words, const struct fig_column *column)
{
    for (size_t i = 0; i < words->count; i++)
        if (fig_column_has_word(column, words->items[i].token.key))
            return true;
    return false;
}

static bool heads_amounts(const struct fig_reader *reader, const struct fig_sentence *heading)
{
    for (size_t i = 0; i < reader->sheet_count; i++)
        for (size_t k = 0; k < reader->sheets[i].column_count; k++) {
            const struct fig_column *column = &reader->sheets[i].columns[k];

            if (column->values && !column->key && fig_words_name(heading, column))
                return true;
        }
    return heading->cues & (CUE_TOTAL | CUE_COUNT);
}

static bool settle_year(struct fig_reader *reader, struct fig_sentence *sentence, size_t at,
                        const struct fig_sentence *heading)
{
    struct fig_item *item = &sentence->items[at];
    double value = fig_numeral_value(item->numeral);
    const struct fig_item *after = fig_item_at(sentence, at + 1);

    if (!fig_is_year(value) || heads_amounts(reader, heading) ||
        (fig_item_at(sentence, at - 1)->cues & CUE_HAD && after->token.key && !after->cues &&
         str_ends(after->token.text, STR("s"))))
        return false;
    item->vague = true;
    for (size_t i = 0; i < reader->sheet_count; i++) {
        struct fig_sheet *sheet = &reader->sheets[i];
        struct fig_rows *rows =
            fig_rows_dated(sheet, (struct fig_date){ (short)value }, item->token.text);

        fig_naming_add(&item->namings, sheet, FIG_BY_YEAR, rows);
        /* Beside other dates, a year is often just the period that the question covers. */
        if (rows && (rows->count == 1 || !sheet->dates[0][0].first_month))
            item->vague = false;
    }
    item->dated = true;
    return true;
}

/* "5 stars", "one-star", "4- or 5-star", "4 stars or higher", "ratings of 3 or below". */
static bool settle_stars(struct fig_reader *reader, struct fig_sentence *sentence, size_t at,
                         double stars)
{
    size_t unit = at + 1 + is_joined(sentence, at), other = at + 1;

    other += fig_item_at(sentence, other)->token.mark == '-';
    other += fig_item_is(fig_item_at(sentence, other), " or and to ");
    if (other > at + 1 && fig_item_at(sentence, other)->numeral)
        unit = other + 1 + is_joined(sentence, other);

    const struct fig_item *word = fig_item_at(sentence, unit);
    bool starred =
        fig_item_is(word, " star stars ") || word->token.mark == U'★' || word->token.mark == U'⭐';
    bool rated =
        word->cues & CUE_AND &&
        fig_item_is(
            fig_item_at(sentence, at - 1 - fig_item_is(fig_item_at(sentence, at - 1), " of ")),
            " rating ratings rated ");
    if (stars > MAX_STARS || (!starred && !rated))
        return false;
    unit -= rated;

    uint64_t beyond =
        fig_item_at(sentence, unit + 1)->cues & CUE_AND ? fig_item_at(sentence, unit + 2)->cues : 0;
    int first = beyond & CUE_DOWN ? 0 : (int)stars, last = beyond & CUE_UP ? MAX_STARS : (int)stars;
    for (struct fig_sheet *sheet = reader->sheets; sheet < reader->sheets + reader->sheet_count;
         sheet++) {
        struct fig_rows *rows = NULL;

        for (int key = first; key <= last && sheet->column_count && sheet->columns->key; key++)
            rows = fig_rows_either(sheet, rows, fig_rows_keyed(sheet, sheet->columns, key));
        fig_naming_add(&sentence->items[at].namings, sheet, 0, rows);
    }
    return true;
}

/* "Order 1042", "#7", or a cell under "Store". */
static bool settle_identifier(struct fig_reader *reader, struct fig_sentence *sentence, size_t at,
                              const struct fig_sentence *heading)
{
    struct fig_item *item = &sentence->items[at];
    const struct fig_item *before = fig_item_at(sentence, at - 1);
    const struct fig_item *after = fig_item_at(sentence, at + 1 + is_joined(sentence, at));
    const struct fig_item *noun = before->token.mark == '#' || before->token.mark == '.'
                                      ? fig_item_at(sentence, at - 2)
                                      : before;
    bool alone = sentence->header && fig_cell_of(sentence, item->cell).count == 1;
    /* In "per order 82" and "the customer 12 times", the number is an amount. */
    bool counted = fig_item_at(sentence, at - 2)->cues & (CUE_PER | CUE_AVERAGE) ||
                   fig_item_is(after, " times ");
    bool ranks =
        alone && heading->count == 1 &&
        (heading->items->token.mark == '#' || fig_item_is(heading->items, " rank no position "));
    bool numbered = before->token.mark == '#' || (noun->cues & CUE_NUMBERED && !counted) || ranks ||
                    (alone && fig_item_is(fig_item_at(heading, heading->count - 1), " id "));
    const struct fig_column *best = NULL;

    for (struct fig_sheet *sheet = reader->sheets; sheet < reader->sheets + reader->sheet_count;
         sheet++, best = NULL) {
        for (size_t k = 0; k < sheet->column_count; k++) {
            const struct fig_column *column = &sheet->columns[k];

            if (!column->key)
                continue;
            if ((fig_column_has_word(column, noun->token.key) && !counted) ||
                (alone && fig_words_name(heading, column))) {
                best = column;
                break;
            }
            if (k == 0 && alone && !ranks && !heads_amounts(reader, heading) && item->cell <= 1)
                best = column;
            if (!best && k == 0 && numbered && !alone && column->word_count == 1 &&
                !fig_item_is(noun, " rank no step row "))
                best = column;
        }
        if (best)
            fig_naming_add(&item->namings, sheet, (long)best->index,
                           fig_rows_keyed(sheet, &sheet->columns[best->index],
                                          fig_numeral_value(item->numeral)));
    }
    /* The noun is then a part of the name, as an article is. */
    for (size_t i = at; item->namings && !alone && i-- > 0 && at - i <= 1U + (noun != before);) {
        sentence->items[i].cues = CUE_ARTICLE;
        sentence->items[i].token.key = 1;
    }
    return numbered || item->namings;
}

/* "The top 5", "the last three months", "the two largest". */
static void settle_position(struct fig_reader *reader, struct fig_sentence *sentence, size_t at)
{
    struct fig_item *item = &sentence->items[at];
    size_t lead = at - 1 - (fig_item_at(sentence, at - 1)->token.mark == '-');
    uint64_t before = fig_item_at(sentence, lead)->cues;
    const struct fig_item *after = fig_item_at(sentence, at + 1);
    bool ranked =
        before & CUE_ARTICLE && (after->cues & CUE_EXTREME || fig_item_is(after, " most "));

    if (!(before & (CUE_FIRST | CUE_LAST)) && !ranked)
        return;

    double value =
        item->numeral ? fig_numeral_value(item->numeral) : fig_meaning_of(&item->token).number;
    if (value < 1 || value > MAX_POSITION ||
        (item->numeral && (item->numeral->unit != FIG_PLAIN || item->numeral->decimals)))
        return;

    size_t count = (size_t)value;
    bool timed = (after->cues | fig_item_at(sentence, at + 2)->cues) & CUE_TIME;
    item->positional = item->vague = true;
    for (size_t i = 0; i < reader->sheet_count; i++) {
        struct fig_sheet *sheet = &reader->sheets[i];
        bool last = before & CUE_LAST || fig_item_is(after, " smallest lowest weakest worst ");

        if (count > sheet->row_count || (timed && !sheet->date_count))
            continue;
        if (timed && fig_date_order(sheet->dates[0][0]) >
                         fig_date_order(sheet->dates[0][sheet->row_count - 1]))
            last = !last;
        fig_naming_add(&item->namings, sheet, FIG_BY_POSITION,
                       fig_rows_run(sheet, last ? sheet->row_count - count : 0, count));
    }
}

static enum fig_hedge hedge_of(const struct fig_sentence *sentence, size_t at)
{
    size_t lead = at - 1;

    /* Passes the "US" of US$5, or "EUR". */
    if (!sentence->items[at].token.spaced && fig_item_at(sentence, lead)->token.key)
        lead--;
    lead -= fig_item_is(fig_item_at(sentence, lead), " a an the usd eur gbp chf ");

    const struct fig_item *word = fig_item_at(sentence, lead);
    const struct fig_item *first = fig_item_at(sentence, lead - 1);
    const struct fig_item *after = fig_item_at(sentence, at + 1);
    const struct fig_item *tail = fig_item_at(sentence, at + 2);
    uint32_t mark = word->token.mark;
    bool than = fig_item_is(word, " than ");

    if (word->cues & CUE_ABOUT || mark == '~' || mark == U'≈' ||
        (first->cues & CUE_ABOUT && fig_item_is(word, " to ")))
        return FIG_ABOUT;
    if (word->cues & CUE_NEARLY || (first->cues & CUE_NEARLY && fig_item_is(word, " of ")))
        return FIG_NEARLY;
    if (word->cues & CUE_OVER || mark == '>' || mark == U'≥' || (than && first->cues & CUE_UP) ||
        fig_item_is(word, " least ") || (after->token.mark == '+' && !after->token.spaced) ||
        (after->cues & CUE_AND && fig_item_is(tail, " more above over higher up ")))
        return FIG_OVER;
    if (word->cues & CUE_UNDER || mark == '<' || mark == U'≤' || (than && first->cues & CUE_DOWN) ||
        (fig_item_is(word, " most ") && first->cues & CUE_PLACE) ||
        (after->cues & CUE_AND && fig_item_is(tail, " less fewer below under lower ")))
        return FIG_UNDER;
    /* "Nobody reached 3,500". */
    return word->cues & (CUE_LINK | CUE_HAD) &&
                   fig_item_is(first, " nobody none nothing never neither ")
               ? FIG_OVER
               : FIG_EXACT;
}

/* In "$1.2–1.5M" and "10 to 15%", each end lends the other its unit. */
static void settle_range(struct fig_sentence *sentence, size_t at)
{
    const struct fig_item *joint = fig_item_at(sentence, at + 1);
    struct fig_numeral *from = sentence->items[at].numeral;
    struct fig_numeral *to = fig_item_at(sentence, at + 2)->numeral;
    bool between = fig_item_is(fig_item_at(sentence, at - 1), " between ");

    if (!to || !(joint->token.mark == '-' || fig_item_is(joint, between ? " and " : " to ")))
        return;
    if (from->scale == 1 && to->scale > 1 &&
        fig_numeral_value(from) * to->scale <= fig_numeral_value(to))
        fig_numeral_rescale(from, to->scale);
    if (from->unit == FIG_PLAIN)
        from->unit = to->unit;
    if (to->unit == FIG_PLAIN && from->unit == FIG_MONEY)
        to->unit = FIG_MONEY;
    if (between || joint->token.mark == '-' || from->hedge == FIG_ABOUT) {
        from->hedge = to->hedge = FIG_ABOUT;
        sentence->items[at].cues = sentence->items[at + 2].cues = CUE_RANGE;
    }
}

/* A header like "Sales ($K)" or "Margin %" gives its cells their unit. */
static void take_unit_from(const struct fig_sentence *heading, struct fig_numeral *numeral)
{
    for (size_t i = 0; i < heading->count; i++) {
        const struct fig_item *item = &heading->items[i];
        double scale = fig_scale_of(item->token.text);

        if (item->token.mark == '%' && numeral->unit == FIG_PLAIN)
            numeral->unit = FIG_PERCENT;
        if (i > 0 && scale != 0 && numeral->scale == 1 && !item->namings)
            fig_numeral_rescale(numeral, scale);
    }
}

static bool measures_time(const struct fig_reader *reader)
{
    for (size_t i = 0; i < reader->sheet_count; i++)
        for (size_t k = 0; k < reader->sheets[i].column_count; k++) {
            const struct fig_column *column = &reader->sheets[i].columns[k];

            if (column->values && !column->key && column->cues & CUE_TIME)
                return true;
        }
    return false;
}

/* Numbers that claim nothing about the data: "out of 5", "per 1,000", "a 2-person tent", and those
 * of a next step that is offered. */
static bool is_aside(const struct fig_reader *reader, const struct fig_sentence *sentence,
                     size_t at)
{
    const struct fig_item *item = &sentence->items[at], *before = fig_item_at(sentence, at - 1);
    const struct fig_item *after = fig_item_at(sentence, at + 1);
    double value = fig_numeral_value(item->numeral);
    bool whole = item->numeral->unit == FIG_PLAIN && !item->numeral->decimals;
    bool period = (after->cues | fig_item_at(sentence, at + 2)->cues) & CUE_TIME;
    bool scale = whole && (value == 5 || value == 10 || value == 100);

    if (sentence->items[sentence->count - 1].token.mark == '?' ||
        (sentence->cues & CUE_OFFER && (period || item->positional)))
        return true;
    if (scale &&
        (before->token.mark == '/' || before->token.mark == '-' ||
         (fig_item_is(before, " of ") && fig_item_is(fig_item_at(sentence, at - 2), " out "))))
        return true;
    if (!whole)
        return value == 1 && fig_item_is(before, " per every each ");
    if (fig_item_is(before, " per every ") || (is_joined(sentence, at) && !period) ||
        fig_item_is(after, " cents consecutive straight 年 月 日 "))
        return true;
    /* "It is only 2 days old", where no column holds a time. */
    if (after->cues & CUE_TIME && value <= 12 && !item->positional &&
        !(before->cues & CUE_ARTICLE) && !measures_time(reader))
        return true;
    /* "1 in 5", "a 1–5 scale", "3:1". */
    if (value == 1 &&
        (((fig_item_is(after, " in ") || after->token.mark == '-') &&
          fig_item_at(sentence, at + 2)->numeral && fig_item_at(sentence, at + 2)->numeral->bare &&
          !fig_is_year(fig_numeral_value(fig_item_at(sentence, at + 2)->numeral))) ||
         (before->token.mark == ':' && !item->token.spaced)))
        return true;
    if (fig_item_is(before, " in ") && str_is(fig_item_at(sentence, at - 2)->token.text, "1"))
        return true;
    /* The end of a name: "Windows 11". */
    return item->numeral->bare && at > 1 && before->token.key && !before->namings &&
           !before->cues && !before->dated && fig_is_capital(before->token.text.ptr[0]) &&
           !fig_item_is(before, " usd eur gbp chf ");
}

static unsigned echo_of(const struct fig_sentence *sentence, size_t at)
{
    size_t open = at - 1 - (sentence->items[at].numeral->hedge != FIG_EXACT);

    if (fig_item_at(sentence, open)->token.mark != '(' ||
        fig_item_at(sentence, at + 1)->token.mark != ')')
        return 0;
    return fig_is_amount(fig_item_at(sentence, open - 1)) ? (unsigned)(at - open + 1) : 0;
}

static void settle_numeral(struct fig_reader *reader, struct fig_sentence *sentence, size_t at)
{
    struct fig_item *item = &sentence->items[at];
    struct fig_sentence heading = fig_cell_of(sentence->header, item->cell);

    if (item->numeral->bare &&
        (settle_stars(reader, sentence, at, fig_numeral_value(item->numeral)) ||
         settle_identifier(reader, sentence, at, &heading) ||
         settle_year(reader, sentence, at, &heading))) {
        item->numeral = NULL;
        return;
    }
    /* The end of 2025/26. */
    if (item->numeral->bare && !item->token.spaced && fig_item_at(sentence, at - 2)->dated &&
        fig_item_at(sentence, at - 1)->token.mark && !fig_item_at(sentence, at - 1)->token.spaced) {
        item->numeral = NULL;
        return;
    }
    take_unit_from(&heading, item->numeral);
    if (item->numeral->hedge == FIG_EXACT)
        item->numeral->hedge = hedge_of(sentence, at);
    settle_range(sentence, at);
    settle_position(reader, sentence, at);
    item->optional = is_aside(reader, sentence, at);
    item->echo = echo_of(sentence, at);
}

/* In "makes up" and "adds up", nothing rises. */
static void settle_particle(struct fig_sentence *sentence, size_t at)
{
    const struct fig_item *verb = fig_item_at(sentence, at - 1);

    if (fig_item_is(verb, " add adds added adding sum sums ")) {
        sentence->items[at - 1].cues = 0;
        sentence->items[at].cues = CUE_TOTAL;
        sentence->cues |= CUE_TOTAL;
    } else if (fig_item_is(verb, " make makes made making take takes took taking end ends ended "
                                 "rack racks racked ")) {
        sentence->items[at].cues = 0;
    }
}

void fig_sentence_settle(struct fig_reader *reader, struct fig_sentence *sentence)
{
    for (size_t at = 0; at < sentence->count; at++) {
        struct fig_item *item = &sentence->items[at];
        unsigned char spelled = fig_meaning_of(&item->token).number;

        if (item->numeral)
            settle_numeral(reader, sentence, at);
        else if (spelled && !item->namings && !settle_stars(reader, sentence, at, spelled))
            settle_position(reader, sentence, at);
        if (item->cues & CUE_UP && fig_item_is(item, " up "))
            settle_particle(sentence, at);
        if (item->namings && fig_item_at(sentence, at - 1)->cues & CUE_SINCE)
            item->vague = true;
    }
}

/* Whether a word is spelt as no English one is, or, in a text with no sign of English, most of the
 * words mean nothing here. Names of rows and columns are in any language. */
static bool is_foreign(const struct fig_reader *reader, const struct fig_sentence *sentence,
                       bool english)
{
    size_t known = 0, unknown = 0;

    for (const struct fig_item *item = sentence->items; item < sentence->items + sentence->count;
         item++) {
        struct str word = item->token.text;

        if (!item->token.key || item->numeral || item->namings || item->dated ||
            fig_is_digit(word.ptr[0]) || fig_names_column(reader, item->token.key))
            continue;
        for (size_t i = 0; i < word.len && !fig_is_capital(word.ptr[0]); i++)
            if ((unsigned char)word.ptr[i] >= 0x80)
                return true;
        *(item->cues ? &known : &unknown) += 1;
    }
    return !english && sentence->count > 4 && unknown >= max_size(known, 1);
}

void fig_settle_conventions(const struct fig_reader *reader, struct fig_sentence *first)
{
    bool points = false, commas = false, english = false;

    for (const struct fig_sentence *sentence = first; sentence; sentence = sentence->next)
        for (const struct fig_item *item = sentence->items;
             item < sentence->items + sentence->count; item++) {
            points = points || (item->numeral && item->numeral->point == '.');
            commas = commas || (item->numeral && item->numeral->point == ',');
            english = english || item->cues & CUE_HAD ||
                      (item->cues && fig_item_is(item, " the and is of for than "));
        }
    for (struct fig_sentence *sentence = first; sentence; sentence = sentence->next) {
        sentence->foreign = is_foreign(reader, sentence, english);
        for (size_t i = 0; i < sentence->count; i++) {
            struct fig_numeral *numeral = sentence->items[i].numeral;

            if (!numeral || !numeral->doubtful)
                continue;

            bool padded = fmod(numeral->readings[0].digits, 1000) == 0;
            if (numeral->decimals ? points && !commas
                                  : padded || (!commas && (points || english))) {
                numeral->reading_count = 1;
            } else if (padded && numeral->scale == 1) {
                /* Far more people write thousands as "2.000" than write two that way. */
                numeral->readings[0] = numeral->readings[1];
                numeral->reading_count = 1;
                numeral->decimals = false;
            }
        }
    }
}
