/* The description of a table or column, in the map that is its entry. */
#pragma once

#include "agent/curate/edit.h"

/* Trimmed. Unlike the catalog's, it is there even if it names something hidden. */
struct str description_of(const struct yaml_node *entry);
/* Replaces any that is there. */
enum edit_result description_set(struct edit *edit, const struct yaml_node *entry, struct str text,
                                 bool is_draft);
