#pragma once

#include "sandbox/worker/sink.h"
#include "sandbox/worker/tree.h"

/* Runs one command line, starting in /catalog, and returns its status. */
int shell_run(struct tree *tree, struct str text, struct sink *out, struct sink *errors);
