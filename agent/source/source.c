#include "agent/source/source.h"

#include <sys/queue.h>

#include "agent/curate/generate.h"
#include "agent/source/keeper.h"
#include "agent/source/retired.h"
#include "agent/source/structure.h"
#include "base/log.h"

#define FACTS_FRESH_MS 10000

struct source_op {
    struct source *source;
    TAILQ_ENTRY(source_op) link;
    bool waiting; /* In the source's list, rather than deferred or running its query. */
    bool cancelled;
    source_cb prepared;
    sql_cb answered;
    void *ctx;
    struct buf sql;
    struct sql_op *query;
};

struct source {
    uv_loop_t *loop;
    char *name;
    enum source_origin origin;
    struct db *db;
    struct sql_gateway *gateway;
    struct db_limits limits;
    struct catalog *catalog;
    bool without_samples;
    unsigned revision;
    struct retired *retired;

    char *folder;
    struct keeper *keeper;
    struct problems problems;

    unsigned refresh_ms; /* 0 if a generated catalog is kept as it is. */
    uint64_t generated_at;
    struct generate_op *refreshing;

    struct db_rows *described; /* Holds the facts' text. */
    struct source_facts facts;
    uint64_t facts_expire_at;

    /* At most one of these two runs, on behalf of all who wait. */
    struct db_op *describing;
    struct generate_op *generating;
    TAILQ_HEAD(op_list, source_op) waiters;
    bool closing;
};

struct source *source_open(uv_loop_t *loop, const struct source_config *config, struct err *err)
{
    struct catalog *catalog = config->catalog;

    if (catalog) {
        catalog =
            config->without_samples ? catalog_without_samples(catalog, err) : catalog_ref(catalog);
        if (!catalog)
            return NULL;
    }
    struct db *db = db_open(loop, &config->db, err);
    if (!db) {
        catalog_unref(catalog);
        return NULL;
    }

    struct source *source = NEW(struct source);
    source->loop = loop;
    source->name = mem_strdup(config->name);
    source->origin = config->origin;
    source->db = db;
    source->gateway = sql_gateway_new(loop, db, &config->sql);
    source->limits = config->sql.limits;
    source->catalog = catalog;
    source->without_samples = config->without_samples;
    source->revision = config->catalog != NULL;
    source->retired = retired_new(loop);
    source->folder = mem_strdup(config->folder);
    TAILQ_INIT(&source->waiters);
    return source;
}

static void on_gateway_closed(void *ctx)
{
    struct source *source = ctx;

    db_close(source->db);
    catalog_unref(source->catalog);
    retired_free(source->retired);
    problems_free(&source->problems);
    free(source->folder);
    db_rows_unref(source->described);
    free(source->name);
    free(source);
}

static void close_if_idle(struct source *source)
{
    if (!source->describing && !source->generating && !source->refreshing)
        sql_gateway_close(source->gateway, on_gateway_closed, source);
}

void source_close(struct source *source)
{
    if (!source)
        return;
    source->closing = true;
    keeper_close(source->keeper);
    if (source->describing)
        db_cancel(source->describing);
    if (source->generating)
        generate_cancel(source->generating);
    if (source->refreshing)
        generate_cancel(source->refreshing);
    close_if_idle(source);
}

static void put_in_force(struct source *source, struct catalog *catalog)
{
    sql_gateway_expect(source->gateway, catalog);
    if (source->catalog) {
        retired_add(source->retired, source->catalog);
        log_line("catalog revision %u is in force", source->revision + 1);
    }
    source->catalog = catalog_ref(catalog);
    source->revision++;
}

static void on_folder_updated(void *ctx, struct catalog *catalog, struct problems problems)
{
    struct source *source = ctx;

    problems_log_new(&problems, &source->problems);
    problems_free(&source->problems);
    source->problems = problems;
    if (catalog != source->catalog)
        put_in_force(source, catalog);
}

static void on_refreshed(void *ctx, struct catalog *catalog, const struct err *err)
{
    struct source *source = ctx;

    source->refreshing = NULL;
    source->generated_at = uv_now(source->loop);
    if (source->closing)
        close_if_idle(source);
    else if (err)
        log_line("the generated catalog stays as it was: %s", err->message);
    /* New samples alone are not worth the loss of the model provider's cached prompt. */
    else if (structure_is_same(catalog, source->catalog))
        retired_add(source->retired, catalog_ref(catalog));
    else
        put_in_force(source, catalog);
}

