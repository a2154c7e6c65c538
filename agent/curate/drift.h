/* Compares a catalog with a survey of its database. Checking and syncing are the same comparison,
 * so a sync leaves behind exactly what a check then reports. All of it blocks. */
#pragma once

#include "agent/curate/report.h"
#include "agent/curate/workspace.h"

/* Fails if most of the catalog's tables are not in the database, and most of the database's are not
 * in the catalog. */
MUST_USE bool drift_check_same_database(struct survey *survey, const struct catalog *catalog,
                                        struct err *err);
/* Marks what the catalog hides, and wants the samples that the comparison needs. */
void drift_choose(struct survey *survey, const struct catalog *catalog, bool mend);

/* Reports each difference as a finding; or with mend, where it can, puts the remedy in the folder,
 * unsaved, and reports a change. */
MUST_USE bool drift_compare(const struct survey *survey, const struct catalog *catalog,
                            struct workspace *folder, bool mend, struct report *report,
                            struct err *err);
