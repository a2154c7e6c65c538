/* Guesses from its name alone what a column holds. Names may be in snake_case, camelCase or have
 * spaces. */
#pragma once

#include "base/str.h"

/* Passwords and their hashes, keys, tokens, salts, card numbers. */
bool sensitive_looks_secret(struct str column);
/* Whether a plain name is a secret's in this table, as `key` is in api_keys. */
bool sensitive_table_makes_secret(struct str table, struct str column);
/* E-mail, phone, a person's name, address, birth date, identity numbers. The table's name decides
 * whether a bare `name` is a person's. */
bool sensitive_looks_personal(struct str table, struct str column);
