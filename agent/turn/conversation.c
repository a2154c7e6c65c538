/* What the model is sent. A chat's transcript only grows, so that caches hit and signed reasoning
 * stays valid. When the model, the instructions or the catalog have changed, the last turn failed,
 * or the context is full, a new transcript starts from plain recaps. */
#include <inttypes.h>
#include <time.h>

#include "agent/turn/state.h"
#include "base/utf8.h"
#include "catalog/search.h"

/* A token is about 3.5 bytes of such text; counting 3 leaves room for the reply. */
#define BYTES_PER_TOKEN 3
#define MAX_RECAPS (12 * KIB)
#define MAX_RECAPPED_QUESTION (2 * KIB)
#define LEAN_BRIEF_TOKENS 1000

static size_t budget(const struct turn *turn)
{
    return (size_t)turn->agent->context_tokens * BYTES_PER_TOKEN;
}

static bool is_private(const struct turn *turn)
{
    return turn->tools.policy & TOOLS_PRIVATE;
}

static void write_recaps(struct turn *turn, const struct store_turn *earlier, size_t count)
{
    struct buf *out = &turn->conversation.recaps;
    size_t first = count, room = min_size(MAX_RECAPS, budget(turn) / 8);

    for (size_t size = 0; first > 0; first--) {
        size += min_size(earlier[first - 1].question.len, MAX_RECAPPED_QUESTION) +
                earlier[first - 1].answer.recap.len;
        if (size > room && first < count)
            break;
    }
    if (first)
        buf_printf(out, "[The first %zu questions are left out.]\n\n", first);
    for (size_t i = first; i < count; i++) {
        const struct store_answer *answer = &earlier[i].answer;

        buf_puts(out, "The user asked: ");
        utf8_add_shortened(out, earlier[i].question, MAX_RECAPPED_QUESTION);
        buf_printf(out, "\n%.*s\n",
                   STR_ARG(answer->is_private || !is_private(turn) ? answer->recap : STR("")));
    }
}

static void join(struct buf *transcript, struct str more)
{
    if (transcript->len && more.len)
        buf_putc(transcript, ',');
    buf_add(transcript, more);
}

void conversation_recall(struct turn *turn, const struct store_turn *earlier, size_t count)
{
    struct conversation *conversation = &turn->conversation;

    write_recaps(turn, earlier, count);
    for (size_t i = 0; i < count; i++)
        join(&conversation->transcript, earlier[i].answer.transcript);
    conversation->own_start = conversation->transcript.len + (conversation->transcript.len > 0);
    if (count)
        conversation->earlier_key =
            arena_copy(&turn->arena, earlier[count - 1].answer.transcript_key);
}

void conversation_resume(struct turn *turn, const struct store_answer *paused, struct str key)
{
    join(&turn->conversation.transcript, paused->transcript);
    turn->conversation.earlier_key = key;
}

static struct str render(struct turn *turn, const char *file, const struct prompt_value *values)
{
    struct buf text = { 0 };

    prompts_render(&text, turn->agent->prompts, file, values);
    return turn_keep(turn, &text);
}

static struct str describe_catalog(struct turn *turn)
{
    if (turn->tools.policy & TOOLS_PLAIN)
        return render(turn, "catalog-unread.md", NULL);
    if (turn->conversation.lean)
        return render(turn, "catalog-left-out.md", NULL);
    return catalog_digest(turn->tools.catalog);
}

/* Signed reasoning is bound to the model, the system prompt and the tools. */
static struct str transcript_key(struct turn *turn)
{
    const struct conversation *conversation = &turn->conversation;
    uint64_t hash = conversation->system->hash;

    for (size_t i = 0; i < conversation->tool_count; i++)
        hash = hash * 31 + map_hash(str_of(conversation->tools[i].description)) +
               map_hash(str_of(conversation->tools[i].schema));
    return arena_printf(&turn->arena, "%s %u %016" PRIx64, llm_identity(turn->agent->llm),
                        turn->tools.policy, hash);
}

