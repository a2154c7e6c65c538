/* Shell completion, from the tables of commands and settings. The scripts in packaging/completion
 * call it as `assay --complete WORD...`. */
#pragma once

#include "cli/command.h"

/* Prints what could stand for the last of the NULL-terminated words, as lines of a word, a tab and
 * a description. Where it prints nothing, the shells offer files. */
void completion_print(char **words);
