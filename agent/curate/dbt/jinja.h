/* The little Jinja that can be evaluated without dbt: doc(), var(), quoted text, comments and raw
 * blocks. Results live in the project's arena, or borrow from the text. */
#pragma once

#include "agent/curate/dbt/project.h"

/* What one text may grow to. */
#define JINJA_MAX_TEXT (64 * KIB)

/* Trims the result. If any of it cannot be evaluated, this warns that what was left out, and gives
 * a NULL ptr; with a NULL what, it does not warn. */
struct str jinja_render(struct dbt_project *project, struct str text, struct str origin,
                        const char *what);
/* Adds the {% docs %} blocks of a Markdown file to the project. */
void jinja_read_docs(struct dbt_project *project, struct str text, struct str origin);
/* The first ref() or source() in the text; its key is empty if there is none. */
struct dbt_reference jinja_reference(struct dbt_project *project, struct str text);
/* The quoted value of a keyword in the config() call of a model's SQL; empty if there is none. */
struct str jinja_config(struct str sql, const char *keyword);
