/* What scoring reads from English prose. */
#pragma once

#include "base/str.h"

/* Only where the gold query sorts, since "ordered by Alice" is as often a purchase. */
bool wording_asks_for_order(struct str question, struct str gold_sql);
/* Whether it says that the question cannot be answered. */
bool wording_declines(struct str answer);
struct str wording_first_sentence(struct str text);
