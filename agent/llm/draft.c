#include "agent/llm/draft.h"

#include "base/json_bound.h"

void draft_free(struct draft *draft)
{
    for (size_t i = 0; i < draft->part_count; i++) {
        buf_free(&draft->parts[i]->body);
        buf_free(&draft->parts[i]->signature);
        buf_free(&draft->parts[i]->opaque);
    }
    buf_free(&draft->text);
    buf_free(&draft->stop_detail);
    buf_free(&draft->report);
    buf_free(&draft->chat.pending);
    buf_free(&draft->chat.reasoning);
    buf_free(&draft->chat.extra_content);
    arena_free(&draft->scratch);
    arena_free(&draft->arena);
}

void draft_restart(struct draft *draft)
{
    draft->fault = DRAFT_OK;
    draft->stop = LLM_STOP_END;
    draft->complete = draft->ended = false;
    draft->report.len = 0;
}

void draft_fail(struct draft *draft, enum draft_fault fault)
{
    /* No call would run now, so the caller is better placed to say what went wrong. */
    if (fault == DRAFT_UNREADABLE_CALL && draft->must_answer)
        return;
    if (!draft->fault)
        draft->fault = fault;
    draft->ended = true;
}

void draft_report(struct draft *draft, const cJSON *error)
{
    if (!draft->fault)
        json_write_node(&draft->report, error);
    draft_fail(draft, DRAFT_REPORTED);
}

static void count_bytes(struct draft *draft, size_t size)
{
    draft->size += size;
    if (draft->size > DRAFT_MAX_BYTES)
        draft_fail(draft, DRAFT_TOO_LARGE);
}

struct part *draft_add_part(struct draft *draft, enum part_kind kind, int64_t index)
{
    if (draft->part_count == DRAFT_MAX_PARTS) {
        /* The caller may go on writing to it, since a failed draft is never read. */
        draft_fail(draft, DRAFT_TOO_LARGE);
        return draft->parts[draft->part_count - 1];
    }
    struct part *part = ARENA_NEW(&draft->arena, struct part, 1);
    part->kind = kind;
    part->index = index;
    *ARENA_PUSH(&draft->arena, draft->parts, draft->part_count) = part;
    return part;
}

void draft_append(struct draft *draft, struct buf *to, struct str text)
{
    count_bytes(draft, text.len);
    buf_add(to, text);
}

void draft_set_json(struct draft *draft, struct buf *to, const cJSON *node)
{
    to->len = 0;
    json_write_node(to, node);
    count_bytes(draft, to->len);
}

struct str draft_copy(struct draft *draft, struct str text)
{
    count_bytes(draft, text.len);
    return arena_copy(&draft->arena, text);
}

const cJSON *draft_parse(struct draft *draft, struct str text)
{
    struct err err;
    const cJSON *json = json_parse_bounded(&draft->scratch, text, &err);

    if (!json && err.code == ERR_TOO_LARGE)
        draft_fail(draft, DRAFT_TOO_LARGE);
    return json;
}

void draft_add_input(struct draft *draft, struct part *call, const cJSON *input)
{
    if (cJSON_IsString(input)) {
        draft_append(draft, &call->body, json_str(input));
        nesting_scan(&call->nesting, json_str(input));
    } else if (json_first(input)) {
        draft_set_json(draft, &call->body, input);
        call->nesting.closed = true;
    }
}

struct part *draft_find(const struct draft *draft, int64_t index)
{
    for (size_t i = draft->part_count; i-- > 0;) {
        if (draft->parts[i]->index == index)
            return draft->parts[i];
    }
    return NULL;
}

size_t draft_parts_to_echo(const struct draft *draft)
{
    size_t count = draft->part_count;

    for (; count; count--) {
        const struct part *last = draft->parts[count - 1];

        if (last->kind == PART_CALL ||
            (last->kind == PART_TEXT && str_trim(buf_str(&last->body)).len))
            break;
    }
    return count;
}

void draft_say(struct draft *draft, struct str text)
{
    buf_add(&draft->text, text);
    if (text.len && draft->handlers && !draft->fault)
        draft->handlers->on_text(draft->ctx, text);
}

void draft_think(struct draft *draft, struct str text)
{
    if (text.len && draft->handlers && !draft->fault)
        draft->handlers->on_reasoning(draft->ctx, text);
}

void draft_read_count(uint64_t *count, const cJSON *usage, const char *key)
{
    int64_t value = json_get_int(usage, key, -1);

    if (value >= 0 && value <= UINT32_MAX)
        *count = (uint64_t)value;
}
