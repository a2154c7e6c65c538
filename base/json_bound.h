/* The limit on JSON that comes over the network. Two bytes of text can make a value, whose node
 * takes 64, so a limit on the text's size alone would allow a gigabyte. */
#pragma once

#include "base/json.h"

#define JSON_MAX_VALUES 2000000

/* Without parsing. Counts an empty list or object twice. */
size_t json_count_values(struct str text);

/* As json_parse, but more than JSON_MAX_VALUES values are ERR_TOO_LARGE. */
MUST_USE const cJSON *json_parse_bounded(struct arena *arena, struct str text, struct err *err);
