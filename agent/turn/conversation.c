/* What the model is sent. A chat's transcript only grows, so that caches hit and signed reasoning
 * stays valid. When the model, the instructions or the catalog have changed, or the last turn
 * failed, a new transcript starts from the earlier turns' recaps. */
#include <inttypes.h>
#include <time.h>

#include "agent/turn/state.h"
#include "base/utf8.h"
#include "catalog/search.h"

#define MAX_RECAPS (12 * KIB)
#define MAX_RECAPPED_QUESTION (2 * KIB)

static size_t recap_size(const struct store_turn *turn)
{
    return min_size(turn->question.len, MAX_RECAPPED_QUESTION) + turn->answer.recap.len;
}

static void write_recaps(struct buf *out, const struct store_chat *chat)
{
    size_t first = chat->turn_count;

    for (size_t size = 0; first > 0; first--) {
        size += recap_size(&chat->turns[first - 1]);
        if (size > MAX_RECAPS && first < chat->turn_count)
            break;
    }
    if (first)
        buf_printf(out, "[The first %zu questions are left out.]\n\n", first);
    for (size_t i = first; i < chat->turn_count; i++) {
        buf_puts(out, "The user asked: ");
        utf8_add_shortened(out, chat->turns[i].question, MAX_RECAPPED_QUESTION);
        buf_printf(out, "\n%.*s\n", STR_ARG(chat->turns[i].answer.recap));
    }
}

void conversation_recall(struct turn *turn, const struct store_chat *chat)
{
    struct conversation *conversation = &turn->conversation;

    write_recaps(&conversation->recaps, chat);
    for (size_t i = 0; i < chat->turn_count; i++) {
        struct str transcript = chat->turns[i].answer.transcript;

        if (transcript.len && conversation->transcript.len)
            buf_putc(&conversation->transcript, ',');
        buf_add(&conversation->transcript, transcript);
    }
    if (chat->turn_count)
        conversation->earlier_key =
            arena_copy(&turn->arena, chat->turns[chat->turn_count - 1].answer.transcript_key);
}

static void write_system(struct turn *turn)
{
    const struct agent *agent = turn->agent;
    const char *engine = db_engine_name(source_db(agent->source));
    struct buf notes = { 0 };

    prompts_render(&notes, agent->prompts, arena_printf(&turn->arena, "dialect-%s.md", engine).ptr,
                   NULL);
    prompts_render(&turn->conversation.system, agent->prompts, "system.md",
                   (struct prompt_value[]){
                       { "dialect", source_facts(agent->source)->version },
                       { "dialect_notes", buf_str(&notes) },
                       { "max_rows", arena_printf(&turn->arena, "%zu",
                                                  source_limits(agent->source)->max_rows) },
                       { "catalog", catalog_digest(turn->tools.catalog) },
                       { 0 } });
    buf_free(&notes);
}

/* Signed reasoning is bound to the model, the system prompt and the tools. */
static struct str transcript_key(struct turn *turn)
{
    size_t count;
    const struct llm_tool *tools = tools_list(&count);
    uint64_t hash = map_hash(buf_str(&turn->conversation.system));

    for (size_t i = 0; i < count; i++)
        hash =
            hash * 31 + map_hash(str_of(tools[i].description)) + map_hash(str_of(tools[i].schema));
    return arena_printf(&turn->arena, "%s %016" PRIx64, llm_identity(turn->agent->llm), hash);
}

static void add_question(struct turn *turn, struct str recaps)
{
    const struct agent *agent = turn->agent;
    time_t local = time(NULL) + source_facts(agent->source)->utc_offset;
    struct buf background = { 0 }, message = { 0 };
    struct tm parts;
    char today[48];

    strftime(today, sizeof(today), "%A %Y-%m-%d", gmtime_r(&local, &parts));
    buf_putc(&background, '\n');
    search_write_brief(&background, turn->tools.catalog, turn->asked.question, SEARCH_BRIEF_TOKENS);
    background.len = str_trim(buf_str(&background)).len ? background.len : 0;
    if (recaps.len) {
        buf_putc(&background, '\n');
        prompts_render(&background, agent->prompts, "earlier.md",
                       (struct prompt_value[]){ { "recap", recaps }, { 0 } });
    }
    prompts_render(&message, agent->prompts, "question.md",
                   (struct prompt_value[]){ { "today", str_of(today) },
                                            { "time_zone", turn->summary.time_zone },
                                            { "background", buf_str(&background) },
                                            { "question", turn->asked.question },
                                            { 0 } });
    llm_add_user(agent->llm, &turn->conversation.transcript, buf_str(&message));
    buf_free(&background);
    buf_free(&message);
}

static void start_afresh(struct turn *turn)
{
    turn->conversation.transcript.len = turn->conversation.own_start = 0;
    add_question(turn, buf_str(&turn->conversation.recaps));
}

void conversation_open(struct turn *turn)
{
    struct conversation *conversation = &turn->conversation;

    write_system(turn);
    conversation->key = transcript_key(turn);
    if (!str_eq(conversation->key, conversation->earlier_key)) {
        start_afresh(turn);
        return;
    }
    conversation->own_start = conversation->transcript.len + strlen(",");
    add_question(turn, STR(""));
}

void conversation_prompt(struct turn *turn, const char *file)
{
    struct buf message = { 0 };

    prompts_render(&message, turn->agent->prompts, file, NULL);
    llm_add_user(turn->agent->llm, &turn->conversation.transcript, buf_str(&message));
    buf_free(&message);
}

bool conversation_shorten(struct turn *turn)
{
    struct conversation *conversation = &turn->conversation;
    size_t before = conversation->transcript.len;

    if (conversation->shortened)
        return false;
    conversation->shortened = true;
    if (turn->record.queries.len)
        buf_printf(&conversation->recaps, "For the question below, so far:\n%.*s",
                   STR_ARG(buf_str(&turn->record.queries)));
    start_afresh(turn);
    return conversation->transcript.len < before;
}

void conversation_close(struct turn *turn)
{
    struct conversation *conversation = &turn->conversation;

    /* A failed turn's transcript may be what the provider objected to, so it is never resent. */
    turn->stored.starts_transcript = true;
    if (!conversation->key.len || turn->summary.status == TURN_FAILED)
        return;
    if (turn->summary.status == TURN_STOPPED)
        llm_add_assistant(turn->agent->llm, &conversation->transcript,
                          STR("[The user stopped this answer.]"));
    turn->stored.starts_transcript = conversation->own_start == 0;
    turn->stored.transcript_key = conversation->key;
    turn->stored.transcript = str_from(buf_str(&conversation->transcript), conversation->own_start);
}

void conversation_free(struct conversation *conversation)
{
    buf_free(&conversation->system);
    buf_free(&conversation->transcript);
    buf_free(&conversation->recaps);
}
