#include "agent/checks/figures/numeral.h"

#include <math.h>

#include "agent/checks/figures/tokens.h"

#define MAX_DIGITS 40
#define MAX_GROUPS 14

static const char *const currency_signs[] = { "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "₪", "￥" };
static const char currency_codes[] = " USD EUR GBP CHF JPY INR CAD AUD BRL SEK NOK DKK PLN CNY ";
static const char measures[] = " ms s sec min h hr hrs d kg g km cm mm mi lb lbs KB MB GB TB kWh ";

static const struct {
    double factor;
    const char *words;
} scales[] = {
    { 1e3, " k K thousand thousands Thousand Tsd mil " },
    { 1e4, " 万 " },
    { 1e5, " lakh lakhs " },
    { 1e6, " M m MM mn million millions Million Millionen Mio millones milhões milioni " },
    { 1e7, " crore crores Cr " },
    { 1e8, " 亿 億 " },
    { 1e9, " B b bn Bn billion billions Billion Mrd Milliarden milliard milliards Md " },
    { 1e12, " T tn trillion Trillion " },
};

/* Longer spellings come before their prefixes. */
static const struct {
    const char *text;
    enum fig_unit unit;
} units[] = {
    { "percentage point", FIG_POINTS },
    { "percentage-point", FIG_POINTS },
    { "Prozentpunkte", FIG_POINTS },
    { "pp", FIG_POINTS },
    { "%", FIG_PERCENT },
    { "％", FIG_PERCENT },
    { "percent", FIG_PERCENT },
    { "per cent", FIG_PERCENT },
    { "Prozent", FIG_PERCENT },
    { "por ciento", FIG_PERCENT },
    { "×", FIG_TIMES },
    { "x", FIG_TIMES },
};

struct group {
    struct str digits;
    char separator; /* The one before it: '.', ',', or ' ' for those that only ever group. */
};

static size_t currency_len(struct str text)
{
    if (text.len == 0 || (text.ptr[0] != '$' && (unsigned char)text.ptr[0] < 0x80))
        return 0;
    for (size_t i = 0; i < ARRAY_LEN(currency_signs); i++)
        if (str_starts(text, str_of(currency_signs[i])))
            return strlen(currency_signs[i]);
    return 0;
}

static void take_sign(struct str *rest, int *sign)
{
    size_t len = str_starts(*rest, STR("−")) || str_starts(*rest, STR("–")) ? 3 : 0;
    char first = fig_byte(*rest, 0);

    if (len || first == '-' || first == '+') {
        *sign = first == '+' ? 1 : -1;
        *rest = str_from(*rest, len ? len : 1);
    }
}

static struct str leading_digits(struct str text)
{
    size_t len = 0;

    while (fig_is_digit(fig_byte(text, len)))
        len++;
    return str_slice(text, 0, len);
}

static size_t take_groups(struct str *rest, struct group *groups)
{
    size_t count = 1;

    groups[0] = (struct group){ leading_digits(*rest) };
    *rest = str_from(*rest, groups[0].digits.len);
    for (; count < MAX_GROUPS; count++) {
        char separator = fig_byte(*rest, 0);
        bool point = separator == '.' || separator == ',';
        size_t len = point || separator == '\'' ? 1 : fig_space_len(*rest);

        len = str_starts(*rest, STR("’")) ? 3 : len;
        struct str digits = leading_digits(str_from(*rest, len));
        if (!len || !digits.len)
            break;
        if (!point && (digits.len != 3 || groups[0].digits.len > 3 ||
                       (count > 1 && groups[count - 1].separator != ' ')))
            break;
        groups[count] = (struct group){ digits, (char)(point ? separator : ' ') };
        *rest = str_from(*rest, len + digits.len);
    }
    return count;
}

/* Thousands, or India's lakhs and crores. */
static bool is_grouping(const struct group *groups, size_t count)
{
    if (count == 1)
        return true;
    for (size_t i = 1; i < count; i++) {
        size_t len = groups[i].digits.len;
        bool lakh = len == 2 && i + 1 < count && groups[i].separator == ',';

        if (groups[i].separator != groups[1].separator || (len != 3 && !lakh))
            return false;
    }
    return groups[0].digits.len && groups[0].digits.len <= 3 && groups[0].digits.ptr[0] != '0';
}

static bool read_digits(struct str *rest, struct fig_numeral *numeral)
{
    struct group groups[MAX_GROUPS];
    size_t count = take_groups(rest, groups), len = 0;
    const struct group *last = &groups[count - 1];
    double digits = 0;

    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < groups[i].digits.len && len <= MAX_DIGITS; k++, len++)
            digits = digits * 10 + (groups[i].digits.ptr[k] - '0');
    if (len == 0 || len > MAX_DIGITS || (groups[0].digits.len > 1 && *groups[0].digits.ptr == '0'))
        return false;

    bool whole = is_grouping(groups, count);
    bool fraction = count > 1 && last->separator != ' ' && is_grouping(groups, count - 1) &&
                    (count == 2 || last->separator != groups[1].separator);
    struct fig_reading as_whole = { digits, 1 };
    struct fig_reading as_fraction = { digits, pow(10, -(double)last->digits.len) };

    numeral->decimals = fraction && (!whole || last->separator == '.');
    numeral->readings[0] = numeral->decimals ? as_fraction : as_whole;
    numeral->readings[1] = numeral->decimals ? as_whole : as_fraction;
    numeral->reading_count = (size_t)whole + fraction;
    numeral->bare = count == 1;
    numeral->doubtful = whole && fraction;
    if (fraction && !whole)
        numeral->point = last->separator;
    return whole || fraction;
}

