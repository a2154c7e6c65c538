#include "agent/turn/record.h"

#include "base/json_write.h"
#include "base/utf8.h"

#define MAX_RECAPPED_TEXT (2 * KIB)
#define MAX_RECAPPED_QUERIES (6 * KIB)

struct record_part {
    const struct turn_call *call;
    struct buf json;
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

static void record_outcome(struct record *record, const struct turn_call *call,
                           const struct tool_outcome *outcome)
{
    struct record_part *part = &record->parts[record->part_count - 1];

    while (part->call != call)
        part--;
    json_put_text(&part->json, "state", outcome->err ? "output-error" : "output-available");
    if (outcome->err)
        json_put_str(&part->json, "errorText", outcome->for_model);
    else
        json_put_raw(&part->json, "output", outcome->output);
    buf_putc(&part->json, '}');

    if (outcome->result) {
        buf_printf(&record->queries, "Result r%u came from: ", outcome->result_number);
        utf8_add_shortened(&record->queries, str_trim(outcome->result->sql), MAX_RECAPPED_TEXT);
        buf_putc(&record->queries, '\n');
    }
}

void record_follow_answer(struct buf *answer, const struct turn_event *event)
{
    if (event->type == TURN_STEP_START)
        answer->len = 0;
    else if (event->type == TURN_PROSE && !event->is_reasoning)
        buf_add(answer, event->delta);
}

void record_event(struct record *record, const struct turn_event *event)
{
    record_follow_answer(&record->answer, event);
    switch (event->type) {
    case TURN_STEP_START:
        buf_puts(add_part(record, NULL), "{\"type\":\"step-start\"}");
        break;
    case TURN_PROSE_START:
        begin_prose(add_part(record, NULL), event);
        break;
    case TURN_PROSE:
        json_write_escaped(last_part(record), event->delta);
        break;
    case TURN_PROSE_END:
        buf_puts(last_part(record), "\"}");
        break;
    case TURN_CALL:
        record_call(record, event->call);
        break;
    case TURN_OUTCOME:
        record_outcome(record, event->call, event->outcome);
        break;
    default:
        break;
    }
}

struct str record_parts(struct record *record)
{
    buf_putc(&record->joined, '[');
    for (size_t i = 0; i < record->part_count; i++) {
        json_comma(&record->joined);
        buf_add(&record->joined, buf_str(&record->parts[i].json));
        buf_free(&record->parts[i].json);
    }
    buf_putc(&record->joined, ']');
    return buf_str(&record->joined);
}

void record_write_recap(struct buf *out, const struct record *record, bool complete)
{
    utf8_add_shortened(out, buf_str(&record->queries), MAX_RECAPPED_QUERIES);
    if (!complete) {
        buf_puts(out, "It was not answered.\n");
        return;
    }
    buf_puts(out, "You answered: ");
    utf8_add_shortened(out, buf_str(&record->answer), MAX_RECAPPED_TEXT);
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
