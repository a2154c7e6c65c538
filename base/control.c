#include "base/control.h"

#include <utf8proc.h>

bool control_character(struct str character)
{
    utf8proc_int32_t code;

    utf8proc_iterate((const utf8proc_uint8_t *)character.ptr, (utf8proc_ssize_t)character.len,
                     &code);
    return utf8proc_category(code) == UTF8PROC_CATEGORY_CC || (code >= 0x202A && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}
