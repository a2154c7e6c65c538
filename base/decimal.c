#include "base/decimal.h"

#include <ctype.h>

#define MAX_DIGITS 38

static bool shift_left(struct decimal *value)
{
    return !__builtin_mul_overflow(value->digits, 10, &value->digits);
}

bool decimal_parse(struct str text, struct decimal *value)
{
    bool negative = str_starts(text, STR("-")), after_point = false;
    size_t count = 0;

    *value = (struct decimal){ 0 };
    for (size_t at = negative; at < text.len; at++) {
        if (text.ptr[at] == '.' && !after_point) {
            after_point = true;
            continue;
        }
        if (!isdigit((unsigned char)text.ptr[at]) || ++count > MAX_DIGITS)
            return false;
        value->digits = value->digits * 10 + (text.ptr[at] - '0');
        value->scale += after_point;
    }
    if (negative)
        value->digits = -value->digits;
    return count > 0;
}

bool decimal_add(struct decimal *sum, struct decimal value)
{
    while (sum->scale != value.scale) {
        struct decimal *coarser = sum->scale < value.scale ? sum : &value;

        if (!shift_left(coarser))
            return false;
        coarser->scale++;
    }
    return !__builtin_add_overflow(sum->digits, value.digits, &sum->digits);
}

void decimal_write(struct buf *out, struct decimal value)
{
    char reversed[MAX_DIGITS + 2];
    size_t count = 0;

    if (value.digits < 0)
        buf_putc(out, '-');
    for (; value.digits || count <= value.scale; value.digits /= 10)
        reversed[count++] = (char)('0' + __builtin_abs((int)(value.digits % 10)));
    while (count) {
        if (count == value.scale)
            buf_putc(out, '.');
        buf_putc(out, reversed[--count]);
    }
}
