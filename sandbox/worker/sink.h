/* Where a command writes. What passes the limit is counted and not kept, so a zeroed sink is
 * /dev/null. */
#pragma once

#include "base/buf.h"

struct sink {
    size_t limit;
    struct buf kept; /* Up to one byte past the limit, to show whether a character ends there. */
    uint64_t dropped_bytes;
    uint64_t dropped_newlines;
    bool mid_line;
};

void sink_write(struct sink *sink, struct str text);
void sink_putc(struct sink *sink, char c);
void sink_puts(struct sink *sink, const char *text);
/* Right-aligned in width columns. */
void sink_number(struct sink *sink, uint64_t number, size_t width);
PRINTF_LIKE(2, 3) void sink_printf(struct sink *sink, const char *format, ...);

uint64_t sink_total_bytes(const struct sink *sink);
uint64_t sink_total_lines(const struct sink *sink);
bool sink_overflowed(const struct sink *sink);
/* What fits the limit: whole lines, or if not even one fits, whole characters. */
struct str sink_text(const struct sink *sink);
void sink_free(struct sink *sink);
