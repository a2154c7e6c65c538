#pragma once

#include "base/err.h"

/* Appends a new password: typed twice without echo at a terminal, or else the one line that
 * standard input holds. */
MUST_USE bool password_prompt(struct buf *password, struct err *err);
