/* An answer and its checks, for a terminal. */
#pragma once

#include "agent/turn/summary.h"

/* Appends the answer with its unsupported figures marked, and then what the checks found. */
void verdict_write(struct buf *out, const struct turn_summary *summary);
void verdict_write_approval(struct buf *out, const struct turn_approval *approval);
