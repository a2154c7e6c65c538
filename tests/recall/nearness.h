/* Compares questions with a catalog's tables as the service does, but with no store. These block.
 */
#pragma once

#include "catalog/catalog.h"

struct nearness;

/* Sets it to NULL if the environment names no endpoint. Close it whether or not this succeeds. */
MUST_USE bool nearness_open(struct nearness **out, const struct catalog *catalog, struct err *err);
/* See search_question. It lasts until the next call. */
const float *nearness_of(struct nearness *nearness, struct str question, struct err *err);
void nearness_close(struct nearness *nearness);
