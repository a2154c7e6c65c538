/* Writes JSON straight into a buffer. The caller writes the braces and brackets; the commas are
 * worked out from the last byte written. */
#pragma once

#include "base/buf.h"

/* A quoted string. Invalid UTF-8 becomes U+FFFD, so the output is always valid. */
void json_write_str(struct buf *out, struct str text);
/* The same without the quotes, for a string that is written in pieces. */
void json_write_escaped(struct buf *out, struct str text);
/* An array of strings, with null for each NULL ptr. */
void json_write_strs(struct buf *out, const struct str *texts, size_t count);

/* Call before each element of an array. Writes nothing into an empty buffer. */
void json_comma(struct buf *out);
/* Call before a member's value. The key is one of ours, and is not escaped. */
void json_key(struct buf *out, const char *key);

/* Whole members. */
void json_put_str(struct buf *out, const char *key, struct str text);
void json_put_text(struct buf *out, const char *key, const char *text);
void json_put_strs(struct buf *out, const char *key, const struct str *texts, size_t count);
void json_put_int(struct buf *out, const char *key, int64_t value);
void json_put_bool(struct buf *out, const char *key, bool value);
/* The value is JSON already. */
void json_put_raw(struct buf *out, const char *key, struct str json);
