/* Tells whether a text names a hidden table or column: as whole words, in any case. In doubt it
 * says yes. docs/catalog.md gives the rules. */
#pragma once

#include "catalog/revision.h"

struct hidden_names;

/* NULL if the catalog hides nothing. */
struct hidden_names *hidden_names_new(const struct catalog *catalog);
void hidden_names_free(struct hidden_names *names);

/* The owner is the table whose file holds the text, or NULL. Tables named in the context, or in
 * the text itself, say whose column a shared name is. */
bool hidden_names_in(struct hidden_names *names, const struct catalog_table *owner,
                     struct str context, struct str text);
/* False only if no part of the text names anything hidden, whatever its owner and context. */
bool hidden_names_maybe_in(struct hidden_names *names, struct str text);
