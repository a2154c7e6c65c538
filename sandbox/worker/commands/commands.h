/* Each returns its exit status. Output is what GNU's tool of that name writes to a pipe. */
#pragma once

#include "sandbox/worker/commands/call.h"

int command_cat(struct call *call);
int command_find(struct call *call);
int command_grep(struct call *call);
int command_head(struct call *call);
int command_ls(struct call *call);
int command_tail(struct call *call);
int command_wc(struct call *call);

int command_cd(struct call *call);
int command_echo(struct call *call);
int command_false(struct call *call);
int command_pwd(struct call *call);
int command_true(struct call *call);
