/* Tells whether a text names a hidden table or column: as whole words, in any case. In doubt it
 * says yes. docs/catalog.md gives the rules. */
#pragma once

#include "catalog/revision.h"

struct hidden_names;

/* NULL if the catalog hides nothing. */
struct hidden_names *hidden_names_new(const struct catalog *catalog);
void hidden_names_free(struct hidden_names *names);

/* A context stands for the texts around a text, such as its headings, each of which is read only
 * once. Contexts nest: using one ends all that were made from it. */
#define HIDDEN_NO_CONTEXT 0
size_t hidden_names_extend(struct hidden_names *names, size_t context, struct str text);

/* The owner is the table whose file holds the text, or NULL. Tables named in the context, or in
 * the text itself, say whose column a shared name is. */
bool hidden_names_in(struct hidden_names *names, const struct catalog_table *owner, size_t context,
                     struct str text);
/* False only if no part of the text names anything hidden, whatever its owner and context. */
bool hidden_names_maybe_in(struct hidden_names *names, struct str text);
