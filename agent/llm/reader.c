#include "agent/llm/reader.h"

#include "agent/llm/calls.h"
#include "agent/llm/failure.h"
#include "agent/llm/protocol.h"

void reader_init(struct reader *reader, const struct endpoint *endpoint,
                 const struct llm_request *request, struct str body,
                 const struct llm_handlers *handlers, void *ctx)
{
    struct draft *draft = &reader->draft;

    *reader = (struct reader){
        .endpoint = endpoint,
        .draft = { .handlers = handlers, .ctx = ctx },
    };
    struct str *names = ARENA_NEW(&draft->arena, struct str, request->tool_count);
    for (size_t i = 0; i < request->tool_count; i++)
        names[i] = arena_copy(&draft->arena, str_of(request->tools[i].name));
    draft->tool_names = names;
    draft->tool_count = request->tool_count;
    draft->must_answer = request->must_answer;
    if (endpoint->protocol->note_request)
        endpoint->protocol->note_request(draft, body);
}

static bool is_error(struct str name, const cJSON *event)
{
    const cJSON *error = json_get(event, "error");

    return json_first(error) || json_str(error).len || str_is(name, "error") ||
           str_is(json_get_str(event, "type"), "error");
}

static void read_event(struct reader *reader, const struct sse_event *event)
{
    struct draft *draft = &reader->draft;
    struct str data = str_trim(event->data);

    reader->event_count++;
    if (!data.len)
        return;
    if (str_is(data, "[DONE]")) {
        /* In another protocol it is no proof of a whole reply. */
        draft->complete |= reader->endpoint->protocol == &completions_protocol;
        draft->ended = true;
        return;
    }
    arena_reset(&draft->scratch);
    const cJSON *json = draft_parse(draft, data);
    if (is_error(event->name, json)) {
        buf_add(&draft->report, data);
        draft_fail(draft, DRAFT_REPORTED);
    } else if (json) {
        reader->endpoint->protocol->read_event(draft, json);
    } else if (!event->name.len || data.ptr[0] == '{') {
        /* Plain text under a name of its own is a gateway's keep-alive, and is let pass. */
        draft_fail(draft, DRAFT_MALFORMED);
    }
}

void reader_feed(struct reader *reader, struct str chunk)
{
    while (!reader->draft.ended) {
        struct sse_event event;
        enum sse_result result = sse_next(&reader->sse, &chunk, &event);

        if (result == SSE_NEEDS_MORE)
            break;
        if (result == SSE_TOO_LARGE)
            draft_fail(&reader->draft, DRAFT_TOO_LARGE);
        else
            read_event(reader, &event);
    }
    /* Streams then take turns with the same memory, which stays in the processor's cache. */
    arena_free(&reader->draft.scratch);
}

/* A last event may lack its blank line. If it is not whole, the stream was cut. */
static void read_unterminated_event(struct reader *reader)
{
    reader_feed(reader, STR("\n\n"));
    if (reader->draft.fault == DRAFT_MALFORMED) {
        reader->draft.fault = DRAFT_OK;
        reader->draft.complete = false;
    }
}

bool reader_finish(struct reader *reader, struct llm_reply *reply, struct err *err)
{
    const struct protocol *protocol = reader->endpoint->protocol;
    struct draft *draft = &reader->draft;

    *reply = (struct llm_reply){ 0 };
    if (!draft->ended)
        read_unterminated_event(reader);
    if (draft->complete && !draft->fault) {
        if (protocol->read_end)
            protocol->read_end(draft);
        calls_settle(draft, reply);
    }
    if (!draft->complete || draft->fault)
        return failure_of_draft(reader->endpoint, draft, err);

    protocol->write_reply(&reader->transcript, reader->endpoint, draft);
    reply->text = buf_str(&draft->text);
    reply->stop = draft->stop;
    reply->stop_detail = buf_str(&draft->stop_detail);
    reply->usage = draft->usage;
    reply->transcript = buf_str(&reader->transcript);
    return true;
}

bool reader_was_turned_away(struct reader *reader)
{
    struct draft *draft = &reader->draft;

    return draft->fault == DRAFT_REPORTED && !draft_has_begun(draft) &&
           complaint_is_passing(complaint_read(&draft->scratch, 0, buf_str(&draft->report)).cause);
}

void reader_restart(struct reader *reader)
{
    sse_free(&reader->sse);
    reader->sse = (struct sse){ 0 };
    reader->event_count = 0;
    draft_restart(&reader->draft);
}

void reader_free(struct reader *reader)
{
    sse_free(&reader->sse);
    draft_free(&reader->draft);
    buf_free(&reader->transcript);
}
