/* Allocation that aborts on failure. Cap every input-controlled size first. */
#pragma once

#include <stdlib.h>

#include "base/macros.h"

#define NEVER_NULL __attribute__((returns_nonnull))

MUST_USE NEVER_NULL void *mem_zalloc(size_t size);
MUST_USE NEVER_NULL void *mem_realloc(void *old, size_t size);
/* NULL stays NULL. */
MUST_USE char *mem_strdup(const char *text);

#define NEW(type) ((type *)mem_zalloc(sizeof(type)))
