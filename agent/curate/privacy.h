/* What must not find its way from the database into a catalog. */
#pragma once

#include "agent/curate/survey.h"

/* Whether a new entry for the column hides it: by its name and its table's, unless its type can
 * hold no secret. */
bool privacy_hides_column(const struct schema_table *table, const struct schema_column *column);
/* Unmarks the table's wanted columns that are hidden, or may hold personal data or free text. */
void privacy_restrict_sampling(struct survey *survey, const struct schema_table *table);
/* For a column whose name gave nothing away: an address, a phone number, a hash or a token. */
bool privacy_forbids_value(struct str value);
/* Whether any word of the SQL looks like a secret's name. */
bool privacy_mentions_secret(struct str sql);
