/* An index knows nothing of row-level security, so the database is asked which rows the asker sees,
 * in two ways by turns: are the nearest ones visible, and what are the next visible keys. The first
 * settles it quickly for someone who sees many rows, and the second for someone who sees few. Only
 * the last statement is shown, and it names no row but those that it returns. */
#include "agent/semantic/nearby.h"

#include "agent/semantic/meaning.h"
#include "agent/semantic/ranking.h"
#include "agent/semantic/state.h"

#define FIRST_SPARES 10
#define MAX_CANDIDATES 400
/* Keeps a statement within the gateway's limit. */
#define MAX_CANDIDATE_BYTES (16 * KIB)
#define BYTES_PER_CONDITION 16

struct nearby_op {
    struct semantic *semantic;
    struct nearby_request request;
    struct target target;
    struct catalog_texts columns;
    size_t text_column; /* Among those. */
    struct meaning_op meaning;

    /* With an index in the store. */
    struct store_index index;
    const struct catalog_texts *key;
    struct vector_set *set;
    struct ranking ranking;
    uv_work_t work;
    struct str listed_to; /* The last visible key so far, in the table's order. */
    bool lists_only;

    bool is_exact; /* With pgvector. */

    struct buf sql;
    struct source_op *preparing;
    struct sql_op *query;
    unsigned statements;
    bool cancelled;
    struct arena arena;
    struct err err;
    sql_cb done;
    void *ctx;
};

static void record(struct nearby_op *op, const struct err *err)
{
    const struct nearby_request *request = &op->request;
    struct str subject = arena_printf(&op->arena, "%.*s.%.*s: %.*s", STR_ARG(request->table),
                                      STR_ARG(request->column), STR_ARG(request->text));

    audit_record(request->actor, "semantic.search", subject,
                 err ? STR("") : arena_printf(&op->arena, "statements: %u", op->statements), err);
}

static void finish(struct nearby_op *op, struct sql_result *result, const struct err *err)
{
    if (op->cancelled) {
        err_set(&op->err, ERR_CANCELLED, "the search was cancelled");
        err = &op->err;
    } else if (err) {
        /* The position is in a statement that the caller did not write. */
        op->err = *err;
        op->err.position = 0;
        err = &op->err;
    }
    record(op, err);
    op->done(op->ctx, err ? NULL : result, err);
    meaning_free(&op->meaning);
    vectors_unref(op->set);
    buf_free(&op->sql);
    arena_free(&op->ranking.arena);
    arena_free(&op->arena);
    free(op);
}

static bool may_go_on(struct nearby_op *op, const struct err *err)
{
    op->query = NULL;
    if (!err && !op->cancelled)
        return true;
    finish(op, NULL, err);
    return false;
}

static struct buf *new_statement(struct nearby_op *op)
{
    op->sql.len = 0;
    return &op->sql;
}

static void run_statement(struct nearby_op *op, sql_cb done)
{
    op->statements++;
    op->query = execute_readonly_sql(source_gateway(op->request.source), op->request.catalog,
                                     buf_str(&op->sql), done, op);
}

static bool was_embedded(struct nearby_op *op, struct str text)
{
    struct str digest = vectors_digest(&op->arena, text);

    for (size_t i = 0; i < op->ranking.count; i++) {
        if (!memcmp(op->ranking.best[i].row->digest, digest.ptr, digest.len))
            return true;
    }
    return false;
}

#define STALE_TEXT                                                                                \
    "of these rows has changed since it was indexed, so the similarity is that of the old text. " \
    "Run `assay embed %s` again."

static void warn_if_stale(struct nearby_op *op, struct sql_result *result, struct str name)
{
    size_t changed = 0;

    for (size_t row = 0; row < result->rows->row_count; row++)
        changed += !was_embedded(op, db_cell(result->rows, row, op->text_column));
    if (changed)
        *ARENA_PUSH(&result->arena, result->warnings, result->warning_count) = (struct sql_warning){
            "stale_index",
            arena_printf(&result->arena, "The text of %zu " STALE_TEXT, changed, name.ptr),
            arena_printf(&result->arena, "The text of some " STALE_TEXT, name.ptr),
        };
}

