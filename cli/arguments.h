/* Reads the command line. */
#pragma once

#include "cli/command.h"

/* What the line holds beside the command, its operand and its own options. */
struct arguments {
    bool asks_for_help; /* If so, a failure to read the rest does not matter. */
    const char *config;
    struct setting_flag *flags;
    size_t flag_count;
};

/* The words follow the program's name, end with NULL, and are borrowed. There is at least one. */
MUST_USE bool arguments_read(struct arguments *arguments, struct invocation *invocation,
                             char **words, struct err *err);
/* Fills in the invocation's settings and sources, from the file, the environment and the flags. */
MUST_USE bool arguments_apply(const struct arguments *arguments, struct invocation *invocation,
                              struct err *err);
