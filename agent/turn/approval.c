/* Decides which of a reply's queries need the user's approval. No call of the reply runs until all
 * of those are decided. */
#include "agent/turn/state.h"

static void weigh_next(struct turn *turn);

static struct str statement_of(struct turn *turn, size_t index)
{
    const struct tool_request *request = &turn->calls.requests[index];
    struct err malformed; /* The tool reports that, and runs nothing. */

    if (request->refusal || index >= TOOLS_MAX_CALLS || !str_is(request->call.name, TOOL_SQL))
        return (struct str){ 0 };
    return json_get_str(json_parse(&turn->arena, request->call.input, &malformed), "sql");
}

bool agent_needs_approval(const struct agent *agent, const struct sql_plan *plan)
{
    return agent->approval == APPROVAL_ALWAYS || plan->cost < 0 ||
           plan->cost > agent->approval_cost;
}

static void request_approval(struct turn *turn, size_t index, const struct sql_plan *plan)
{
    struct arena *arena = &turn->arena;
    struct turn_approval *approval =
        ARENA_PUSH(arena, turn->summary.approvals, turn->summary.approval_count);
    struct turn_call *call = &turn->calls.shown[index];

    call->approval_id = turn_new_id(arena);
    *approval = (struct turn_approval){ call->approval_id, call->id, statement_of(turn, index),
                                        .rows = plan->rows, .cost = plan->cost };
    for (size_t i = 0; i < plan->table_count; i++)
        *ARENA_PUSH(arena, approval->tables.items, approval->tables.count) =
            arena_copy(arena, plan->tables[i]);
    review_add_notes(arena, &approval->notes, call->input);
    review_add_warnings(arena, &approval->warnings, 0, plan->warnings, plan->warning_count);
}

static void on_planned(void *ctx, const struct sql_plan *plan, const struct err *err)
{
    struct turn *turn = ctx;

    turn->planning = NULL;
    if (err) {
        audit_statement(&turn->tools.actor, statement_of(turn, turn->planned), NULL, err);
        turn_refuse_call(turn, turn->planned, err);
    } else if (agent_needs_approval(turn->agent, plan)) {
        request_approval(turn, turn->planned, plan);
    }
    turn->planned++;
    weigh_next(turn);
}

/* The model must mend a query anyway, so the user is not asked about the others yet. */
static void withdraw_requests(struct turn *turn)
{
    struct err postponed;

    err_set(&postponed, ERR_INVALID, "not run, because another query of this reply failed");
    err_hint(&postponed, "Send it again with the mended one.");
    for (size_t i = 0; i < turn->calls.count; i++) {
        if (turn->calls.shown[i].approval_id.len)
            turn_refuse_call(turn, i, &postponed);
        turn->calls.shown[i].approval_id = STR("");
    }
    turn->summary.approvals = NULL;
    turn->summary.approval_count = 0;
}

static void weigh_next(struct turn *turn)
{
    bool refused = turn->cancelled;

    for (; turn->planned < turn->calls.count && !turn->cancelled; turn->planned++) {
        struct str sql = statement_of(turn, turn->planned);

        if (str_trim(sql).len) {
            turn->planning = sql_plan(source_gateway(turn->tools.source), turn->tools.catalog, sql,
                                      on_planned, turn);
            return;
        }
    }
    for (size_t i = 0; i < turn->calls.count; i++)
        refused |= turn->calls.requests[i].refusal != NULL;
    if (refused)
        withdraw_requests(turn);
    if (turn->summary.approval_count)
        pause_turn(turn);
    else
        turn_run_calls(turn, turn->calls_done);
}

void approval_refuse_unseen(struct turn *turn)
{
    struct err unseen;

    if (turn->agent->approval != APPROVAL_ALWAYS)
        return;
    err_set(&unseen, ERR_REFUSED, "not run, because every query now needs the user's approval");
    err_hint(&unseen, "Send it again.");
    for (size_t i = 0; i < turn->calls.count; i++) {
        if (!turn->calls.shown[i].approval_id.len && str_trim(statement_of(turn, i)).len)
            turn_refuse_call(turn, i, &unseen);
    }
}

void approval_run_calls(struct turn *turn, turn_calls_cb done)
{
    turn->calls_done = done;
    turn->planned = turn->agent->approval == APPROVAL_NEVER ? turn->calls.count : 0;
    weigh_next(turn);
}