/* Offers semanticSearch where it can run, and says on what. */
static struct str offer_semantic_search(struct turn *turn)
{
    struct tool_context *tools = &turn->tools;
    struct buf columns = { 0 };

    if ((tools->policy & (TOOLS_APPROVED | TOOLS_PLAIN)) ||
        !semantic_write_columns(&columns, tools->semantic, tools->source, tools->catalog))
        return STR("");
    tools->policy |= TOOLS_INDEXED;
    return render(turn, "semantic.md",
                  (struct prompt_value[]){ { "columns", turn_keep(turn, &columns) }, { 0 } });
}

static void write_system(struct turn *turn)
{
    struct conversation *conversation = &turn->conversation;
    const struct source *source = turn->tools.source;
    struct str dialect =
        arena_printf(&turn->arena, "dialect-%s.md", db_engine_name(source_db(source)));
    struct buf text = { 0 };

    prompts_render(
        &text, turn->agent->prompts, "system.md",
        (struct prompt_value[]){
            { "dialect", source_facts(source)->version },
            { "dialect_notes", render(turn, dialect.ptr, NULL) },
            { "max_rows", arena_printf(&turn->arena, "%zu", source_limits(source)->max_rows) },
            { "private", is_private(turn) ? render(turn, "private.md", NULL) : STR("") },
            { "semantic", offer_semantic_search(turn) },
            { "catalog", describe_catalog(turn) },
            { 0 } });
    llm_system_unref(conversation->system);
    conversation->system = llm_share_system(turn->agent->llm, buf_str(&text));
    buf_free(&text);

    bool sees_all = !conversation->lean && catalog_digest_is_whole(turn->tools.catalog);
    conversation->tool_count =
        tools_list(turn->tools.policy | (sees_all ? TOOLS_SEES_ALL : 0), conversation->tools);
    conversation->key = transcript_key(turn);
}

static void write_brief(struct buf *out, const struct turn *turn)
{
    size_t tokens = min_size(SEARCH_BRIEF_TOKENS, turn->agent->context_tokens / 4);
    struct search_question question = { turn->asked.question, turn->conversation.nearness };

    if (turn->tools.policy & TOOLS_PLAIN)
        return;
    if (turn->conversation.lean)
        search_write_matches(out, turn->tools.catalog, question,
                             min_size(tokens, LEAN_BRIEF_TOKENS));
    else
        search_write_brief(out, turn->tools.catalog, question, tokens);
}

static void add_paragraph(struct buf *out, struct str text)
{
    if (!str_trim(text).len)
        return;
    buf_putc(out, '\n');
    buf_add(out, str_trim(text));
    buf_putc(out, '\n');
}

static void add_question(struct turn *turn, struct str recaps)
{
    time_t local = time(NULL) + source_facts(turn->tools.source)->utc_offset;
    struct buf brief = { 0 }, background = { 0 };
    struct tm parts;
    char today[48];

    strftime(today, sizeof(today), "%A %Y-%m-%d", gmtime_r(&local, &parts));
    write_brief(&brief, turn);
    add_paragraph(&background, buf_str(&brief));
    if (recaps.len)
        add_paragraph(&background, render(turn, "earlier.md",
                                          (struct prompt_value[]){ { "recap", recaps }, { 0 } }));
    llm_add_user(turn->agent->llm, &turn->conversation.transcript,
                 render(turn, "question.md",
                        (struct prompt_value[]){ { "today", str_of(today) },
                                                 { "time_zone", turn->summary.time_zone },
                                                 { "background", buf_str(&background) },
                                                 { "question", turn->asked.question },
                                                 { 0 } }));
    buf_free(&brief);
    buf_free(&background);
}

