/* assay ask */
#include <stdio.h>
#include <unistd.h>

#include "agent/auth/auth.h"
#include "agent/turn/answer.h"
#include "cli/terminal.h"
#include "cli/wiring.h"

#define MAX_TABLE_ROWS 50

struct asking {
    const struct invocation *invocation;
    struct turn *turn;
    struct answer answer;
    bool done;
    int status;
};

static void show_progress(const struct turn_event *event)
{
    struct buf line = { 0 };

    if (event->type == TURN_STEP_START)
        buf_puts(&line, "Thinking");
    else if (event->type == TURN_CALL)
        terminal_add_text(
            &line, event->call->explanation.len ? event->call->explanation : event->call->name,
            false);
    else if (event->type == TURN_OUTCOME && event->outcome->err)
        terminal_add_text(&line, event->outcome->for_model, false);
    if (line.len)
        fprintf(stderr, "\x1b[2m· %s\x1b[0m\n", buf_cstr(&line));
    buf_free(&line);
}

static void add_readable(struct buf *out, const struct turn_event *event)
{
    struct buf suggestions = { 0 };

    if (event->type == TURN_PROSE && !event->is_reasoning) {
        terminal_add_text(out, event->delta, true);
    } else if (event->type == TURN_PROSE_END && !event->is_reasoning) {
        buf_putc(out, '\n');
    } else if (event->type == TURN_OUTCOME && event->outcome->result) {
        terminal_add_text(out, str_trim(event->outcome->result->sql), true);
        buf_puts(out, "\n\n");
        terminal_add_result(out, event->outcome->result, MAX_TABLE_ROWS);
        buf_putc(out, '\n');
    } else if (event->type == TURN_END && event->summary->suggestion_count) {
        answer_write_suggestions(&suggestions, event->summary);
        terminal_add_text(out, str_from(buf_str(&suggestions), strlen("\n")), true);
        buf_putc(out, '\n');
        buf_free(&suggestions);
    }
}

static void on_event(void *ctx, const struct turn_event *event)
{
    struct asking *asking = ctx;
    const struct turn_summary *summary = event->summary;
    struct buf out = { 0 };

    if (isatty(STDERR_FILENO))
        show_progress(event);
    if (asking->invocation->json)
        answer_event(&asking->answer, event);
    else
        add_readable(&out, event);

    asking->done = event->type == TURN_END;
    if (asking->done && summary->status != TURN_COMPLETE) {
        asking->status = command_fail(asking->invocation, &summary->err);
    } else if (asking->done && asking->invocation->json) {
        answer_write_json(&out, &asking->answer, turn_chat(asking->turn).id, summary);
        buf_putc(&out, '\n');
    }
    command_print(&out);
}

static void cancel(void *turn)
{
    turn_cancel(turn);
}

static int run(struct invocation *invocation)
{
    struct asking asking = { .invocation = invocation };
    struct agent agent = { 0 };
    struct buf question = { 0 };
    struct err err;

    if (command_read_operand(invocation, &question, &err) && wire_agent(invocation, &agent, &err)) {
        struct turn_request request = {
            .chat = { str_of(command_option(invocation, "chat")), AUTH_ADMINISTRATOR },
            .question = buf_str(&question),
        };

        asking.turn = turn_start(&agent, &request, on_event, &asking, &err);
    }
    if (asking.turn)
        command_wait(invocation->loop, &asking.done, cancel, asking.turn);
    else
        asking.status = command_fail(invocation, &err);
    wire_close_agent(&agent);
    answer_free(&asking.answer);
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
