/* The little that the helper needs to know about SQL as text. */
#pragma once

#include <stddef.h>

/* Past white space, byte-order marks, comments and semicolons. */
const char *text_skip_filler(const char *sql);
/* The position, in characters from 1, of a byte offset; 0 if that lies outside the text. */
int text_position(const char *sql, ptrdiff_t offset);
