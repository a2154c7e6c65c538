#include "base/map.h"

struct map_slot {
    struct str key; /* ptr is NULL in a free slot. */
    void *value;
};

uint64_t map_hash(struct str key)
{
    uint64_t hash = 0xCBF29CE484222325;

    for (size_t i = 0; i < key.len; i++)
        hash = (hash ^ (unsigned char)key.ptr[i]) * 0x100000001B3;
    return hash;
}

static struct map_slot *find_slot(const struct map *map, struct str key)
{
    uint64_t hash = map_hash(key);

    for (size_t at = hash ^ (hash >> 32);; at++) {
        struct map_slot *slot = &map->slots[at & (map->capacity - 1)];

        if (!slot->key.ptr || str_eq(slot->key, key))
            return slot;
    }
}

static void grow(struct arena *arena, struct map *map)
{
    struct map old = *map;

    map->capacity = max_size(old.capacity * 2, 16);
    map->slots = ARENA_NEW(arena, struct map_slot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].key.ptr)
            *find_slot(map, old.slots[i].key) = old.slots[i];
    }
}

void *map_get(const struct map *map, struct str key)
{
    return map->count ? find_slot(map, key)->value : NULL;
}

void **map_at(struct arena *arena, struct map *map, struct str key)
{
    if (map->count * 4 >= map->capacity * 3)
        grow(arena, map);

    struct map_slot *slot = find_slot(map, key);
    if (!slot->key.ptr) {
        slot->key = key.ptr ? key : STR("");
        map->count++;
    }
    return &slot->value;
}
