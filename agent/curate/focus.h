/* Narrows a check to one table of the catalog. */
#pragma once

#include "agent/curate/report.h"

/* Wants no sample of any other table. */
void focus_survey(struct survey *survey, const struct catalog *catalog,
                  const struct catalog_table *table);
/* Keeps the findings in its file, in its joins and in its columns' lists of values. */
void focus_report(struct report *report, const struct catalog *catalog,
                  const struct catalog_table *table);