/* The others judge a statement that the caller did not write, and may quote its keys. */
static void keep_only_cuts(struct sql_result *result)
{
    size_t kept = 0;

    for (size_t i = 0; i < result->warning_count; i++) {
        if (strcmp(result->warnings[i].code, "truncated") == 0)
            result->warnings[kept++] = result->warnings[i];
    }
    result->warning_count = kept;
}

static void on_fetched(void *ctx, struct sql_result *result, const struct err *err)
{
    struct nearby_op *op = ctx;
    struct str name = index_subject_name(&op->arena, &op->index.subject);

    audit_statement(op->request.actor, buf_str(&op->sql), result, err);
    if (!err) {
        keep_only_cuts(result);
        warn_if_stale(op, result, name);
        /* Its keys are values from the rows, and a result's statement reaches the model. */
        if (op->request.is_private)
            result->sql = arena_printf(&result->arena, "/* A semantic search of %s */", name.ptr);
    }
    finish(op, result, err);
}

static void fetch(struct nearby_op *op)
{
    statement_hits(new_statement(op), &op->target, op->key, &op->columns, op->ranking.best,
                   op->ranking.count);
    run_statement(op, on_fetched);
}

/* Returns the last key, which lasts as long as the operation. */
static struct str offer_rows(struct nearby_op *op, const struct db_rows *rows)
{
    struct arena scratch = { 0 };
    struct str key = { 0 };

    for (size_t row = 0; row < rows->row_count; row++) {
        key = statement_read_key(&scratch, &op->target, rows, row, op->key->count);
        ranking_offer(&op->ranking, key);
    }
    key = arena_copy(&op->arena, key);
    arena_free(&scratch);
    return key;
}

static void try_nearest(struct nearby_op *op, size_t most);
static void list_visible(struct nearby_op *op);

static void on_listed(void *ctx, struct sql_result *result, const struct err *err)
{
    struct nearby_op *op = ctx;

    if (!may_go_on(op, err))
        return;

    const struct db_rows *rows = result->rows;
    op->listed_to = offer_rows(op, rows);
    if (rows->cut == DB_WHOLE && rows->row_count < source_limits(op->request.source)->max_rows)
        fetch(op);
    else if (op->lists_only)
        list_visible(op);
    else
        try_nearest(op, MAX_CANDIDATES);
}

static void list_visible(struct nearby_op *op)
{
    statement_page(new_statement(op), &op->target, op->key, false, op->listed_to,
                   source_limits(op->request.source)->max_rows);
    run_statement(op, on_listed);
}

static void on_tried(void *ctx, struct sql_result *result, const struct err *err)
{
    struct nearby_op *op = ctx;

    /* The engine's complaint may quote a key that the asker must not see. A listing names none,
     * and meets the same fault if it lies with the table. */
    op->lists_only = err ? err->code == ERR_SQL : result->rows->cut != DB_WHOLE;
    if (!may_go_on(op, op->lists_only ? NULL : err))
        return;
    if (!op->lists_only)
        offer_rows(op, result->rows);
    if (!op->lists_only && ranking_is_settled(&op->ranking))
        fetch(op);
    else
        list_visible(op);
}

static void try_nearest(struct nearby_op *op, size_t most)
{
    struct hit candidates[MAX_CANDIDATES];
    size_t count = 0, overhead = 0;

    for (size_t i = 0; i < op->key->count; i++)
        overhead += op->key->items[i].len + BYTES_PER_CONDITION;
    most = min_size(most, source_limits(op->request.source)->max_rows);
    for (size_t bytes = 0; count < most && bytes < MAX_CANDIDATE_BYTES && op->ranking.untried_count;
         count++) {
        candidates[count] = ranking_next(&op->ranking);
        bytes += candidates[count].row->key.len + overhead;
    }
    statement_visible(new_statement(op), &op->target, op->key, candidates, count);
    run_statement(op, on_tried);
}

