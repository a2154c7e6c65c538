/* What the search knows of English, whatever the catalog. */
#pragma once

#include "catalog/search/lexicon.h"

/* Whether the word says what to do with the data more often than which data: list, average. */
bool english_is_request(const struct word *word);
/* Words that people use for this one when they speak of data, between spaces; or empty. */
struct str english_synonyms(struct lexicon *lexicon, const struct word *word);
