/* JSON whose numbers keep their digits. */
#pragma once

#include "base/json.h"

#define EXACT_JSON_MAX_VALUES 2000000

/* As json_parse, but each number is a raw node: valuestring holds it as it was written, and
 * json_write_node writes that. So one that JSON does not allow, like 01, is ERR_INVALID. More than
 * EXACT_JSON_MAX_VALUES values are ERR_TOO_LARGE. */
MUST_USE const cJSON *exact_json_parse(struct arena *arena, struct str text, struct err *err);

/* The text of a string or of such a number; ptr is NULL for any other node. */
static inline struct str exact_json_text(const cJSON *node)
{
    return cJSON_IsRaw(node) ? str_of(node->valuestring) : json_str(node);
}
