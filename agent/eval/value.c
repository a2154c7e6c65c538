#include "agent/eval/value.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#define DATE_LEN 10
/* 3 is 3.00, so that a division that dropped its fraction does not pass for a rounding. */
#define DECIMALS_OF_WHOLE 2
/* Nor does 0.0 pass for 0.04. */
#define MAX_ROUNDING_SHARE 0.05L
/* Past this many decimals a number is a float or a quotient, whose last digits are noise. */
#define MAX_EXACT_DECIMALS 4
#define FLOAT_NOISE 1e-6L

/* A code like 007 is text. */
static bool looks_numeric(struct str text)
{
    text = str_from(text, str_starts(text, STR("-")));
    return text.len && isdigit((unsigned char)text.ptr[0]) &&
           (text.ptr[0] != '0' || text.len == 1 || text.ptr[1] == '.') &&
           strspn(text.ptr, "0123456789.e+-") == text.len;
}

static long count_decimals(const char *number)
{
    const char *point = strchr(number, '.'), *exponent = strchr(number, 'e');
    long decimals = point ? (long)strspn(point + 1, "0123456789") : 0;

    return decimals - (exponent ? (short)strtol(exponent + 1, NULL, 10) : 0);
}

/* date_trunc() gives a timestamp where a cast gives a date. */
static struct str without_midnight(struct str text)
{
    struct str time = str_from(text, DATE_LEN), zone = str_from(time, strlen(" 00:00:00"));
    bool is_midnight = str_starts(time, STR(" 00:00:00")) && text.ptr[4] == '-' &&
                       (!zone.len || zone.ptr[0] == '+' || zone.ptr[0] == '-');

    return is_midnight ? str_slice(text, 0, DATE_LEN) : text;
}

struct value value_of(struct str cell)
{
    struct value value = { .text = without_midnight(cell) };
    char *end;

    if (looks_numeric(cell)) {
        value.number = strtold(cell.ptr, &end);
        value.is_number = *end == '\0' && isfinite(value.number);
        value.decimals = count_decimals(cell.ptr);
    }
    return value;
}

static int rank(const struct value *value)
{
    return value->is_number ? 1 : value->text.ptr ? 2 : 0;
}

/* Those are compared as text, since an identifier can have more digits than a long double holds. */
static bool are_whole(const struct value *a, const struct value *b)
{
    return !strpbrk(a->text.ptr, ".e") && !strpbrk(b->text.ptr, ".e") && a->number != 0;
}

int value_order(const struct value *a, const struct value *b)
{
    if (rank(a) != rank(b))
        return rank(a) - rank(b);
    if (!a->is_number)
        return str_cmp(a->text, b->text);
    if (a->number != b->number)
        return a->number > b->number ? 1 : -1;
    return are_whole(a, b) ? str_cmp(a->text, b->text) : 0;
}

bool value_agrees(const struct value *a, const struct value *b)
{
    if (!a->is_number || !b->is_number || are_whole(a, b))
        return value_order(a, b) == 0;

    const struct value *coarse = a->decimals < b->decimals ? a : b, *fine = coarse == a ? b : a;
    long decimals = coarse->decimals > 0 ? coarse->decimals : DECIMALS_OF_WHOLE;
    long double gap = fabsl(a->number - b->number), size = fabsl(fine->number);
    long double half_unit = powl(10, (long double)-decimals) / 2 * (1 + FLOAT_NOISE);

    if (fine->decimals > MAX_EXACT_DECIMALS && coarse->decimals > MAX_EXACT_DECIMALS &&
        gap <= size * FLOAT_NOISE)
        return true;
    return gap <= half_unit && gap <= size * MAX_ROUNDING_SHARE;
}
