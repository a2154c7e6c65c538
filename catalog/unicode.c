#include "catalog/unicode.h"

#include <ctype.h>
#include <stdlib.h>
#include <utf8proc.h>

#define FOLDING \
    (UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE)
#define FIRST_WIDE 0x80
#define REPLACEMENT 0xFFFD

static bool is_ascii(struct str text)
{
    unsigned char bits = 0;

    for (size_t i = 0; i < text.len; i++)
        bits |= (unsigned char)text.ptr[i];
    return bits < FIRST_WIDE;
}

void unicode_fold(struct buf *out, struct str text)
{
    utf8proc_uint8_t *folded = NULL;
    utf8proc_ssize_t len = is_ascii(text)
                               ? -1
                               : utf8proc_map((const utf8proc_uint8_t *)text.ptr,
                                              (utf8proc_ssize_t)text.len, &folded, FOLDING);

    if (len >= 0) {
        buf_add(out, (struct str){ (const char *)folded, (size_t)len });
        free(folded);
        return;
    }
    char *lower = buf_reserve(out, text.len);
    for (size_t i = 0; i < text.len; i++)
        lower[i] = (char)tolower((unsigned char)text.ptr[i]);
    out->len += text.len;
}

bool unicode_eq_folded(struct str a, struct str b)
{
    struct buf folded_a = { 0 }, folded_b = { 0 };

    if (is_ascii(a) && is_ascii(b))
        return str_eq_nocase(a, b);
    unicode_fold(&folded_a, a);
    unicode_fold(&folded_b, b);
    bool equal = str_eq(buf_str(&folded_a), buf_str(&folded_b));
    buf_free(&folded_a);
    buf_free(&folded_b);
    return equal;
}

int32_t unicode_next(struct str *rest)
{
    utf8proc_ssize_t len = 1;

    if (!rest->len)
        return 0;

    int32_t character = (unsigned char)rest->ptr[0];
    if (character >= FIRST_WIDE)
        len = utf8proc_iterate((const utf8proc_uint8_t *)rest->ptr, (utf8proc_ssize_t)rest->len,
                               &character);
    *rest = str_from(*rest, len > 0 ? (size_t)len : 1);
    return character > 0 ? character : REPLACEMENT;
}

void unicode_add(struct buf *out, int32_t character)
{
    utf8proc_uint8_t *room = (utf8proc_uint8_t *)buf_reserve(out, sizeof(character));

    out->len += (size_t)utf8proc_encode_char(character, room);
}

bool unicode_is_letter(int32_t character)
{
    if (character < FIRST_WIDE)
        return isalpha(character);

    utf8proc_category_t category = utf8proc_category(character);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ME;
}

bool unicode_is_digit(int32_t character)
{
    if (character < FIRST_WIDE)
        return isdigit(character);

    utf8proc_category_t category = utf8proc_category(character);
    return category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO;
}

bool unicode_is_unspaced(int32_t character)
{
    static const struct {
        int32_t first, last;
    } scripts[] = {
        { 0x0E00, 0x109F },   /* Thai, Lao, Tibetan, Myanmar. */
        { 0x1780, 0x17FF },   /* Khmer. */
        { 0x2E80, 0x9FFF },   /* Kana and Han. */
        { 0xAC00, 0xD7AF },   /* Hangul. */
        { 0xF900, 0xFAFF },   /* Han variants. */
        { 0x20000, 0x3FFFF }, /* Rare Han. */
    };

    for (size_t i = 0; i < ARRAY_LEN(scripts) && character >= scripts[i].first; i++) {
        if (character <= scripts[i].last)
            return unicode_is_letter(character);
    }
    return false;
}
