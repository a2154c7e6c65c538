/* assay embed */
#include "agent/semantic/statements.h"
#include "agent/semantic/writer.h"
#include "base/json_write.h"
#include "base/log.h"
#include "catalog/lookup.h"
#include "cli/terminal.h"
#include "cli/wiring.h"

/* A search names each of its hits twice, in one statement. */
#define MAX_KEY_BYTES 512

struct run {
    struct invocation *invocation;
    struct source *source;
    struct catalog *catalog;
    struct store *store;
    struct embedder *embedder;
    struct writer *writer;
    struct target target;
    const struct catalog_texts *key;
    struct buf name;

    struct db_rows *page;
    struct arena page_arena;
    struct buf after; /* The key of the last row that was added. */
    struct awaited awaited;
    struct err err;
};

static bool await(struct run *run, loop_cb interrupt, void *op)
{
    command_wait(run->invocation->loop, &run->awaited.done, interrupt, op);
    run->awaited.done = false;
    return run->awaited.ok;
}

static void stop_writer(void *writer)
{
    writer_cancel(writer);
}

static bool await_writer(struct run *run)
{
    return await(run, stop_writer, run->writer);
}

static void on_page(void *ctx, struct sql_result *result, const struct err *err)
{
    struct run *run = ctx;

    db_rows_unref(run->page);
    run->page = err ? NULL : db_rows_ref(result->rows);
    wire_settle(&run->awaited, err);
    run->err.position = 0;
}

static bool query(struct run *run, struct buf *sql)
{
    bool ok = await(run, source_cancel_cb, source_query(run->source, buf_str(sql), on_page, run));

    buf_free(sql);
    return ok;
}

static bool refuse_key(struct run *run, const char *fault)
{
    err_set(&run->err, ERR_INVALID, "the key of %s %s", run->target.table->name.ptr, fault);
    return err_hint(&run->err, "In its catalog file, put `primary_key: true` on short columns that "
                               "together identify every row.");
}

/* Paging would pass over such a row. */
static bool check_no_null_key(struct run *run)
{
    struct buf sql = { 0 };

    statement_null_key(&sql, &run->target, run->key);
    return query(run, &sql) && (!run->page->row_count || refuse_key(run, "is NULL in some rows"));
}

static void show_progress(const struct run *run)
{
    const struct writer_tally *tally = writer_tally(run->writer);
    int64_t estimate = run->target.table->row_count_estimate;
    size_t seen = tally->embedded + tally->unchanged + tally->blank;

    if (estimate > (int64_t)seen)
        terminal_show_progress("Read %zu of about %zu rows, and embedded %zu", seen,
                               (size_t)estimate, tally->embedded);
    else
        terminal_show_progress("Read %zu rows, and embedded %zu", seen, tally->embedded);
}

static bool read_texts(struct run *run, struct writer_text *texts)
{
    for (size_t row = 0; row < run->page->row_count; row++) {
        texts[row] = (struct writer_text){
            statement_read_key(&run->page_arena, &run->target, run->page, row, run->key->count),
            db_cell(run->page, row, run->key->count),
        };
        if (texts[row].key.len > MAX_KEY_BYTES)
            return refuse_key(
                run, arena_printf(&run->page_arena, "is longer than %d bytes", MAX_KEY_BYTES).ptr);
        if (str_eq(texts[row].key, row ? texts[row - 1].key : buf_str(&run->after)))
            return refuse_key(run, "is the same in several rows");
    }
    return true;
}

static bool add_page(struct run *run, bool *is_last)
{
    size_t limit = source_limits(run->source)->max_rows;
    struct buf sql = { 0 };

    statement_page(&sql, &run->target, run->key, true, buf_str(&run->after), limit);
    if (!query(run, &sql))
        return false;

    size_t count = run->page->row_count;
    arena_reset(&run->page_arena);
    struct writer_text *texts = ARENA_NEW(&run->page_arena, struct writer_text, count);
    if (!read_texts(run, texts))
        return false;
    *is_last = run->page->cut == DB_WHOLE && count < limit;
    /* The last row opens the next page, where a twin of its key would show. */
    count -= !*is_last && count > 1;
    for (size_t at = 0; at < count; at += WRITER_BATCH) {
        writer_add(run->writer, texts + at, min_size(count - at, WRITER_BATCH));
        if (!await_writer(run))
            return false;
        show_progress(run);
    }
    run->after.len = 0;
    if (count)
        buf_add(&run->after, texts[count - 1].key);
    return true;
}