static void rank(uv_work_t *work)
{
    struct nearby_op *op = work->data;

    ranking_start(&op->ranking, op->set, &op->meaning.meaning.query, op->request.count);
}

static void on_ranked(uv_work_t *work, int status)
{
    struct nearby_op *op = work->data;

    (void)status;
    if (may_go_on(op, NULL))
        try_nearest(op, op->request.count + FIRST_SPARES);
}

static void on_loaded(void *ctx, struct vector_set *set, const struct err *err)
{
    struct nearby_op *op = ctx;

    if (!may_go_on(op, err))
        return;
    op->set = vectors_ref(set);
    op->work.data = op;
    uv_queue_work(op->semantic->loop, &op->work, rank, on_ranked);
}

static void ask_pgvector(struct nearby_op *op);

static void on_pgvector_rows(void *ctx, struct sql_result *result, const struct err *err)
{
    struct nearby_op *op = ctx;
    struct err mismatch;

    audit_statement(op->request.actor, buf_str(&op->sql), result, err);
    if (err && strstr(err->message, "different ") && strstr(err->message, " dimensions ")) {
        err_set(&mismatch, ERR_CONFLICT,
                "the embeddings server gives %zu dimensions, which the vectors in %s do not have",
                op->meaning.meaning.query.dimensions, op->target.column->embedding_column.ptr);
        err_hint(&mismatch, "Serve the model that filled that column.");
        err = &mismatch;
    }
    if (!may_go_on(op, err))
        return;
    /* An approximate index offers a few rows, and row security may then leave too few of them. */
    if (!op->is_exact && result->rows->cut == DB_WHOLE &&
        result->rows->row_count < op->request.count) {
        op->is_exact = true;
        ask_pgvector(op);
    } else {
        finish(op, result, NULL);
    }
}

static void ask_pgvector(struct nearby_op *op)
{
    statement_pgvector(new_statement(op), &op->target, &op->columns, &op->meaning.meaning.query,
                       op->request.count, op->is_exact);
    run_statement(op, on_pgvector_rows);
}

static void on_embedded(void *ctx, const struct err *err)
{
    struct nearby_op *op = ctx;

    if (!may_go_on(op, err))
        return;
    if (!op->key)
        ask_pgvector(op);
    else if (meaning_fits(&op->meaning.meaning, &op->index, &op->err))
        semantic_load(op->semantic, &op->index, on_loaded, op);
    else
        finish(op, NULL, &op->err);
}

static bool check_request(const struct nearby_request *request, struct err *err)
{
    if (request->count < 1 || request->count > NEARBY_MAX_ROWS)
        return err_set(err, ERR_INVALID, "k must be a whole number from 1 to %d", NEARBY_MAX_ROWS);
    return request->text.len <= NEARBY_MAX_TEXT ||
           err_set(err, ERR_TOO_LARGE, "the text is longer than the limit of %zu KiB",
                   NEARBY_MAX_TEXT / KIB);
}

static bool check_pgvector_model(const struct nearby_op *op, struct err *err)
{
    const struct catalog_column *column = op->target.column;
    struct str model = embedder_model(op->semantic->embedder);

    if (str_eq(column->embedding_model, model))
        return true;
    err_set(err, ERR_CONFLICT, "%s was filled by the model %s, but ASSAY_EMBEDDING_MODEL is %s",
            column->embedding_column.ptr, column->embedding_model.ptr, model.ptr);
    return err_hint(err, "Serve that model, or mend embedding_model in %s.",
                    op->target.table->path.ptr);
}