static void refresh_if_old(struct source *source)
{
    if (source->refresh_ms && source->catalog && !source->refreshing &&
        uv_now(source->loop) - source->generated_at >= source->refresh_ms)
        source->refreshing = generate_catalog(source->loop, source->db, !source->without_samples,
                                              on_refreshed, source);
}

bool source_watch(struct source *source, unsigned refresh_ms, struct err *err)
{
    if (source->origin == SOURCE_GENERATED)
        source->refresh_ms = refresh_ms;
    if (source->origin != SOURCE_FOLDER)
        return true;
    source->keeper =
        keeper_start(source->loop, source->folder, source->catalog, on_folder_updated, source, err);
    return source->keeper != NULL;
}

const char *source_name(const struct source *source)
{
    return source->name;
}

enum source_origin source_origin(const struct source *source)
{
    return source->origin;
}

struct db *source_db(const struct source *source)
{
    return source->db;
}

struct sql_gateway *source_gateway(const struct source *source)
{
    return source->gateway;
}

const struct db_limits *source_limits(const struct source *source)
{
    return &source->limits;
}

struct catalog *source_catalog(const struct source *source)
{
    return source->catalog;
}

const struct source_facts *source_facts(const struct source *source)
{
    return source->described ? &source->facts : NULL;
}

struct str source_default_schema(const struct source *source)
{
    if (source->described)
        return source->facts.default_schema;
    return db_engine(source->db) == DB_SQLITE ? STR("main") : STR("public");
}

unsigned source_revision(const struct source *source)
{
    return source->revision;
}

const struct problems *source_problems(const struct source *source)
{
    return &source->problems;
}

static void on_answered(void *ctx, struct sql_result *result, const struct err *err)
{
    struct source_op *op = ctx;

    op->answered(op->ctx, result, err);
    buf_free(&op->sql);
    free(op);
}

static void proceed(struct source_op *op, const struct err *err)
{
    struct err cancelled;

    if (op->cancelled) {
        err_set(&cancelled, ERR_CANCELLED, "cancelled");
        err = &cancelled;
    }
    if (op->prepared) {
        op->prepared(op->ctx, err);
        free(op);
    } else if (err) {
        on_answered(op, NULL, err);
    } else {
        op->query = execute_readonly_sql(op->source->gateway, op->source->catalog,
                                         buf_str(&op->sql), on_answered, op);
    }
}

static void proceed_deferred(void *op)
{
    proceed(op, NULL);
}

static void release_waiters(struct source *source, const struct err *err)
{
    struct op_list released = TAILQ_HEAD_INITIALIZER(released);
    struct source_op *op;

    if (source->closing) {
        close_if_idle(source);
        return;
    }
    /* A callback may wait anew, or cancel another waiter. */
    TAILQ_CONCAT(&released, &source->waiters, link);
    TAILQ_FOREACH(op, &released, link)
        op->waiting = false;
    for (struct source_op *next = TAILQ_FIRST(&released); (op = next);) {
        next = TAILQ_NEXT(op, link);
        proceed(op, err);
    }
}

static void on_generated(void *ctx, struct catalog *catalog, const struct err *err)
{
    struct source *source = ctx;

    source->generating = NULL;
    source->generated_at = uv_now(source->loop);
    if (catalog)
        put_in_force(source, catalog);
    release_waiters(source, err);
}

static void keep_facts(struct source *source, struct db_rows *row)
{
    db_rows_unref(source->described);
    source->described = db_rows_ref(row);
    source->facts = (struct source_facts){
        .version = db_cell(row, 0, DB_DESCRIBE_VERSION),
        .time_zone = db_cell(row, 0, DB_DESCRIBE_TIME_ZONE),
        .default_schema = db_cell(row, 0, DB_DESCRIBE_DEFAULT_SCHEMA),
        .excess_rights = db_cell(row, 0, DB_DESCRIBE_EXCESS_RIGHTS),
        .utc_offset = strtol(db_cell(row, 0, DB_DESCRIBE_UTC_OFFSET).ptr, NULL, 10),
    };
}

