#include "agent/store/audit.h"

#include "agent/store/job.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/timestamp.h"
#include "base/utf8.h"

/* A refused request can be far longer than any that is acted on. */
#define MAX_TEXT (33 * KIB)

static struct metric statement_count = { "assay_statements_total",
                                         "Statements sent to the gateway.", "verdict" };
static struct metric statement_time = { "assay_statement_seconds",
                                        "How long the statements that succeeded took." };
static struct metric lost_count = { "assay_audit_lost_total",
                                    "Audit entries that the store did not take." };

static const char *verdict_of(const struct err *err)
{
    return err ? err_code_name(err->code) : "ok";
}

struct entry_job {
    struct store_job job;
    struct str fields[9];
};

static bool insert(struct store_job *job, struct db_blocking *db)
{
    return store_execute(job, db,
                         "INSERT INTO audit"
                         " (at, actor, via, source, chat_id, action, subject, verdict, detail)"
                         " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
                         ((struct entry_job *)job)->fields);
}

static void report_loss(struct store_job *job, const struct err *err)
{
    const struct str *fields = ((struct entry_job *)job)->fields;

    metric_add(&lost_count, NULL, err != NULL);
    if (err)
        log_line("the audit log lacks the %s of %s by %s: %s", fields[5].ptr, fields[0].ptr,
                 fields[1].ptr, err->message);
}

static struct str keep(struct arena *arena, struct str text)
{
    struct buf fitted = { 0 };

    if (text.len <= MAX_TEXT)
        return arena_copy(arena, text);
    utf8_add_shortened(&fitted, text, MAX_TEXT);
    text = arena_copy(arena, buf_str(&fitted));
    buf_free(&fitted);
    return text;
}

void audit_record(const struct actor *actor, const char *action, struct str subject,
                  struct str detail, const struct err *err)
{
    if (!actor->store)
        return;

    struct entry_job *entry = NEW(struct entry_job);
    struct arena *arena = &entry->job.arena;
    if (err && !detail.len && !err->quotes_rows)
        detail = str_of(err->message);
    struct str fields[] = {
        timestamp_in(arena, 0), actor->user, str_of(actor->via),      actor->source, actor->chat,
        str_of(action),         subject,     str_of(verdict_of(err)), detail,
    };
    for (size_t i = 0; i < ARRAY_LEN(fields); i++)
        entry->fields[i] = keep(arena, fields[i]);
    entry->job.writes = entry->job.may_wait = true;
    entry->job.key = entry->fields[4];
    entry->job.run = insert;
    entry->job.finish = report_loss;
    store_submit(actor->store, &entry->job);
}

void audit_statement(const struct actor *actor, struct str sql, const struct sql_result *result,
                     const struct err *err)
{
    struct buf detail = { 0 };

    metric_add(&statement_count, verdict_of(err), 1);
    if (result) {
        size_t rows = result->rows->row_count;

        metric_time(&statement_time, NULL, result->ms / 1000);
        buf_printf(&detail, "%zu %s in %.1f ms", rows, rows == 1 ? "row" : "rows", result->ms);
        for (size_t i = 0; i < result->warning_count; i++)
            buf_printf(&detail, "%s%s", i ? ", " : "; warnings: ", result->warnings[i].code);
    }
    audit_record(actor, "statement", sql, buf_str(&detail), err);
    buf_free(&detail);
}
