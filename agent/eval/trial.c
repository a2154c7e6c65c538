#include "agent/eval/trial.h"

#include "agent/eval/compare.h"
#include "agent/eval/wording.h"
#include "agent/tools/greeting.h"
#include "base/timestamp.h"

struct results {
    struct sql_result **items;
    size_t count;
};

struct trial {
    const struct agent *agent;
    const struct question *question;
    struct catalog *catalog;
    trial_cb done;
    void *ctx;
    struct arena arena;

    /* One of these is set. */
    struct source_op *querying;
    struct turn *turn;
    struct llm_op *probing;
    bool cancelled;

    size_t next_gold;
    struct results gold;
    struct results latest; /* Of the last round that had any. */
    bool round_is_new;
    uint64_t started_ns;
    struct score score;
};

static void keep_result(struct trial *trial, struct results *results, struct sql_result *result)
{
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers.
    *ARENA_PUSH(&trial->arena, results->items, results->count) = sql_result_ref(result);
}

static void drop_results(struct results *results)
{
    for (size_t i = 0; i < results->count; i++)
        sql_result_unref(results->items[i]);
    *results = (struct results){ 0 };
}

static void finish(struct trial *trial, const struct err *err)
{
    trial->done(trial->ctx, err ? NULL : &trial->score, err);
    drop_results(&trial->gold);
    drop_results(&trial->latest);
    arena_free(&trial->arena);
    free(trial);
}

static bool finish_if_cancelled(struct trial *trial)
{
    struct err err;

    if (!trial->cancelled)
        return false;
    err_set(&err, ERR_CANCELLED, "cancelled");
    finish(trial, &err);
    return true;
}

static void give(struct trial *trial, enum grade grade, const char *reason)
{
    trial->score.grade = grade;
    trial->score.reason = arena_copy(&trial->arena, str_of(reason));
}

static const struct sql_result *find_match(const struct trial *trial, bool is_ordered)
{
    for (size_t i = 0; i < trial->latest.count; i++) {
        for (size_t j = 0; j < trial->gold.count; j++) {
            if (compare_results(trial->gold.items[j]->rows, trial->latest.items[i]->rows,
                                is_ordered))
                return trial->latest.items[i];
        }
    }
    return NULL;
}

static const char *describe_miss(struct trial *trial, const struct sql_result *last)
{
    if (!trial->gold.count)
        return "it answered a question that the data cannot";
    if (!last)
        return "the answer rests on no result";
    if (last->rows->cut != DB_WHOLE)
        return "its result is truncated";
    if (find_match(trial, false))
        return "the rows are in the wrong order";

    size_t count = last->rows->row_count, wanted = trial->gold.items[0]->rows->row_count;
    if (count == wanted)
        return "its values are not the gold query's";
    return arena_printf(&trial->arena, "it has %zu row%s, and the gold query %zu", count,
                        count == 1 ? "" : "s", wanted)
        .ptr;
}

static void judge(struct trial *trial, const struct turn_summary *summary)
{
    const struct results *latest = &trial->latest;
    const struct sql_result *match = find_match(trial, trial->question->is_ordered);
    const struct sql_result *last = latest->count ? latest->items[latest->count - 1] : NULL;
    /* Beside a result, a later "cannot tell" is only a caveat. */
    struct str lead = last ? wording_first_sentence(summary->answer) : summary->answer;
    bool asked_back = summary->mode == TURN_ASKED_BACK;
    bool declined = asked_back || wording_declines(lead);

    if (last)
        trial->score.sql = (match ? match : last)->sql;
    if (summary->status != TURN_COMPLETE)
        give(trial, GRADE_FAILED, summary->err.message);
    else if (trial->gold.count ? match && !asked_back : declined)
        give(trial, GRADE_RIGHT, NULL);
    else if (!declined)
        give(trial, GRADE_WRONG, describe_miss(trial, last));
    else
        give(trial, GRADE_DECLINED, asked_back ? "it asked back" : "it said that it cannot tell");
}

static void on_probed(void *trial, const struct err *err)
{
    finish(trial, err);
}

/* Asking again would not help with these, whereas a busy provider is no fault of the model's. */
static bool may_be_models_fault(const struct err *err)
{
    return (err->code == ERR_MODEL || err->code == ERR_TOO_LARGE) && !err->retry_after_s;
}