static bool find_vectors(struct nearby_op *op, struct err *err)
{
    if (target_has_pgvector(&op->target))
        return check_pgvector_model(op, err);

    struct index_subject subject = target_subject(&op->target);
    const struct store_index *index = semantic_find_index(op->semantic, &subject);
    if (!index)
        return err_set(err, ERR_NOT_FOUND, "%s.%s has no semantic index", subject.table.ptr,
                       subject.column.ptr);
    op->index = store_index_copy(&op->arena, index);
    op->key = target_key(&op->target, err);
    return op->key &&
           target_key_fits(target_key_stamp(&op->arena, &op->target, op->key), index, err);
}

static void show_column(struct nearby_op *op, struct str name)
{
    for (size_t i = 0; i < op->columns.count; i++) {
        if (str_eq(op->columns.items[i], name))
            return;
    }
    if (str_eq(name, op->target.column->name))
        op->text_column = op->columns.count;
    *ARENA_PUSH(&op->arena, op->columns.items, op->columns.count) = name;
}

static bool is_vector(const struct target *target, const struct catalog_column *column)
{
    return str_eq(column->name, target->column->embedding_column) ||
           str_contains(column->type, STR("vector")) || str_contains(column->type, STR("halfvec"));
}

/* A name that the catalog lacks or hides goes through as it is, for the gateway to explain. */
static void choose_columns(struct nearby_op *op)
{
    const struct catalog_table *table = op->target.table;
    const struct catalog_texts *shown = &op->request.shown;

    for (size_t i = 0; i < shown->count; i++) {
        const struct catalog_column *column = catalog_find_column(table, shown->items[i]);

        show_column(op, column ? column->name : shown->items[i]);
    }
    for (size_t i = 0; i < table->column_count && !shown->count; i++) {
        if (!table->columns[i].out_of_reach && !is_vector(&op->target, &table->columns[i]))
            show_column(op, table->columns[i].name);
    }
    show_column(op, op->target.column->name);
}

static void refuse(struct nearby_op *op)
{
    const struct nearby_request *request = &op->request;
    struct buf columns = { 0 };

    if (op->err.code == ERR_NOT_FOUND &&
        semantic_write_columns(&columns, op->semantic, request->source, request->catalog))
        err_hint(&op->err, "These can be searched: %s.", buf_cstr(&columns));
    buf_free(&columns);
    finish(op, NULL, &op->err);
}

static void on_source_ready(void *ctx, const struct err *err)
{
    struct nearby_op *op = ctx;
    const struct nearby_request *request = &op->request;

    op->preparing = NULL;
    if (!may_go_on(op, err))
        return;
    if (!check_request(request, &op->err) ||
        !target_find(&op->target, request->source, request->catalog, request->table,
                     request->column, &op->err) ||
        !find_vectors(op, &op->err)) {
        refuse(op);
        return;
    }
    choose_columns(op);
    meaning_start(&op->meaning, op->semantic->embedder, request->text, EMBEDDER_PROMPT, on_embedded,
                  op);
}

struct nearby_op *nearby_start(struct semantic *semantic, const struct nearby_request *request,
                               sql_cb done, void *ctx)
{
    struct nearby_op *op = NEW(struct nearby_op);

    *op = (struct nearby_op){ semantic, *request, .done = done, .ctx = ctx };
    op->request.shown.items = ARENA_NEW(&op->arena, struct str, request->shown.count);
    for (size_t i = 0; i < request->shown.count; i++)
        op->request.shown.items[i] = request->shown.items[i];
    op->preparing = source_prepare(request->source, SOURCE_NEEDS_FACTS, on_source_ready, op);
    return op;
}

void nearby_cancel(struct nearby_op *op)
{
    op->cancelled = true;
    if (op->preparing)
        source_cancel(op->preparing);
    meaning_cancel(&op->meaning);
    if (op->query)
        sql_cancel(op->query);
}
