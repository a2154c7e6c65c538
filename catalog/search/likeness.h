/* Compares a question with short texts: other questions, and the names of glossary terms. */
#pragma once

#include "catalog/catalog.h"
#include "catalog/search/lexicon.h"

struct likeness {
    struct lexicon lexicon;
    struct map asked; /* The question's stems. */
};

void likeness_start(struct likeness *likeness, struct str question);
void likeness_free(struct likeness *likeness);

/* The share of the text's words that the question has, from 0 to 1. */
double likeness_coverage(struct likeness *likeness, struct str text);
/* From 0 to 1, for the nearest way that the query is asked. */
double likeness_of_query(struct likeness *likeness, const struct catalog_query *query);
