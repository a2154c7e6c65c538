/* assay eval */
#include "agent/eval/journal.h"
#include "agent/eval/trial.h"
#include "base/log.h"
#include "base/utf8.h"
#include "cli/eval_report.h"
#include "cli/eval_settings.h"
#include "cli/terminal.h"
#include "cli/wiring.h"

#define MAX_ID_WIDTH 48

struct evaluation {
    struct invocation *invocation;
    struct agent agent;
    struct catalog *catalog;
    struct questions questions;
    struct buf settings;
    struct journal journal;
    struct score *scores; /* One for each question, up to count. */
    size_t count;

    bool done; /* With the running trial. */
    struct err err;
};

/* Takes 0.8, 80% or 80. Leaves it negative if there is no such option. */
static bool read_min_accuracy(const char *text, double *least, struct err *err)
{
    char *end;

    *least = -1;
    if (!text)
        return true;
    *least = strtod(text, &end);
    if (*end == '%' || *least > 1)
        *least /= 100;
    return (end != text && !end[*end == '%'] && *least >= 0 && *least <= 1) ||
           err_set(err, ERR_INVALID, "--min-accuracy must be a share like 0.8 or 80%%, not \"%s\"",
                   text);
}

static bool check_agent(const struct agent *agent, struct err *err)
{
    if (!agent->llm) {
        err_set(err, ERR_MODEL, "there is no model to evaluate");
        return err_hint(err, "Set ANTHROPIC_API_KEY, OPENAI_API_KEY or OPENAI_BASE_URL.");
    }
    if (agent->approval != APPROVAL_NEVER) {
        err_set(err, ERR_INVALID, "ASSAY_APPROVAL is set, but nobody approves an eval's queries");
        return err_hint(err, "Pass --approval never to let them run.");
    }
    return true;
}

static bool prepare(struct evaluation *evaluation, struct err *err)
{
    struct invocation *invocation = evaluation->invocation;
    struct agent *agent = &evaluation->agent;
    struct questions *questions = &evaluation->questions;
    const char *file = invocation->operand, *db = command_option(invocation, "db");
    const char *results = command_option(invocation, "results");

    if (db && !file)
        return err_set(err, ERR_INVALID, "--db picks questions from a file, and none is named");
    if (file && !questions_read(questions, file, db, err))
        return false;
    agent->is_plain = command_option(invocation, "plain") != NULL;
    if (!wire_forgetful_agent(invocation, agent, err) || !check_agent(agent, err))
        return false;
    wire_mention_defaults(invocation, agent_source(agent));
    if (!wire_await_source(agent->loop, agent_source(agent), SOURCE_NEEDS_FACTS, err))
        return false;
    evaluation->catalog = catalog_ref(source_catalog(agent_source(agent)));
    if (!file && !questions_from_catalog(questions, evaluation->catalog, err))
        return false;
    evaluation->scores = ARENA_NEW(&questions->arena, struct score, questions->count);
    eval_settings_write(&evaluation->settings, &invocation->settings, agent, questions);
    return !results ||
           journal_open(&evaluation->journal, results, buf_str(&evaluation->settings), err);
}

static void on_scored(void *ctx, const struct score *score, const struct err *err)
{
    struct evaluation *evaluation = ctx;
    struct err unwritten;

    evaluation->done = true;
    if (err)
        evaluation->err = *err;
    else if (!journal_add(&evaluation->journal, score, &unwritten))
        evaluation->err = unwritten;
}

static void cancel(void *trial)
{
    trial_cancel(trial);
}

static bool ask(struct evaluation *evaluation, const struct question *question)
{
    struct catalog *catalog = question_catalog(question, evaluation->catalog, &evaluation->err);

    if (!catalog)
        return false;
    terminal_show_progress("Asking question %zu of %zu…", evaluation->count + 1,
                           evaluation->questions.count);
    evaluation->done = false;
    command_wait(evaluation->agent.loop, &evaluation->done, cancel,
                 trial_start(&evaluation->agent, question, catalog, on_scored, evaluation));
    terminal_clear_progress();
    catalog_unref(catalog);
    return evaluation->err.code == ERR_NONE;
}

