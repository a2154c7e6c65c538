/* The model's instructions: the Markdown files of prompts/, in which {{name}} is filled in. */
#pragma once

#include "base/err.h"

struct prompts;

struct prompt_value {
    const char *name;
    struct str text;
};

/* Blocks. A file in the folder, which may be NULL, replaces the compiled-in one of its name. */
MUST_USE struct prompts *prompts_load(const char *folder, struct err *err);
void prompts_free(struct prompts *prompts);
/* Changes with any of the texts. */
uint64_t prompts_hash(const struct prompts *prompts);

/* Values end at one with a NULL name, and may be NULL. They are inserted as they are, and never
 * searched for further names. */
void prompts_render(struct buf *out, const struct prompts *prompts, const char *file,
                    const struct prompt_value *values);