static bool check_allowed(struct run *run)
{
    if (run->invocation->settings.is_private) {
        err_set(&run->err, ERR_FORBIDDEN, "private mode sends no row's text to be embedded");
        return err_hint(&run->err, "If the server in ASSAY_EMBEDDING_URL may see that text, run "
                                   "this one command with ASSAY_PRIVATE=false.");
    }
    if (!target_has_pgvector(&run->target))
        return true;
    err_set(&run->err, ERR_INVALID, "%s is searched through its pgvector column, %s",
            buf_cstr(&run->name), run->target.column->embedding_column.ptr);
    return err_hint(&run->err, "Assay never writes to it. For an index in the store instead, take "
                               "embedding_column and embedding_model out of the catalog.");
}

static bool build(struct run *run)
{
    struct invocation *invocation = run->invocation;
    bool is_last = false;

    if (!check_allowed(run) || !(run->key = target_key(&run->target, &run->err)) ||
        !(run->embedder =
              embedder_new(invocation->loop, &invocation->settings.embedding, &run->err)) ||
        !check_no_null_key(run))
        return false;
    run->writer = writer_open(&(struct writer_config){
        invocation->loop, run->store, run->embedder, target_subject(&run->target),
        target_key_stamp(&run->page_arena, &run->target, run->key),
        command_option(invocation, "rebuild") ? WRITER_REBUILD : WRITER_UPDATE, wire_settle,
        &run->awaited });

    bool ok = await_writer(run);
    while (ok && !is_last)
        ok = add_page(run, &is_last);
    if (ok) {
        writer_finish(run->writer);
        ok = await_writer(run);
    }
    terminal_clear_progress();
    if (!ok && writer_tally(run->writer)->embedded)
        log_line("the rows embedded so far are kept, and another run goes on from there");
    return ok;
}

static bool split_operand(struct run *run, struct str *table, struct str *column)
{
    struct str operand = str_trim(str_of(run->invocation->operand));
    size_t dot = 0;
    bool quoted = false;

    for (size_t i = 0; i < operand.len; i++) {
        quoted ^= operand.ptr[i] == '"';
        dot = operand.ptr[i] == '.' && !quoted ? i : dot;
    }
    *table = str_slice(operand, 0, dot);
    *column = str_from(operand, dot + 1);
    return (table->len && column->len) ||
           err_set(&run->err, ERR_INVALID, "name a column as TABLE.COLUMN, like reviews.body");
}

static bool names_index(const struct run *run, const struct index_subject *subject,
                        struct str table, struct str column)
{
    struct index_subject own = target_subject(&(struct target){ run->source });
    struct buf full = { 0 };

    lookup_write_name(&full, &(struct catalog_table){ .name = subject->table }, subject->schema);
    bool same_table = str_eq_nocase(subject->table, lookup_unquoted(table)) ||
                      str_eq_nocase(buf_str(&full), table);
    buf_free(&full);
    return same_table && str_eq_nocase(subject->column, lookup_unquoted(column)) &&
           str_eq(subject->source, own.source) && str_eq(subject->database, own.database);
}

struct dropping {
    struct run *run;
    struct str table, column;
    struct store_index index;
};

static void on_listed(void *ctx, const struct store_index *indexes, size_t count,
                      const struct err *err)
{
    struct dropping *dropping = ctx;
    struct run *run = dropping->run;
    struct err unfit;

    for (size_t i = 0; i < count && !err; i++) {
        if (!names_index(run, &indexes[i].subject, dropping->table, dropping->column))
            continue;
        if (dropping->index.id.len &&
            !index_subject_eq(&dropping->index.subject, &indexes[i].subject)) {
            err_set(&unfit, ERR_INVALID,
                    "several indexes have that name; write SCHEMA.TABLE.COLUMN");
            err = &unfit;
        }
        dropping->index = store_index_copy(&run->page_arena, &indexes[i]);
    }
    if (!err && !dropping->index.id.len) {
        err_set(&unfit, ERR_NOT_FOUND, "%s has no semantic index", run->invocation->operand);
        err = &unfit;
    }
    wire_settle(&run->awaited, err);
}