static size_t id_width(const struct questions *questions)
{
    size_t width = strlen("id");

    for (size_t i = 0; i < questions->count; i++)
        width = max_size(width, utf8_count(questions->items[i].id));
    return min_size(width, MAX_ID_WIDTH);
}

static void explain_stop(const struct evaluation *evaluation, struct err *err)
{
    const char *results = evaluation->journal.path;

    *err = evaluation->err;
    if (err->code == ERR_CANCELLED)
        err_set(err, ERR_CANCELLED, "stopped after %zu of %zu questions", evaluation->count,
                evaluation->questions.count);
    if (results)
        err_hint(err, "%s%sThe same command resumes from %s.", err->hint, err->hint[0] ? " " : "",
                 results);
    else if (!err->hint[0])
        err_hint(err, "With --results FILE, a run resumes where it stopped.");
}

static bool score_all(struct evaluation *evaluation, struct err *err)
{
    size_t width = id_width(&evaluation->questions);

    for (size_t i = 0; i < evaluation->questions.count; i++) {
        const struct question *question = &evaluation->questions.items[i];
        struct buf out = { 0 };

        if (!journal_find(&evaluation->journal, question->id) && !ask(evaluation, question)) {
            explain_stop(evaluation, err);
            return false;
        }
        evaluation->scores[evaluation->count++] = *journal_find(&evaluation->journal, question->id);
        if (evaluation->invocation->json)
            continue;
        if (i == 0)
            eval_report_head(&out, width);
        eval_report_score(&out, &evaluation->scores[i], width);
        command_print(&out);
    }
    return true;
}

static int conclude(const struct evaluation *evaluation, double least)
{
    struct totals totals = totals_of(evaluation->scores, evaluation->count);
    size_t skipped = totals.grades[GRADE_SKIPPED];
    struct buf out = { 0 };

    if (evaluation->invocation->json)
        eval_report_json(&out, buf_str(&evaluation->settings), &totals, evaluation->scores,
                         evaluation->count);
    else if (totals.scored)
        eval_report_totals(&out, &totals);
    command_print(&out);

    if (!totals.scored)
        log_line(
            "no gold query gave a result. Check that DATABASE_URL is the questions' database.");
    else if (totals.accuracy < least - 1e-9)
        log_line("the accuracy of %.4g%% is below --min-accuracy, %g%%", totals.accuracy * 100,
                 least * 100);
    else if (skipped && least >= 0)
        log_line("--min-accuracy needs every question scored, and %zu %s skipped", skipped,
                 skipped == 1 ? "was" : "were");
    else
        return EXIT_SUCCESS;
    return EXIT_FAILURE;
}

static int run(struct invocation *invocation)
{
    struct evaluation evaluation = { .invocation = invocation };
    struct err err;
    double least;

    if (!read_min_accuracy(command_option(invocation, "min-accuracy"), &least, &err))
        return command_misused(invocation, &err);

    int status = prepare(&evaluation, &err) && score_all(&evaluation, &err)
                     ? conclude(&evaluation, least)
                     : command_fail(invocation, &err);
    journal_close(&evaluation.journal);
    catalog_unref(evaluation.catalog);
    wire_close_agent(&evaluation.agent);
    arena_free(&evaluation.questions.arena);
    buf_free(&evaluation.settings);
    return status;
}

const struct command command_eval = {
    .name = "eval",
    .operand = "[FILE.jsonl]",
    .summary = "Scores the model's answers against a file's gold SQL, or the verified queries",
    .has_json = true,
    .options = { { "db", "NAME", "Ask only the file's questions about this database" },
                 { "results", "FILE", "Keep the scores here, and resume from them" },
                 { "min-accuracy", "SHARE", "Exit with 1 below this, such as 0.8 or 80%" },
                 { "plain", NULL, "The baseline: no informed first request and no checks" } },
    .run = run,
};
