/* What a turn adds to the audit log, usage and metrics. The tools record its statements. */
#include "agent/turn/state.h"
#include "base/metrics.h"

#define ESTIMATED_BYTES_PER_TOKEN 4

static struct metric turn_time = { "assay_turn_seconds", "How long turns took.", "status" };
static struct metric token_count = { "assay_model_tokens_total",
                                     "Tokens that the model reported; input includes cached_input.",
                                     "kind" };
static struct metric figure_count = { "assay_figures_total", "Figures checked in answers.",
                                      "status" };

void accounting_note_question(struct turn *turn)
{
    audit_record(&turn->tools.actor, "question", turn->asked.question, STR(""), NULL);
}

void accounting_note_decisions(struct turn *turn)
{
    for (size_t i = 0; i < turn->calls.count; i++) {
        const struct turn_call *call = &turn->calls.shown[i];
        struct err malformed;

        if (call->approval_id.len)
            audit_record(&turn->tools.actor, call->rejected ? "approval.reject" : "approval.grant",
                         json_get_str(json_parse(&turn->arena, call->input, &malformed), "sql"),
                         call->reason, NULL);
    }
}

static uint64_t estimate_tokens(const struct turn *turn, size_t reply_bytes)
{
    return (turn->conversation.system->text.len + turn->conversation.transcript.len + reply_bytes) /
           ESTIMATED_BYTES_PER_TOKEN;
}

/* A provider bills for a reply that is stopped halfway, though it reports no usage. */
void accounting_note_reply(struct turn *turn, const struct llm_reply *reply)
{
    const struct llm_usage *usage = reply ? &reply->usage : &(struct llm_usage){ 0 };
    uint64_t reported = usage->input_tokens + usage->output_tokens;

    if (reported)
        turn->new_tokens += reported;
    else if (reply || turn->heard_bytes || turn->cancelled)
        turn->new_tokens +=
            estimate_tokens(turn, reply ? reply->transcript.len : turn->heard_bytes);
    turn->heard_bytes = 0;
    metric_add(&token_count, "input", usage->input_tokens);
    metric_add(&token_count, "cached_input", usage->cached_input_tokens);
    metric_add(&token_count, "output", usage->output_tokens);
}

static struct str describe_answer(struct turn *turn)
{
    const struct turn_summary *summary = &turn->summary;
    size_t unsupported = turn_summary_count_unsupported(summary);

    metric_add(&figure_count, "supported", summary->figure_count - unsupported);
    metric_add(&figure_count, "unsupported", unsupported);
    return arena_printf(&turn->arena, "confidence %s; figures %zu, unsupported %zu; warnings %zu",
                        turn_confidence_name(summary->confidence), summary->figure_count,
                        unsupported, summary->warnings.count);
}

void accounting_note_end(struct turn *turn)
{
    const struct turn_summary *summary = &turn->summary;
    const struct actor *actor = &turn->tools.actor;

    if (turn->agent->quota)
        quota_charge(turn->agent->quota, turn->account, !turn->decisions, turn->new_tokens);
    metric_time(&turn_time, turn_status_name(summary->status),
                (double)(uv_hrtime() - turn->started_ns) / 1e9);
    if (summary->status == TURN_COMPLETE)
        audit_record(actor, "answer", turn->asked.question, describe_answer(turn), NULL);
    else if (summary->status != TURN_AWAITING_APPROVAL)
        audit_record(actor, "answer", turn->asked.question, STR(""), &summary->err);
    for (size_t i = 0; summary->status == TURN_AWAITING_APPROVAL && i < summary->approval_count;
         i++)
        audit_record(actor, "approval.request", summary->approvals[i].sql, STR(""), NULL);
}