static void add_progress(struct turn *turn)
{
    struct conversation *conversation = &turn->conversation;
    struct buf progress = { 0 };

    utf8_add_shortened(&progress, buf_str(&turn->record.queries), budget(turn) / 8);
    utf8_add_shortened(&progress, buf_str(&conversation->latest_results),
                       budget(turn) / (conversation->lean ? 8 : 4));
    if (progress.len)
        llm_add_user(turn->agent->llm, &conversation->transcript,
                     render(turn, "progress.md",
                            (struct prompt_value[]){ { "progress", buf_str(&progress) }, { 0 } }));
    if (conversation->latest_prompt.len)
        llm_add_user(turn->agent->llm, &conversation->transcript,
                     buf_str(&conversation->latest_prompt));
    buf_free(&progress);
}

static void start_afresh(struct turn *turn)
{
    struct conversation *conversation = &turn->conversation;

    conversation->transcript.len = conversation->own_start = 0;
    conversation->stale = false;
    add_question(turn, buf_str(&conversation->recaps));
    add_progress(turn);
}

void conversation_open(struct turn *turn)
{
    struct conversation *conversation = &turn->conversation;

    conversation->lean |= catalog_digest(turn->tools.catalog).len > budget(turn) / 2;
    write_system(turn);
    conversation->stale = !str_eq(conversation->key, conversation->earlier_key);
    if (turn->decisions)
        return;
    if (conversation->stale)
        start_afresh(turn);
    else
        add_question(turn, STR(""));
}

void conversation_prompt(struct turn *turn, const char *file, const struct prompt_value *values)
{
    struct conversation *conversation = &turn->conversation;
    struct str message = render(turn, file, values);

    add_paragraph(&conversation->latest_prompt, message);
    llm_add_user(turn->agent->llm, &conversation->transcript, message);
}

void conversation_add_results(struct turn *turn, const struct llm_tool_result *results,
                              size_t count)
{
    struct conversation *conversation = &turn->conversation;

    conversation->latest_prompt.len = conversation->latest_results.len = 0;
    for (size_t i = 0; i < count; i++)
        add_paragraph(&conversation->latest_results, results[i].text);
    if (conversation->stale)
        start_afresh(turn);
    else
        llm_add_results(turn->agent->llm, &conversation->transcript, results, count);
}

static size_t request_size(const struct conversation *conversation)
{
    size_t size = conversation->system->text.len + conversation->transcript.len;

    for (size_t i = 0; i < conversation->tool_count; i++)
        size += strlen(conversation->tools[i].description) + strlen(conversation->tools[i].schema);
    return size;
}

bool conversation_shorten(struct turn *turn)
{
    struct conversation *conversation = &turn->conversation;
    size_t before = request_size(conversation);

    start_afresh(turn);
    if (request_size(conversation) >= before && !conversation->lean) {
        conversation->lean = true;
        write_system(turn);
        start_afresh(turn);
    }
    return request_size(conversation) < before;
}

void conversation_fit(struct turn *turn)
{
    while (request_size(&turn->conversation) > budget(turn) && conversation_shorten(turn))
        continue;
}

void conversation_close(struct turn *turn)
{
    struct conversation *conversation = &turn->conversation;
    enum turn_status status = turn->summary.status;

    /* A failed turn's transcript may be what the provider objected to, so it is never resent. */
    turn->stored.starts_transcript = true;
    if (!conversation->key.len || conversation->stale || status == TURN_FAILED)
        return;
    if (status == TURN_STOPPED)
        llm_add_assistant(turn->agent->llm, &conversation->transcript,
                          STR("[The user stopped this answer.]"));
    turn->stored.starts_transcript = conversation->own_start == 0;
    turn->stored.transcript = str_from(buf_str(&conversation->transcript), conversation->own_start);
    /* A paused transcript ends in calls with no results, so no new question can follow it. */
    if (status != TURN_AWAITING_APPROVAL)
        turn->stored.transcript_key = conversation->key;
}

void conversation_free(struct conversation *conversation)
{
    llm_system_unref(conversation->system);
    buf_free(&conversation->transcript);
    buf_free(&conversation->recaps);
    buf_free(&conversation->latest_results);
    buf_free(&conversation->latest_prompt);
}
