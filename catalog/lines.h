/* Lines as YAML counts them: one ends at LF, CRLF, CR, NEL, LS or PS. */
#pragma once

#include "base/arena.h"

/* Of the line that holds this offset. */
size_t lines_start(struct str text, size_t at);
/* Where that line's break begins, or the text ends. */
size_t lines_end(struct str text, size_t at);
/* Just past that break. */
size_t lines_next(struct str text, size_t at);

/* Without a byte-order mark, and with LF for CRLF and CR. It borrows from the text or the arena. */
struct str lines_plain(struct arena *arena, struct str text);
/* The number of the first line that is not UTF-8 text, or 0. */
unsigned lines_first_binary(struct str text);
