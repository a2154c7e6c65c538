/* POSIX bracket expressions, as PCRE2 classes that never match a newline. */
#pragma once

#include <wchar.h>

#include "base/buf.h"

#define BRACKET_BLANK "\\t \\x{1680}\\x{2000}-\\x{2006}\\x{2008}-\\x{200a}\\x{205f}\\x{3000}"
#define BRACKET_SPACE BRACKET_BLANK "\\x0b\\f\\r\\x{2028}\\x{2029}"

/* No member of an expression lies outside them, letter case apart. */
struct bracket_bounds {
    wchar_t low, high;
};

/* Writes a character so that it means itself, inside a class or outside. */
void bracket_add_character(struct buf *out, wchar_t c);
/* Takes what follows a [ off rest. Returns NULL, or what is wrong with it. */
const char *bracket_translate(struct str *rest, bool ignore_case, struct buf *out,
                              struct bracket_bounds *bounds);