static void on_turn_end(struct trial *trial, const struct turn_summary *summary)
{
    struct score *score = &trial->score;
    bool complete = summary->status == TURN_COMPLETE;

    trial->turn = NULL;
    if (finish_if_cancelled(trial))
        return;
    if (!complete && !may_be_models_fault(&summary->err)) {
        finish(trial, &summary->err);
        return;
    }
    score->ms = (uv_hrtime() - trial->started_ns) / NS_PER_MS;
    score->rounds = summary->rounds;
    score->usage = summary->usage;
    score->answer = arena_copy(&trial->arena, summary->answer);
    if (summary->confidence != CONFIDENCE_NONE)
        score->confidence = str_of(turn_confidence_name(summary->confidence));
    judge(trial, summary);
    /* A failure counts against the model only if the provider can still answer a trivial request.
     */
    if (complete)
        finish(trial, NULL);
    else
        trial->probing = greeting_start(trial->agent->llm, on_probed, trial);
}

static void on_event(void *ctx, const struct turn_event *event)
{
    struct trial *trial = ctx;

    if (event->type == TURN_STEP_START) {
        trial->round_is_new = true;
    } else if (event->type == TURN_OUTCOME && !event->outcome->err &&
               event->outcome->product == TOOL_MAKES_RESULT) {
        if (trial->round_is_new)
            drop_results(&trial->latest);
        trial->round_is_new = false;
        keep_result(trial, &trial->latest, event->outcome->result);
    } else if (event->type == TURN_END) {
        on_turn_end(trial, event->summary);
    }
}

static void ask(struct trial *trial)
{
    /* Each question replaces the last, so the store does not grow. */
    struct turn_request request = {
        .account = &account_operator,
        .via = "cli",
        .chat_id = STR("eval"),
        .question = trial->question->text,
        .question_id = STR("eval"),
        .replaces = true,
        .catalog = trial->catalog,
    };
    struct err err;

    trial->started_ns = uv_hrtime();
    trial->turn = turn_start(trial->agent, &request, on_event, trial, &err);
    if (!trial->turn)
        finish(trial, &err);
}

static void on_gold(void *ctx, struct sql_result *result, const struct err *err);

static void advance(struct trial *trial)
{
    const struct catalog_texts *gold = &trial->question->gold;

    trial->querying = NULL;
    if (finish_if_cancelled(trial))
        return;
    if (trial->next_gold < gold->count)
        trial->querying = source_query(agent_source(trial->agent), gold->items[trial->next_gold++],
                                       on_gold, trial);
    else if (gold->count && !trial->gold.count)
        finish(trial, NULL);
    else
        ask(trial);
}

static void on_gold(void *ctx, struct sql_result *result, const struct err *err)
{
    struct trial *trial = ctx;

    if (err && (err->code == ERR_UNAVAILABLE || err->code == ERR_INTERNAL)) {
        finish(trial, err);
        return;
    }
    if (err)
        give(trial, GRADE_SKIPPED,
             arena_printf(&trial->arena, "the gold query failed: %s", err->message).ptr);
    else if (result->rows->cut != DB_WHOLE)
        give(trial, GRADE_SKIPPED,
             "the gold result is truncated; raise ASSAY_MAX_ROWS or ASSAY_MAX_RESULT_BYTES");
    else
        keep_result(trial, &trial->gold, result);
    advance(trial);
}

static void on_ready(void *trial, const struct err *err)
{
    if (err)
        finish(trial, err);
    else
        advance(trial);
}

struct trial *trial_start(const struct agent *agent, const struct question *question,
                          struct catalog *catalog, trial_cb done, void *ctx)
{
    struct trial *trial = NEW(struct trial);

    *trial = (struct trial){ agent, question, catalog,
                             done,  ctx,      .score = { question->id, question->text } };
    trial->querying = source_prepare(agent_source(agent), SOURCE_NEEDS_FACTS, on_ready, trial);
    return trial;
}

void trial_cancel(struct trial *trial)
{
    trial->cancelled = true;
    if (trial->querying)
        source_cancel(trial->querying);
    if (trial->turn)
        turn_cancel(trial->turn);
    if (trial->probing)
        llm_cancel(trial->probing);
}
