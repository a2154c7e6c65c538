/* Takes away everything but standard input, standard output and memory. */
#pragma once

#include "sandbox/protocol.h"

#define CONFINE_ALL (JAIL_SECCOMP | JAIL_NAMESPACES | JAIL_LANDLOCK)

/* Closes other descriptors, sets limits, drops privileges, and applies the wanted layers, seccomp
 * last. Returns those now in force. The other two are left out where the host denies them; if
 * anything else fails, failure names the step, errno is set, and the process must not go on. */
unsigned confine(unsigned wanted, const char **failure);
