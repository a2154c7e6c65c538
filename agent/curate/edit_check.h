/* Makes sure that an edited text says what it said before, and the changes. */
#pragma once

#include "catalog/yaml.h"

struct edit_change {
    const struct yaml_node *target; /* Of the old tree. */
    const struct yaml_node *value;
    bool adds; /* The value is a new item of the target, rather than what replaces it. */
};

/* Styles, and the order of a map's keys, do not count. */
bool edit_same_value(const struct yaml_node *a, const struct yaml_node *b);
/* The items that are added to a list must come in their order. */
bool edit_check(const struct yaml_node *before, const struct yaml_node *after,
                const struct edit_change *changes, size_t count);