/* By the store's names and not the catalog's, so that a column since hidden or removed can go. */
static bool drop(struct run *run, struct str table, struct str column)
{
    struct dropping dropping = { run, table, column };

    buf_puts(&run->name, run->invocation->operand);
    store_list_indexes(run->store, on_listed, &dropping);
    if (!await(run, NULL, NULL))
        return false;
    store_drop_index(run->store, &dropping.index.subject, wire_settle, &run->awaited);
    return await(run, NULL, NULL);
}

static bool find_target(struct run *run, struct str table, struct str column)
{
    if (!wire_await_source(run->invocation->loop, run->source, SOURCE_NEEDS_FACTS, &run->err))
        return false;
    run->catalog = catalog_ref(source_catalog(run->source));
    if (!target_find(&run->target, run->source, run->catalog, table, column, &run->err))
        return false;
    target_write_name(&run->name, &run->target);
    return true;
}

static void write_json(struct buf *out, const struct run *run)
{
    buf_putc(out, '{');
    json_put_str(out, "column", buf_str(&run->name));
    if (run->writer) {
        const struct writer_tally *tally = writer_tally(run->writer);

        json_put_str(out, "model", embedder_model(run->embedder));
        json_put_int(out, "dimensions", (int64_t)tally->dimensions);
        json_put_int(out, "embedded", (int64_t)tally->embedded);
        json_put_int(out, "split", (int64_t)tally->split);
        json_put_int(out, "unchanged", (int64_t)tally->unchanged);
        json_put_int(out, "removed", (int64_t)tally->removed);
        json_put_int(out, "blank", (int64_t)tally->blank);
    }
    buf_putc(out, '}');
}

static void write_text(struct buf *out, const struct run *run)
{
    buf_puts(out, run->writer ? "Indexed " : "Dropped the index of ");
    terminal_add_text(out, buf_str(&run->name), false);
    if (run->writer) {
        const struct writer_tally *tally = writer_tally(run->writer);

        buf_printf(out,
                   " with %s (%zu dimensions). Rows: %zu embedded, %zu of them in several "
                   "passages; %zu unchanged; %zu removed; %zu with no text",
                   embedder_model(run->embedder).ptr, tally->dimensions, tally->embedded,
                   tally->split, tally->unchanged, tally->removed, tally->blank);
    }
    buf_putc(out, '.');
}

static int embed(struct invocation *invocation)
{
    struct run run = { invocation };
    bool drops = command_option(invocation, "drop") != NULL;
    struct str table, column;
    struct buf out = { 0 };

    if (drops && command_option(invocation, "rebuild")) {
        err_set(&run.err, ERR_INVALID, "--drop and --rebuild cannot be used together");
        return command_misused(invocation, &run.err);
    }
    run.awaited.err = &run.err;
    bool ok = split_operand(&run, &table, &column) &&
              (run.store = wire_store(invocation, &run.err)) &&
              (run.source = wire_source(invocation, &run.err)) &&
              (drops ? drop(&run, table, column) : find_target(&run, table, column) && build(&run));
    if (run.source)
        audit_record(&(struct actor){ run.store, account_operator.name, "cli",
                                      str_of(source_name(run.source)) },
                     drops ? "index.drop" : "index.build", str_of(invocation->operand), STR(""),
                     ok ? NULL : &run.err);
    if (ok) {
        (invocation->json ? write_json : write_text)(&out, &run);
        buf_putc(&out, '\n');
    }
    command_print(&out);
    writer_free(run.writer);
    embedder_close(run.embedder);
    db_rows_unref(run.page);
    catalog_unref(run.catalog);
    source_close(run.source);
    store_close(run.store);
    arena_free(&run.page_arena);
    buf_free(&run.after);
    buf_free(&run.name);
    return ok ? EXIT_SUCCESS : command_fail(invocation, &run.err);
}

const struct command command_embed = {
    .name = "embed",
    .operand = "TABLE.COLUMN",
    .summary = "Builds a column's semantic index in the store, or brings it up to date",
    .has_json = true,
    .options = { { "rebuild", NULL, "Embed every row afresh, as after a change of model" },
                 { "drop", NULL, "Remove the index" } },
    .run = embed,
};
