#include "agent/checks/figures/literals.h"

#include <math.h>

/* A longer list, as in IN (...), is data and no threshold. */
#define MAX_LITERALS 200

enum role {
    PERIOD,
    THRESHOLD,
    EQUAL,
    LIMIT,
    FACTOR
};

struct fig_literal {
    enum role role;
    double value;  /* Of a period, in days. */
    double unit;   /* Of a period, in days. */
    uint64_t noun; /* The key of the word before it. */
};

/* The length in days of the unit that the word names; or 0. */
static double days_in(const struct fig_token *word)
{
    static const struct {
        const char *words;
        double days;
    } units[] = {
        { "minute", 1.0 / 1440 },
        { "hour", 1.0 / 24 },
        { "day tage tagen jour día", 1 },
        { "week", 7 },
        { "month monate monaten mois meses", 365.25 / 12 },
        { "quarter", 365.25 / 4 },
        { "year", 365.25 },
    };
    struct fig_token token;

    if (!(fig_meaning_of(word).cues & CUE_TIME))
        return 0;
    for (size_t i = 0; i < ARRAY_LEN(units); i++)
        for (struct str rest = str_of(units[i].words); fig_token_next(&rest, &token);)
            if (token.key == word->key)
                return units[i].days;
    return 0;
}

/* The unit in '30 days' or '30' DAY. */
static double unit_after(struct str rest)
{
    struct fig_token token;

    if (fig_token_next(&rest, &token) && token.mark == '\'')
        fig_token_next(&rest, &token);
    return days_in(&token);
}

static void add(struct arena *arena, struct fig_literals *literals, struct fig_literal literal)
{
    if (literals->count < MAX_LITERALS)
        *ARENA_PUSH(arena, literals->items, literals->count) = literal;
}

static size_t read_plain_number(struct str text, double *value)
{
    size_t len = 0;
    struct fig_numeral numeral;

    while (fig_is_digit(fig_byte(text, len)) || fig_byte(text, len) == '.')
        len++;
    if (!fig_numeral_read(str_slice(text, 0, len), &numeral))
        return 0;
    *value = fig_numeral_value(&numeral);
    return len;
}

/* `before` holds the last three tokens, the nearest first. */
static void add_number(struct arena *arena, struct fig_literals *literals, double value,
                       const struct fig_token *before, struct str rest)
{
    bool negative = before[0].mark == '-' && !before[1].key && before[1].mark != ')';
    const struct fig_token *lead = &before[negative];
    double unit = unit_after(rest);
    bool ordered = lead->mark == '<' || lead->mark == '>' ||
                   (lead->mark == '=' && (lead[1].mark == '<' || lead[1].mark == '>'));

    if (unit != 0 || lead->mark == '-')
        add(arena, literals,
            (struct fig_literal){ PERIOD, value * (unit ? unit : 1), unit ? unit : 1 });
    else if (ordered || str_is_nocase(lead->text, "between") || str_is_nocase(lead->text, "and"))
        add(arena, literals, (struct fig_literal){ THRESHOLD, value });
    else if (lead->mark == '=')
        add(arena, literals, (struct fig_literal){ EQUAL, value, .noun = lead[1].key });
    else if (str_is_nocase(lead->text, "limit") || str_is_nocase(lead->text, "first"))
        add(arena, literals, (struct fig_literal){ LIMIT, value });
    else if (value != floor(value))
        add(arena, literals, (struct fig_literal){ FACTOR, value });
}

void fig_literals_read(struct arena *arena, struct str sql, struct fig_literals *literals)
{
    struct fig_token token, before[3] = { 0 };
    double last_day = 0, value;

    *literals = (struct fig_literals){ 0 };
    for (; fig_token_next(&sql, &token);
         before[2] = before[1], before[1] = before[0], before[0] = token) {
        struct str text = { token.text.ptr, token.text.len + sql.len };
        struct fig_date date;
        size_t len;

        if (!fig_is_digit(text.ptr[0]))
            continue;
        if (before[0].mark == '\'' && (len = fig_date_read(text, &date))) {
            double day = date.year * 365.25 + date.first_month * (365.25 / 12) + date.day;

            /* The time between two dates is a period too. */
            if (last_day != 0)
                add(arena, literals, (struct fig_literal){ PERIOD, fabs(day - last_day), 1 });
            last_day = day;
            sql = str_from(text, len);
        } else if ((len = read_plain_number(text, &value))) {
            sql = str_from(text, len);
            add_number(arena, literals, value, before, sql);
        }
    }
}