static void on_described(void *ctx, struct db_rows *row, const struct err *err)
{
    struct source *source = ctx;

    source->describing = NULL;
    source->facts_expire_at = err ? 0 : uv_now(source->loop) + FACTS_FRESH_MS;
    if (!err)
        keep_facts(source, row);
    if (!err && !source->catalog && !source->closing)
        source->generating = generate_catalog(source->loop, source->db, !source->without_samples,
                                              on_generated, source);
    else
        release_waiters(source, err);
}

static bool has(const struct source *source, enum source_need need)
{
    return source->catalog &&
           (need == SOURCE_NEEDS_CATALOG ||
            (need == SOURCE_NEEDS_FACTS && uv_now(source->loop) < source->facts_expire_at));
}

static struct source_op *start(struct source *source, enum source_need need, void *ctx)
{
    struct source_op *op = NEW(struct source_op);

    op->source = source;
    op->ctx = ctx;
    /* A monitor that polls the status is no reason to keep sampling the database. */
    if (need != SOURCE_NEEDS_PROOF)
        refresh_if_old(source);
    if (has(source, need)) {
        loop_defer(source->loop, proceed_deferred, op);
        return op;
    }
    op->waiting = true;
    TAILQ_INSERT_TAIL(&source->waiters, op, link);
    if (!source->describing && !source->generating)
        source->describing = db_describe(source->db, on_described, source);
    return op;
}

struct source_op *source_prepare(struct source *source, enum source_need need, source_cb done,
                                 void *ctx)
{
    struct source_op *op = start(source, need, ctx);

    op->prepared = done;
    return op;
}

struct source_op *source_query(struct source *source, struct str sql, sql_cb done, void *ctx)
{
    struct source_op *op = start(source, SOURCE_NEEDS_CATALOG, ctx);

    op->answered = done;
    buf_add(&op->sql, sql);
    return op;
}

void source_cancel(struct source_op *op)
{
    op->cancelled = true;
    if (op->query) {
        sql_cancel(op->query);
    } else if (op->waiting) {
        op->waiting = false;
        TAILQ_REMOVE(&op->source->waiters, op, link);
        loop_defer(op->source->loop, proceed_deferred, op);
    }
}

void source_cancel_cb(void *op)
{
    source_cancel(op);
}

struct file_lookup {
    const struct source *source;
    struct file_job *job;
};

static void answer_from_memory(void *ctx, const struct err *err)
{
    struct file_lookup *lookup = ctx;
    size_t count;

    if (err) {
        lookup->job->err = *err;
    } else {
        const struct catalog_file *files = catalog_files(lookup->source->catalog, &count);

        file_job_answer(lookup->job, files, count);
    }
    file_job_finish(lookup->job);
}

static void refuse_change(const struct source *source, struct err *err)
{
    static const char *const causes[] = {
        [SOURCE_FOLDER] = "only `assay serve` changes the catalog's files",
        [SOURCE_GENERATED] = "this catalog was generated in memory, so it cannot be edited",
        [SOURCE_DEMO] = "the demo's catalog is compiled in, so it cannot be edited",
    };
    static const char *const remedies[] = {
        [SOURCE_FOLDER] = "Edit them in the folder.",
        [SOURCE_GENERATED] = "Write it to a folder with `assay catalog init`, and restart.",
        [SOURCE_DEMO] = "Copy catalog/example, set ASSAY_CATALOG to the copy, and restart.",
    };

    err_set(err, ERR_FORBIDDEN, "%s", causes[source->origin]);
    err_hint(err, "%s", remedies[source->origin]);
}

void source_file(struct source *source, const struct file_request *request, file_cb done, void *ctx)
{
    struct file_job *job = file_job_new(request, done, ctx);

    if (!source->keeper && (request->action == FILE_WRITE || request->action == FILE_DELETE))
        refuse_change(source, &job->err);
    if (job->err.code != ERR_NONE) {
        loop_defer(source->loop, file_job_finish, job);
    } else if (source->keeper) {
        keeper_submit(source->keeper, job);
    } else {
        struct file_lookup *lookup = ARENA_NEW(&job->arena, struct file_lookup, 1);

        *lookup = (struct file_lookup){ source, job };
        source_prepare(source, SOURCE_NEEDS_CATALOG, answer_from_memory, lookup);
    }
}
