/* A hash table from text to pointers, living in an arena. A zeroed one is empty and ready. */
#pragma once

#include "base/arena.h"

struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

/* NULL if absent. */
void *map_get(const struct map *map, struct str key);
/* Where the key's value is kept, NULL at first; valid until the next call. The key is borrowed
 * for the life of the map. */
NEVER_NULL void **map_at(struct arena *arena, struct map *map, struct str key);

/* A key made of a pointer's own bytes, given where that pointer is kept. */
static inline struct str map_address_key(const void *pointer_at)
{
    return (struct str){ pointer_at, sizeof(void *) };
}

/* FNV-1a: quick and stable, but no defence against a chosen collision. */
uint64_t map_hash(struct str key);
