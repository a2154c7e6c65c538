#include "agent/turn/record.h"

#include "base/json_write.h"
#include "base/utf8.h"

#define MAX_RECAPPED_TEXT (2 * KIB)
#define MAX_RECAPPED_QUERIES (6 * KIB)

struct record_part {
    const struct turn_call *call;
    bool is_text;
    struct buf json; /* Empty if the part was withdrawn. */
};

static struct buf *add_part(struct record *record, const struct turn_call *call)
{
    struct record_part *part = ARENA_PUSH(&record->arena, record->parts, record->part_count);

    part->call = call;
    return &part->json;
}

static struct buf *last_part(struct record *record)
{
    return &record->parts[record->part_count - 1].json;
}

static void begin_prose(struct buf *json, const struct turn_event *event)
{
    if (event->is_reasoning)
        buf_printf(json, "{\"type\":\"reasoning\",\"id\":\"%u\"", event->block);
    else
        buf_puts(json, "{\"type\":\"text\"");
    buf_puts(json, ",\"state\":\"done\",\"text\":\"");
}

static void record_call(struct record *record, const struct turn_call *call)
{
    struct buf *json = add_part(record, call);

    buf_puts(json, "{\"type\":\"tool-");
    json_write_escaped(json, call->name);
    buf_putc(json, '"');
    json_put_str(json, "toolCallId", call->id);
    json_put_raw(json, "input", call->input);
}

static struct buf *part_of(struct record *record, const struct turn_call *call)
{
    struct record_part *part = &record->parts[record->part_count - 1];

    while (part->call != call)
        part--;
    return &part->json;
}

static void record_request(struct buf *json, const struct turn_call *call)
{
    json_put_text(json, "state", "approval-requested");
    json_put_raw(json, "approval", STR("{"));
    json_put_str(json, "id", call->approval_id);
    buf_puts(json, "}}");
}

static void record_outcome(struct buf *json, const struct turn_call *call,
                           const struct tool_outcome *outcome)
{
    if (call->rejected) {
        json_put_text(json, "state", "output-denied");
    } else if (outcome->err) {
        json_put_text(json, "state", "output-error");
        json_put_str(json, "errorText", outcome->output);
    } else {
        json_put_text(json, "state", "output-available");
        json_put_raw(json, "output", outcome->output);
    }
    if (call->approval_id.len) {
        json_put_raw(json, "approval", STR("{"));
        json_put_str(json, "id", call->approval_id);
        json_put_bool(json, "approved", !call->rejected);
        if (call->reason.len)
            json_put_str(json, "reason", call->reason);
        buf_putc(json, '}');
    }
    buf_putc(json, '}');
}

static void note_query(struct record *record, const struct tool_outcome *outcome)
{
    buf_printf(&record->queries, "Result r%u came from: ", outcome->result_number);
    utf8_add_shortened(&record->queries, str_trim(outcome->result->sql), MAX_RECAPPED_TEXT);
    buf_putc(&record->queries, '\n');
}

static void withdraw_draft(struct record *record)
{
    for (size_t i = record->step_start; i < record->part_count; i++) {
        if (record->parts[i].is_text)
            buf_free(&record->parts[i].json);
    }
    record->answer.len = 0;
}

void record_event(struct record *record, const struct turn_event *event)
{
    switch (event->type) {
    case TURN_STEP_START:
        record->step_start = record->part_count;
        record->answer.len = 0;
        buf_puts(add_part(record, NULL), "{\"type\":\"step-start\"}");
        break;
    case TURN_PROSE_START:
        begin_prose(add_part(record, NULL), event);
        record->parts[record->part_count - 1].is_text = !event->is_reasoning;
        break;
    case TURN_PROSE:
        json_write_escaped(last_part(record), event->delta);
        if (!event->is_reasoning)
            buf_add(&record->answer, event->delta);
        break;
    case TURN_PROSE_END:
        buf_puts(last_part(record), "\"}");
        break;
    case TURN_CALL:
        record_call(record, event->call);
        break;
    case TURN_SUPERSEDED:
        withdraw_draft(record);
        break;
    case TURN_APPROVAL_REQUEST:
        record_request(part_of(record, event->call), event->call);
        break;
    case TURN_OUTCOME:
        record_outcome(part_of(record, event->call), event->call, event->outcome);
        if (event->outcome->result)
            note_query(record, event->outcome);
        break;
    default:
        break;
    }
}

struct str record_parts(struct record *record)
{
    buf_putc(&record->joined, '[');
    for (size_t i = 0; i < record->part_count; i++) {
        if (record->parts[i].json.len)
            json_comma(&record->joined);
        buf_add(&record->joined, buf_str(&record->parts[i].json));
        buf_free(&record->parts[i].json);
    }
    buf_putc(&record->joined, ']');
    return buf_str(&record->joined);
}

size_t record_size(const struct record *record)
{
    size_t size = 0;

    /* A bracket or a comma comes before each part. */
    for (size_t i = 0; i < record->part_count; i++)
        size += record->parts[i].json.len + (record->parts[i].json.len > 0);
    return size;
}

void record_resume(struct record *record, struct str parts, size_t size)
{
    buf_add(add_part(record, NULL), str_slice(parts, strlen("["), size));
}

void record_write_recap(struct buf *out, const struct record *record, struct str answer)
{
    utf8_add_shortened(out, buf_str(&record->queries), MAX_RECAPPED_QUERIES);
    buf_puts(out, answer.len ? "You answered: " : "It was not answered.");
    utf8_add_shortened(out, answer, MAX_RECAPPED_TEXT);
    buf_putc(out, '\n');
}

void record_free(struct record *record)
{
    for (size_t i = 0; i < record->part_count; i++)
        buf_free(&record->parts[i].json);
    buf_free(&record->queries);
    buf_free(&record->answer);
    buf_free(&record->joined);
    arena_free(&record->arena);
}
