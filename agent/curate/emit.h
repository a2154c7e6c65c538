/* Writes any text as YAML that every parser reads back as that text. */
#pragma once

#include "base/buf.h"

/* On one line, and quoted only if it must be. */
void emit_scalar(struct buf *out, struct str text);
/* The same, for use inside brackets. */
void emit_flow_scalar(struct buf *out, struct str text);
/* "[a, b]" */
void emit_list(struct buf *out, const struct str *items, size_t count);

/* These write a whole entry. The lead is the line's start, like "  - name" or "    type". */

/* Writes nothing if the text is empty. Several lines become a block where that keeps them exact. */
void emit_entry(struct buf *out, const char *lead, struct str text);
void emit_list_entry(struct buf *out, const char *lead, const struct str *items, size_t count);
