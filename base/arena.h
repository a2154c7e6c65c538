/* Many allocations with one lifetime. A zeroed arena is empty and ready. */
#pragma once

#include <stdarg.h>

#include "base/mem.h"
#include "base/str.h"

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t room;
};

/* Zeroed, and aligned for any type. */
MUST_USE NEVER_NULL void *arena_alloc(struct arena *arena, size_t size);
/* Copies are NUL-terminated, so their ptr is never NULL. */
struct str arena_copy(struct arena *arena, struct str s);
/* Replaces each text with its copy, but for those with a NULL ptr. */
void arena_copy_each(struct arena *arena, struct str *texts, size_t count);
PRINTF_LIKE(2, 3) struct str arena_printf(struct arena *arena, const char *format, ...);
PRINTF_LIKE(2, 0) struct str arena_vprintf(struct arena *arena, const char *format, va_list args);
/* Releases everything but keeps the newest block, for an arena that is refilled often. */
void arena_reset(struct arena *arena);
/* Leaves the arena empty and ready. */
void arena_free(struct arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

/* Appends a zeroed element to an array that has only ever grown this way, from NULL and 0, and
 * gives its address. Earlier elements may move. */
#define ARENA_PUSH(arena, items, count) \
    ((items) = arena_grow(arena, items, count, sizeof(*(items))), &(items)[(count)++])
MUST_USE NEVER_NULL void *arena_grow(struct arena *arena, void *items, size_t count, size_t size);
