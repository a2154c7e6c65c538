/* Reads Chat Completions chunks, as the many servers really send them. Private to this module. */
#pragma once

#include "agent/llm/draft.h"

/* Makes PART_CALL parts, whose opaque is their extra_content, and a part for each of OpenRouter's
 * reasoning_details: PART_OPAQUE, or PART_THINKING, whose name is the key of its body and whose
 * opaque is its other members. */
void completions_note_request(struct draft *draft, struct str body);
void completions_read_event(struct draft *draft, const cJSON *event);
void completions_read_end(struct draft *draft);
