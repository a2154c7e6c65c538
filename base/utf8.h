#pragma once

#include "base/buf.h"

#define UTF8_REPLACEMENT "\xEF\xBF\xBD"

/* The length of the valid character that starts s, or 0. */
size_t utf8_char_len(struct str s);
bool utf8_valid(struct str s);
/* Counts characters. */
size_t utf8_count(struct str s);
/* The longest prefix of at most max bytes that splits no character. */
struct str utf8_prefix(struct str s, size_t max);
/* Appends s, or if it is longer than max bytes, its start and an ellipsis. */
void utf8_add_shortened(struct buf *out, struct str s, size_t max);
/* Drops a leading byte-order mark. */
struct str utf8_skip_bom(struct str s);
