/* assay ask */
#include <stdio.h>
#include <unistd.h>

#include "agent/turn/answer.h"
#include "cli/consent.h"
#include "cli/terminal.h"
#include "cli/verdict.h"
#include "cli/wiring.h"

#define MAX_TABLE_ROWS 50
#define TICK_MS 5000

struct asking {
    struct invocation *invocation;
    struct turn *turn;
    struct str chat_id;
    struct answer answer;
    struct consent consent;
    struct timer *ticker;
    unsigned waited_ms; /* Since the last line of progress. */
    bool done;
    int status;
};

/* A local model can read its prompt for minutes. */
static void on_tick(void *ctx)
{
    struct asking *asking = ctx;

    asking->waited_ms += TICK_MS;
    terminal_show_progress("  Still waiting, after %u s; Ctrl-C stops it",
                           asking->waited_ms / 1000);
    timer_start(asking->ticker, TICK_MS);
}

static void show_progress(struct asking *asking, const struct turn_event *event)
{
    struct buf line = { 0 };

    if (event->type == TURN_STEP_START)
        buf_puts(&line, "Thinking");
    else if (event->type == TURN_SUPERSEDED)
        buf_puts(&line, "Correcting figures that were not found in the results");
    else if (event->type == TURN_CALL)
        terminal_add_text(
            &line, event->call->explanation.len ? event->call->explanation : event->call->name,
            false);
    else if (event->type == TURN_OUTCOME && event->outcome->err)
        terminal_add_text(&line, event->outcome->output, false);
    if (line.len || event->type == TURN_OUTCOME || event->type == TURN_END) {
        terminal_clear_progress();
        asking->waited_ms = 0;
        timer_start(asking->ticker, TICK_MS);
    }
    if (line.len)
        fprintf(stderr, "\x1b[2m· %s\x1b[0m\n", buf_cstr(&line));
    buf_free(&line);
}

static void add_result(struct buf *out, const struct sql_result *result)
{
    terminal_add_text(out, str_trim(result->sql), true);
    buf_puts(out, "\n\n");
    terminal_add_result(out, result, MAX_TABLE_ROWS);
    buf_putc(out, '\n');
}

/* The answer is printed only now, since a terminal cannot take a draft back. */
static void add_ending(struct buf *out, struct asking *asking, const struct turn_summary *summary)
{
    if (!turn_summary_ok(summary)) {
        asking->status = command_fail(asking->invocation, &summary->err);
    } else if (asking->invocation->json) {
        answer_write_json(out, &asking->answer, asking->chat_id, summary);
        buf_putc(out, '\n');
    } else if (summary->status == TURN_AWAITING_APPROVAL) {
        consent_note(&asking->consent, summary);
    } else {
        verdict_write(out, summary);
    }
}

static void show_how_to_go_on(const struct asking *asking, const struct turn_summary *summary)
{
    bool asked_back = summary->mode == TURN_ASKED_BACK;

    if (summary->status == TURN_COMPLETE && (asked_back || isatty(STDERR_FILENO)))
        fprintf(stderr, "\nTo %s: assay ask --chat %s \"…\"\n", asked_back ? "reply" : "follow up",
                asking->chat_id.ptr);
}

static void on_event(void *ctx, const struct turn_event *event)
{
    struct asking *asking = ctx;
    struct buf out = { 0 };

    if (isatty(STDERR_FILENO))
        show_progress(asking, event);
    if (asking->invocation->json)
        answer_event(&asking->answer, event);
    else if (event->type == TURN_OUTCOME && event->outcome->result)
        add_result(&out, event->outcome->result);
    asking->done = event->type == TURN_END;
    if (asking->done)
        add_ending(&out, asking, event->summary);
    command_print(&out);
    if (asking->done && !asking->invocation->json)
        show_how_to_go_on(asking, event->summary);
}

static void cancel(void *turn)
{
    turn_cancel(turn);
}

/* Runs the turn, and again after each pause for approval. */
static bool converse(struct asking *asking, const struct agent *agent, struct turn_request request,
                     struct err *err)
{
    struct consent *consent = &asking->consent;

    for (;;) {
        asking->done = false;
        asking->turn = turn_start(agent, &request, on_event, asking, err);
        consent->count = 0;
        if (!asking->turn)
            return false;
        asking->chat_id = arena_copy(&consent->arena, turn_chat(asking->turn).id);
        command_wait(agent->loop, &asking->done, cancel, asking->turn);
        timer_stop(asking->ticker);
        if (consent->count == 0)
            return true;

        request.chat_id = asking->chat_id;
        request.decisions = consent_ask(consent);
        request.decision_count = consent->count;
        if (!request.decisions) {
            err_set(err, ERR_CANCELLED, "the query was not approved, so it did not run");
            return err_hint(err, "It still waits in the page, at /chat/%s.", asking->chat_id.ptr);
        }
    }
}

static int run(struct invocation *invocation)
{
    struct asking asking = { .invocation = invocation };
    struct turn_request request = {
        .account = &account_operator,
        .via = "cli",
        .chat_id = str_of(command_option(invocation, "chat")),
    };
    struct agent agent = { 0 };
    struct buf question = { 0 };
    struct err err;

    bool ok =
        command_read_operand(invocation, &question, &err) && wire_agent(invocation, &agent, &err);
    request.question = buf_str(&question);
    asking.ticker = timer_new(invocation->loop, on_tick, &asking);
    if (ok)
        wire_mention_defaults(invocation, agent_source(&agent));
    if (!ok || !converse(&asking, &agent, request, &err))
        asking.status = command_fail(invocation, &err);
    timer_free(asking.ticker);
    wire_close_agent(&agent);
    answer_free(&asking.answer);
    arena_free(&asking.consent.arena);
    buf_free(&question);
    return asking.status;
}

const struct command command_ask = {
    .name = "ask",
    .operand = "QUESTION",
    .summary = "Answers one question in the terminal",
    .has_json = true,
    .options = { { "chat", "ID", "The chat to go on with, or to start" } },
    .run = run,
};
