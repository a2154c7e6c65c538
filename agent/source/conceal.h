/* Keeps hidden what an edit hid, while that edit is not in force. It blocks. */
#pragma once

#include "agent/source/edition.h"

/* One reference to the edition's served catalog with those tables and columns hidden; to the last
 * result, which may be NULL, if that is the same. */
MUST_USE struct catalog *conceal(const struct edition *edition, const struct overlay *overlay,
                                 struct catalog *last, struct err *err);
