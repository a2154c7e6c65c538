/* Lines and characters. A line includes its newline, which the last one may lack. */
#pragma once

#include <wchar.h>

#include "base/str.h"

size_t text_count_newlines(struct str text);
/* The start of the line that holds offset at. */
size_t text_line_start(struct str text, size_t at);
/* Just past the end of the line that holds offset at. */
size_t text_line_end(struct str text, size_t at);
/* Drops one final newline. */
struct str text_chomp(struct str line);
/* Decodes the first character and returns its length, or 0 if there is no valid one. */
size_t text_decode(struct str text, wchar_t *character);

/* Takes prefix off the front of text, if it is there. */
bool text_take(struct str *text, const char *prefix);
/* Takes leading decimal digits off text, if it has any. Too large a number gives UINT64_MAX. */
bool text_take_number(struct str *text, uint64_t *number);
/* Whether text begins with one of these bytes. */
bool text_starts_with_any(struct str text, const char *bytes);
