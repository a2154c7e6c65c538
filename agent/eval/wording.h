/* What scoring reads from English prose. */
#pragma once

#include "base/str.h"

bool wording_asks_for_order(struct str question);
/* Whether it says that the question cannot be answered. */
bool wording_declines(struct str answer);
struct str wording_first_sentence(struct str text);
