/* The help and the manual page, both written from the tables of commands and settings. */
#pragma once

#include "cli/command.h"

void help_write_overview(struct buf *out);
/* With no command, the overview and the settings. */
void help_write(struct buf *out, const struct command *command);
/* In roff, for man. */
void help_write_manual(struct buf *out);
