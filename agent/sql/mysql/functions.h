/* Which built-in functions may be called. A list of those allowed, since no account can see what
 * functions a server has loaded. Pure. */
#pragma once

#include "agent/sql/mysql/statement.h"

/* Keywords that a parenthesis may follow, and that no function can be named after. For
 * my_token_in. */
extern const char my_syntax_words[];

/* Whether it only computes a value. Where a server lacks it, a stored function may have its name.
 */
bool my_is_harmless(const struct my_mention *call);
/* For a call that is neither harmless nor known to be of a stored function. Returns false. */
bool my_refuse_call(const struct my_mention *call, struct err *err);
