#include "agent/export/numeral.h"

static bool take_one_of(struct str *text, const char *set)
{
    if (!text->len || !text->ptr[0] || !strchr(set, text->ptr[0]))
        return false;
    *text = str_from(*text, 1);
    return true;
}

static struct str take_digits(struct str *text)
{
    struct str digits = { text->ptr, 0 };

    while (digits.len < text->len && text->ptr[digits.len] >= '0' && text->ptr[digits.len] <= '9')
        digits.len++;
    *text = str_from(*text, digits.len);
    return digits;
}

bool numeral_read(struct str text, struct numeral *numeral)
{
    take_one_of(&text, "-");
    *numeral = (struct numeral){ take_digits(&text) };
    if (take_one_of(&text, "."))
        numeral->fraction = take_digits(&text);
    numeral->has_exponent = take_one_of(&text, "eE");
    if (numeral->has_exponent) {
        take_one_of(&text, "+-");
        if (!take_digits(&text).len)
            return false;
    }
    return numeral->whole.len && !text.len;
}
