/* Merges a dbt project's documentation into a catalog's folder. It needs no database. */
#pragma once

#include "agent/curate/report.h"

/* Blocks. The path is a project's folder, one of its YAML files, or a manifest.json. If it cannot
 * be read, nothing is written. The report counts the tables that matched. */
MUST_USE bool dbt_import(const char *path, const char *folder, struct report *report,
                         struct err *err);
