#include "agent/db/sqlite_worker/allowed.h"

#include "base/wire.h"

#define MAX_REMEMBERED 10000

void allowed_write_read(struct buf *message, const struct mirror_read *read)
{
    wire_put_str(message, str_of(read->table->name));
    wire_put_str(message, str_of(read->column ? read->column->name : ""));
    wire_put_str(message, str_of(read->view));
    wire_put_str(message, str_of(read->view_column));
}

static struct str key_of(struct allowed *allowed, const struct mirror_read *read)
{
    allowed->key.len = 0;
    allowed_write_read(&allowed->key, read);
    return buf_str(&allowed->key);
}

bool allowed_covers(struct allowed *allowed, uint64_t rules, const struct mirror_reads *reads)
{
    if (!rules || rules != allowed->rules)
        return false;
    for (size_t i = 0; i < reads->count; i++) {
        if (!map_get(&allowed->reads, key_of(allowed, &reads->items[i])))
            return false;
    }
    return true;
}

void allowed_add(struct allowed *allowed, uint64_t rules, const struct mirror_reads *reads)
{
    if (!rules)
        return;
    if (rules != allowed->rules || allowed->reads.count > MAX_REMEMBERED) {
        arena_reset(&allowed->arena);
        allowed->reads = (struct map){ 0 };
        allowed->rules = rules;
    }
    for (size_t i = 0; i < reads->count; i++) {
        struct str key = key_of(allowed, &reads->items[i]);

        if (!map_get(&allowed->reads, key))
            *map_at(&allowed->arena, &allowed->reads, arena_copy(&allowed->arena, key)) = allowed;
    }
}
