#include "agent/curate/drafts.h"

#include "agent/curate/description.h"
#include "agent/curate/drafts_batch.h"

#define REQUESTS_AT_ONCE 4
/* A model that cannot follow the format is not paid to fail on the whole catalog. */
#define MAX_USELESS_IN_A_ROW 4

struct exchange {
    struct drafts_op *op;
    struct drafts_batch *batch;
    struct llm_op *running;
};

struct drafts_op {
    struct drafts_request request;
    struct catalog *catalog;
    struct drafts_plan plan;
    struct exchange exchanges[REQUESTS_AT_ONCE];
    size_t started, ended, useless_in_a_row;
    size_t wanted, answered;
    size_t *saved; /* For each table. */
    struct err err;
    struct arena arena;
};

static void fail(struct drafts_op *op, const struct err *err)
{
    if (op->err.code == ERR_NONE)
        op->err = *err;
}

static const struct yaml_node *find_entry(const struct edit *edit, const struct draft *draft)
{
    const struct yaml_node *root = edit_root(edit);

    if (!str_eq(yaml_get_str(root, "name"), draft->table->name))
        return NULL;
    YAML_EACH(entry, draft->column ? yaml_get(root, "columns") : NULL) {
        if (str_eq(yaml_get_str(entry, "name"), draft->column->name))
            return entry;
    }
    return draft->column ? NULL : root;
}

/* The file is read afresh, since a person or another reply may have changed it meanwhile. */
static bool save_table(struct drafts_op *op, const struct draft *drafts, size_t count,
                       struct err *err)
{
    const struct catalog_table *table = drafts->table;
    struct workspace folder = { .path = op->request.folder };
    struct edit *edit = workspace_edit(&folder, &folder.arena, table->path, err);
    size_t added = 0, table_count;

    for (size_t i = 0; edit && i < count; i++) {
        const struct yaml_node *entry = find_entry(edit, &drafts[i]);

        if (drafts[i].text.len && entry && !description_of(entry).len)
            added += description_set(edit, entry, drafts[i].text, true) == EDIT_DONE;
    }
    bool ok =
        edit && workspace_put_edit(&folder, table->path, edit, err) && workspace_save(&folder, err);
    if (ok)
        op->saved[table - catalog_tables(op->catalog, &table_count)] += added;
    workspace_free(&folder);
    return ok;
}

static void fail_as_useless(struct drafts_op *op)
{
    struct err err;

    err_set(&err, ERR_MODEL,
            "the model's replies hold no description in the form that was asked for");
    err_hint(&err, "Try a more capable model.");
    fail(op, &err);
}

static void take_reply(struct drafts_op *op, struct drafts_batch *batch, struct str text)
{
    size_t answered = drafts_read_reply(&op->arena, batch, text);
    struct err err;

    op->answered += answered;
    op->useless_in_a_row = answered ? 0 : op->useless_in_a_row + 1;
    if (op->useless_in_a_row == MAX_USELESS_IN_A_ROW)
        fail_as_useless(op);
    for (size_t from = 0, to = 0; from < batch->count; from = to) {
        while (to < batch->count && batch->drafts[to].table == batch->drafts[from].table)
            to++;
        if (!save_table(op, &batch->drafts[from], to - from, &err))
            fail(op, &err);
    }
}

static void finish(struct drafts_op *op)
{
    struct report *report = op->request.report;
    size_t count = 0;
    const struct catalog_table *tables = op->catalog ? catalog_tables(op->catalog, &count) : NULL;
    struct buf amount = { 0 };

    for (size_t i = 0; i < count; i++) {
        if (!op->saved[i])
            continue;
        amount.len = 0;
        report_write_count(&amount, op->saved[i], "description");
        report_add(report, &report->changes, (struct catalog_place){ tables[i].path }, "drafted %s",
                   buf_cstr(&amount));
        report->drafted += op->saved[i];
    }
    report->undescribed = op->wanted - report->drafted;
    if (op->wanted && !op->answered)
        fail_as_useless(op);
    op->request.done(op->request.ctx, op->err.code == ERR_NONE ? NULL : &op->err);
    buf_free(&amount);
    catalog_unref(op->catalog);
    arena_free(&op->arena);
    free(op);
}

static void ignore_text(void *ctx, struct str delta)
{
    (void)ctx;
    (void)delta;
}

static void on_reply(void *ctx, const struct llm_reply *reply, const struct err *err);

/* After a failure no request starts, but those under way are paid for, so they are awaited. */
static void advance(void *ctx)
{
    static const struct llm_handlers handlers = { ignore_text, ignore_text, on_reply };
    struct drafts_op *op = ctx;

    for (size_t i = 0; i < REQUESTS_AT_ONCE; i++) {
        struct exchange *exchange = &op->exchanges[i];
        struct buf transcript = { 0 };

        if (exchange->running || op->started == op->plan.count || op->err.code != ERR_NONE)
            continue;
        *exchange = (struct exchange){ op, &op->plan.batches[op->started++] };
        llm_add_user(op->request.llm, &transcript, exchange->batch->message);
        exchange->running = llm_start(op->request.llm,
                                      &(struct llm_request){ .system = op->request.instructions,
                                                             .transcript = buf_str(&transcript) },
                                      &handlers, exchange);
        buf_free(&transcript);
    }
    if (op->ended == op->started)
        finish(op);
    else
        op->request.progress(op->request.ctx, op->ended, op->plan.count);
}

static void on_reply(void *ctx, const struct llm_reply *reply, const struct err *err)
{
    struct exchange *exchange = ctx;
    struct drafts_op *op = exchange->op;

    exchange->running = NULL;
    op->ended++;
    if (err)
        fail(op, err);
    else
        take_reply(op, exchange->batch, reply->text);
    advance(op);
}

struct drafts_op *drafts_start(const struct drafts_request *request)
{
    struct drafts_op *op = NEW(struct drafts_op);
    struct err err;
    size_t count = 0;

    op->request = *request;
    op->catalog = catalog_load(request->folder, &err);
    if (!op->catalog ||
        !drafts_plan(&op->arena, &(struct workspace){ request->folder, op->catalog },
                     request->is_private, &op->plan, &err))
        fail(op, &err);
    if (op->catalog)
        catalog_tables(op->catalog, &count);
    op->saved = ARENA_NEW(&op->arena, size_t, count);
    for (size_t i = 0; i < op->plan.count; i++)
        op->wanted += op->plan.batches[i].count;
    loop_defer(request->loop, advance, op);
    return op;
}

void drafts_cancel(struct drafts_op *op)
{
    if (op->err.code == ERR_NONE)
        err_set(&op->err, ERR_CANCELLED, "drafting was interrupted");
    for (size_t i = 0; i < REQUESTS_AT_ONCE; i++) {
        if (op->exchanges[i].running)
            llm_cancel(op->exchanges[i].running);
    }
}
