#pragma once

#include "catalog/yaml.h"

/* Appends the tree as a document that has no anchors, tags or comments. */
void yaml_write(struct buf *out, const struct yaml_node *root);
