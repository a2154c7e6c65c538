#include "agent/turn/evidence.h"

void evidence_add(struct evidence *evidence, struct exhibit exhibit)
{
    struct exhibit *place = ARENA_PUSH(&evidence->arena, evidence->items, evidence->count);

    for (; place > evidence->items && place[-1].number > exhibit.number; place--)
        place[0] = place[-1];
    *place = exhibit;
    sql_result_ref(exhibit.result);
}

void evidence_remember(struct evidence *evidence, struct str parts)
{
    if (parts.len)
        *ARENA_PUSH(&evidence->arena, evidence->stored, evidence->stored_count) =
            arena_copy(&evidence->arena, parts);
}

static void read_part(struct evidence *evidence, const cJSON *part)
{
    struct exhibit exhibit = { 0 };
    struct buf input = { 0 };

    exhibit.result = sql_result_read_json(json_get(part, "output"), &exhibit.number);
    if (!exhibit.result)
        return;
    json_write_node(&input, json_get(part, "input"));
    exhibit.input = arena_copy(&evidence->arena, buf_str(&input));
    evidence_add(evidence, exhibit);
    sql_result_unref(exhibit.result);
    buf_free(&input);
}

bool evidence_recall(struct evidence *evidence)
{
    size_t before = evidence->count;
    struct arena scratch = { 0 };
    struct err unreadable; /* Its figures then count as not found. */

    for (size_t i = 0; i < evidence->stored_count; i++) {
        JSON_EACH(part, json_parse(&scratch, evidence->stored[i], &unreadable))
            read_part(evidence, part);
        arena_free(&scratch);
    }
    evidence->stored = NULL;
    evidence->stored_count = 0;
    return evidence->count > before;
}

struct exhibit *evidence_find(struct evidence *evidence, uint64_t number)
{
    do {
        for (size_t i = 0; i < evidence->count; i++) {
            if (evidence->items[i].number == number)
                return &evidence->items[i];
        }
    } while (evidence_recall(evidence));
    return NULL;
}

void evidence_free(struct evidence *evidence)
{
    for (size_t i = 0; i < evidence->count; i++)
        sql_result_unref(evidence->items[i].result);
    arena_free(&evidence->arena);
}
