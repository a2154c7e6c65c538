#pragma once

#include "base/str.h"

/* Matches a path against a pattern in which one `*` stands for a non-empty segment, or a final
 * `**` for all the rest. What it stood for goes in parameter. */
bool http_path_matches(struct str path, const char *pattern, struct str *parameter);
