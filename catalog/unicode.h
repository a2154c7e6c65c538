/* Letters and case in every script. */
#pragma once

#include "base/buf.h"

/* Appends the text without its case and compatibility forms (NFKC), so that equal words are equal
 * bytes. */
void unicode_fold(struct buf *out, struct str text);
bool unicode_eq_folded(struct str a, struct str b);

/* Takes the next character off rest: 0 once rest is empty, U+FFFD for an invalid byte. */
int32_t unicode_next(struct str *rest);
void unicode_add(struct buf *out, int32_t character);

/* Combining marks count as letters. */
bool unicode_is_letter(int32_t character);
bool unicode_is_digit(int32_t character);
/* A letter of a script that puts no spaces between words, or that joins particles to them:
 * Chinese, Japanese, Korean, Thai and its neighbours. */
bool unicode_is_unspaced(int32_t character);
