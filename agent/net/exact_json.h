/* JSON whose numbers keep their digits. */
#pragma once

#include "base/json_bound.h"

/* As json_parse_bounded, but each number is a raw node: valuestring holds it as it was written, and
 * json_write_node writes that. So one that JSON does not allow, like 01, is ERR_INVALID. */
MUST_USE const cJSON *exact_json_parse(struct arena *arena, struct str text, struct err *err);

/* The text of a string or of such a number; ptr is NULL for any other node. */
static inline struct str exact_json_text(const cJSON *node)
{
    return cJSON_IsRaw(node) ? str_of(node->valuestring) : json_str(node);
}
