/* What the jail's commands see, without the jail. */
#pragma once

#include "sandbox/worker/tree.h"

/* Also sets the worker's locale. It lasts as long as the program. */
struct tree *jail_tree(void);
