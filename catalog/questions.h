/* Gets the verified queries ready to be asked for. */
#pragma once

#include "catalog/revision.h"

/* Adds the built-in queries and indexes every question. Fails if two files ask the same one. */
MUST_USE bool questions_prepare(struct catalog *catalog, struct err *err);