/* The word that starts the text, if one does. */
static struct str leading_word(struct str text)
{
    struct str rest = text;
    struct fig_token token;
    bool found = fig_token_next(&rest, &token) && token.key && token.text.ptr == text.ptr;

    return found ? token.text : str_slice(text, 0, 0);
}

double fig_scale_of(struct str word)
{
    for (size_t i = 0; word.len && i < ARRAY_LEN(scales); i++)
        if (str_in_list(scales[i].words, word))
            return scales[i].factor;
    return 0;
}

void fig_numeral_rescale(struct fig_numeral *numeral, double scale)
{
    numeral->scale = scale;
    numeral->bare = false;
    for (size_t i = 0; i < numeral->reading_count; i++)
        numeral->readings[i].step *= scale;
}

static void take_scale(struct str *rest, struct fig_numeral *numeral)
{
    size_t space = fig_space_len(*rest);
    struct str word = leading_word(str_from(*rest, space));
    struct fig_reading unscaled = numeral->readings[0];
    double scale = fig_scale_of(word);

    if (scale == 0)
        return;
    fig_numeral_rescale(numeral, scale);
    if (str_is(word, "m") && numeral->unit != FIG_MONEY) {
        numeral->readings[1] = unscaled;
        numeral->doubtful = false;
        numeral->reading_count = 2;
    }
    *rest = str_from(*rest, space + word.len);
}

static void take_unit(struct str *rest, struct fig_numeral *numeral)
{
    size_t space = fig_space_len(*rest);
    struct str after = str_from(*rest, space), word = leading_word(after);
    size_t len = currency_len(after);

    /* A sign before more digits belongs to those. */
    if (len && fig_is_digit(fig_byte(after, len)))
        return;
    if (!len && word.len == 3 && str_in_list(currency_codes, word))
        len = word.len;
    if (len)
        numeral->unit = FIG_MONEY;
    for (size_t i = 0; !len && i < ARRAY_LEN(units); i++) {
        if (fig_byte(after, 0) != units[i].text[0] || !str_starts(after, str_of(units[i].text)))
            continue;

        size_t end = strlen(units[i].text);
        end += units[i].unit == FIG_POINTS && fig_byte(after, end) == 's';
        if (!word.len || !leading_word(str_from(after, end)).len) {
            len = end;
            numeral->unit = units[i].unit;
        }
    }
    if (!len && !space && word.len && str_in_list(measures, word))
        len = word.len;
    if (len)
        *rest = str_from(after, len);
}

bool fig_numeral_read(struct str text, struct fig_numeral *numeral)
{
    struct str rest = text;

    *numeral = (struct fig_numeral){ .scale = 1 };
    take_sign(&rest, &numeral->sign);

    size_t currency = currency_len(rest);
    if (currency) {
        rest = str_from(rest, currency);
        rest = str_from(rest, fig_space_len(rest));
        take_sign(&rest, &numeral->sign);
        numeral->unit = FIG_MONEY;
    }
    if (!fig_is_digit(fig_byte(rest, fig_byte(rest, 0) == '.')) || !read_digits(&rest, numeral))
        return false;
    take_scale(&rest, numeral);
    take_unit(&rest, numeral);
    numeral->text = str_slice(text, 0, text.len - rest.len);
    numeral->bare = numeral->bare && leading_digits(text).len == numeral->text.len;

    bool glued = fig_is_letter(fig_byte(rest, 0)) || fig_is_digit(fig_byte(rest, 0));
    return !glued;
}

struct fig_span fig_numeral_span(const struct fig_numeral *numeral, size_t reading)
{
    double digits = numeral->readings[reading].digits, step = numeral->readings[reading].step;
    double value = digits * step, half = step / 2, coarse = step;
    /* Leaves room for the error of binary fractions, when a value lies halfway. */
    double slack = value * 1e-13 + step * 1e-7;

    /* The zeros that end a whole number may be rounding, and those of a fraction never are. */
    while (step >= numeral->scale && digits >= 10 && fmod(digits, 10) == 0) {
        digits /= 10;
        coarse *= 10;
    }
    if (coarse >= 100 && digits >= 10)
        half = coarse / 2;

    /* "About 75%" and "nearly 450" count in fives. */
    double fives = fmod(digits, 10) == 5 ? coarse * 5 : 0;
    double reach = fmax(fmin(coarse, value * 0.2), fmin(fives, value * 0.07));
    struct fig_span span = { value - half, value + half };

    reach = fmax(reach, step);
    if (numeral->hedge == FIG_ABOUT)
        span = (struct fig_span){ value - fmax(half, reach / 2), value + fmax(half, reach / 2) };
    else if (numeral->hedge == FIG_OVER)
        span = (struct fig_span){ value - (step == 1 ? 0 : step / 2), value + reach };
    else if (numeral->hedge != FIG_EXACT)
        span = (struct fig_span){ value - reach, value + step / 2 };
    return (struct fig_span){ span.low - slack, span.high + slack };
}
