#include "agent/llm/calls.h"

#include "agent/net/exact_json.h"

/* The only form of id that Mistral accepts is nine letters and digits. */
#define ID_LENGTH 9

static struct str invent_id(struct arena *arena)
{
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    char id[ID_LENGTH];

    for (size_t i = 0; i < sizeof(id); i++)
        id[i] = alphabet[arc4random_uniform(sizeof(alphabet) - 1)];
    return arena_copy(arena, (struct str){ id, sizeof(id) });
}

static bool id_is_taken(const struct llm_reply *reply, struct str id)
{
    for (size_t i = 0; i < reply->call_count; i++) {
        if (str_eq(reply->calls[i].id, id))
            return true;
    }
    return false;
}

/* Our parser forgives raw control characters, broken surrogates and numbers like 01; a provider's
 * does not. */
static bool may_be_refused(struct arena *arena, struct str json)
{
    for (size_t i = 0; i < json.len; i++) {
        if ((unsigned char)json.ptr[i] < ' ')
            return true;
    }
    return str_contains(json, STR("\\ud")) || str_contains(json, STR("\\uD")) ||
           !str_starts(str_trim(json), STR("{")) ||
           !exact_json_parse(arena, json, &(struct err){ 0 });
}

/* Returns the input for the tool. */
static struct str settle_input(struct draft *draft, struct part *call)
{
    struct str input = str_trim(buf_str(&call->body)).len ? buf_str(&call->body) : STR("{}");

    arena_reset(&draft->scratch);
    const cJSON *parsed = draft_parse(draft, input);
    /* Some servers encode the arguments twice. */
    if (cJSON_IsString(parsed)) {
        input = arena_copy(&draft->arena, json_str(parsed));
        parsed = draft_parse(draft, input);
    }
    if (!cJSON_IsObject(parsed)) {
        call->valid_input = STR("{}");
    } else if (may_be_refused(&draft->scratch, input)) {
        struct buf clean = { 0 };

        json_write_node(&clean, parsed);
        call->valid_input = arena_copy(&draft->arena, buf_str(&clean));
        buf_free(&clean);
    } else {
        call->valid_input = input;
    }
    call->mended |= !str_eq(call->valid_input, buf_str(&call->body));
    return input;
}

void calls_settle(struct draft *draft, struct llm_reply *reply)
{
    struct llm_call *calls = ARENA_NEW(&draft->arena, struct llm_call, draft->part_count);

    reply->calls = calls;
    for (size_t i = 0; i < draft->part_count; i++) {
        struct part *call = draft->parts[i];

        if (call->kind != PART_CALL)
            continue;
        if (!call->name.len) {
            /* Without a name it can be neither run nor echoed. */
            if (call->body.len && draft->stop == LLM_STOP_END)
                draft_fail(draft, DRAFT_UNREADABLE_CALL);
            call->kind = PART_TEXT;
            call->body.len = call->opaque.len = 0;
            continue;
        }
        if (!call->id.len || id_is_taken(reply, call->id)) {
            call->id = invent_id(&draft->arena);
            call->mended = true;
        }
        calls[reply->call_count++] =
            (struct llm_call){ call->id, call->name, settle_input(draft, call) };
    }
}