/* The unit in days of "the last 30 days" or "a 30-day window", but not of "it took 30 days". */
static double period_unit(const struct fig_claim *claim)
{
    const struct fig_item *before = fig_beside(claim, -1);
    double unit = days_in(&fig_beside(claim, 1)->token);
    bool led =
        before->cues & (CUE_LAST | CUE_FIRST | CUE_ANOTHER | CUE_ARTICLE | CUE_PRONOUN | CUE_OVER |
                        CUE_UNDER | CUE_VERSUS | CUE_WHOLE) ||
        fig_item_is(before, " for in full rolling covers covering letzten derniers últimos ");

    if (claim->numeral->unit != FIG_PLAIN || (!led && fig_beside(claim, 1)->token.mark != '-'))
        return 0;
    return unit != 0 ? unit : days_in(&fig_beside(claim, 2)->token);
}

static bool same(double a, double b)
{
    return fabs(a - b) <= fabs(b) * 1e-9;
}

const char *fig_literals_find(const struct fig_literals *literals, const struct fig_claim *claim)
{
    double value = fig_numeral_value(claim->numeral), unit = period_unit(claim);
    bool percent = fig_is_percent(claim->numeral);
    /* "The last 30 days, against the previous 30". */
    bool elided = claim->numeral->bare && !claim->is_counting && claim->sentence->cues & CUE_TIME &&
                  fig_beside(claim, -1)->cues & CUE_ANOTHER;
    bool bound =
        fig_is_bound(claim->item) || claim->cues & CUE_LIMIT || claim->item->cues & CUE_RANGE;

    for (size_t i = 0; i < literals->count; i++) {
        const struct fig_literal *literal = &literals->items[i];
        bool equal = same(value, literal->value) || (percent && same(value / 100, literal->value));

        if (literal->role == PERIOD && elided && same(value * literal->unit, literal->value))
            return "the query's period";
        /* A period may count its own first or last unit, as '-29 days' does for 30. */
        if (literal->role == PERIOD && unit != 0 &&
            (fabs(value * unit - literal->value) <= literal->value * 0.025 ||
             (literal->unit == unit && value > 2 && same((value - 1) * unit, literal->value))))
            return "the query's period";
        if (literal->role == THRESHOLD && (bound || unit != 0 || claim->item->positional) &&
            (equal ||
             (bound && claim->numeral->bare && value <= 10 && value == literal->value + 1)))
            return "the query's threshold";
        if (literal->role == LIMIT && equal &&
            (claim->item->positional || claim->cues & CUE_CAPPED))
            return "the query's limit";
        if (literal->role == FACTOR && percent && literal->value != 1 &&
            (same(value / 100, literal->value) || same(value / 100, fabs(literal->value - 1))))
            return "a factor in the query";
        for (size_t k = 0; literal->role == EQUAL && equal && k < claim->noun_count; k++)
            if (claim->nouns[k] == literal->noun)
                return "the query's filter";
    }
    return NULL;
}

double fig_literals_parts(const struct fig_literals *literals, const struct fig_claim *claim)
{
    double unit = 0;

    for (int place = 1; place < 3 && unit == 0; place++)
        if (fig_beside(claim, place)->cues & CUE_PER ||
            fig_item_is(fig_beside(claim, place), " a an ") ||
            fig_beside(claim, place)->token.mark == '/')
            unit = days_in(&fig_beside(claim, place + 1)->token);
    for (size_t i = 0; unit != 0 && i < literals->count; i++)
        if (literals->items[i].role == PERIOD)
            return literals->items[i].value / unit;
    return 0;
}
