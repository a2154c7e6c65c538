#include "agent/store/indexes.h"

#include "agent/store/topics.h"

#define TOPIC "indexes"
#define PAGE_ROWS 1000
#define OF_SUBJECT                                                                                 \
    "source = $1 AND database_name = $2 AND schema_name = $3 AND table_name = $4 AND column_name " \
    "= $5"
#define SUBJECT(s) (s).source, (s).database, (s).schema, (s).table, (s).column

struct index_job {
    struct store_job job;
    const struct store_index *index;
    const struct index_subject *subject;
    const struct store_index_row *rows;
    size_t count;
    store_cb done;
};

struct list_job {
    struct store_job job;
    struct store_index *indexes;
    size_t count;
    store_indexes_cb done;
};

struct page_job {
    struct store_job job;
    struct store *store;
    struct index_reading reading;
    struct str after; /* The key of the last row visited. */
    bool is_last;
    store_cb done;
};

bool index_subject_eq(const struct index_subject *a, const struct index_subject *b)
{
    return str_eq(a->source, b->source) && str_eq(a->database, b->database) &&
           str_eq(a->schema, b->schema) && str_eq(a->table, b->table) &&
           str_eq(a->column, b->column);
}

struct str index_subject_name(struct arena *arena, const struct index_subject *subject)
{
    return arena_printf(arena, "%.*s%s%.*s.%.*s", STR_ARG(subject->schema),
                        subject->schema.len ? "." : "", STR_ARG(subject->table),
                        STR_ARG(subject->column));
}

static struct store_index index_of(struct arena *arena, const struct str *fields)
{
    struct store_index index;
    struct str *places[] = {
        &index.subject.source,
        &index.subject.database,
        &index.subject.schema,
        &index.subject.table,
        &index.subject.column,
        &index.id,
        &index.key,
        &index.model,
        &index.probe,
        &index.built_at,
        &index.row_count,
    };

    for (size_t i = 0; i < ARRAY_LEN(places); i++)
        *places[i] = arena_copy(arena, fields[i]);
    return index;
}

struct store_index store_index_copy(struct arena *arena, const struct store_index *index)
{
    return index_of(arena,
                    (struct str[]){ SUBJECT(index->subject), index->id, index->key, index->model,
                                    index->probe, index->built_at, index->row_count });
}

static bool list(struct store_job *job, struct db_blocking *db)
{
    struct list_job *listing = (struct list_job *)job;
    const struct db_rows *rows = store_query(
        job, db,
        "SELECT source, database_name, schema_name, table_name, column_name, id, key_columns,"
        " model, probe, built_at, row_count FROM semantic_indexes ORDER BY 1, 2, 3, 4, 5, 10",
        NULL);

    for (size_t i = 0; rows && i < rows->row_count; i++)
        *ARENA_PUSH(&job->arena, listing->indexes, listing->count) =
            index_of(&job->arena, rows->cells + i * rows->column_count);
    return rows != NULL;
}

static void finish_list(struct store_job *job, const struct err *err)
{
    struct list_job *listing = (struct list_job *)job;

    listing->done(job->ctx, listing->indexes, listing->count, err);
}

void store_list_indexes(struct store *store, store_indexes_cb done, void *ctx)
{
    struct list_job *listing = NEW(struct list_job);

    *listing =
        (struct list_job){ { .run = list, .finish = finish_list, .ctx = ctx }, .done = done };
    store_submit(store, &listing->job);
}

struct store_watch *store_watch_indexes(struct store *store, loop_cb changed, void *ctx)
{
    return store_watch(store, TOPIC, changed, ctx);
}

static bool check_found(struct store_job *job, const struct db_rows *found)
{
    if (!found || found->row_count)
        return found != NULL;
    err_set(&job->err, ERR_CONFLICT, "the semantic index was replaced or dropped meanwhile");
    return err_hint(&job->err, "Try again.");
}

static bool check_exists(struct store_job *job, struct db_blocking *db, struct str id)
{
    return check_found(job,
                       store_query(job, db, "SELECT 1 FROM semantic_indexes WHERE id = $1", &id));
}

static void finish_write(struct store_job *job, const struct err *err)
{
    ((struct index_job *)job)->done(job->ctx, err);
}

static void submit_write(struct store *store, struct index_job request,
                         bool (*run)(struct store_job *job, struct db_blocking *db), void *ctx)
{
    struct index_job *write = NEW(struct index_job);

    *write = request;
    write->job = (struct store_job){
        .writes = true, .key = STORE_SLOW, .run = run, .finish = finish_write, .ctx = ctx
    };
    store_submit(store, &write->job);
}

static bool add(struct store_job *job, struct db_blocking *db)
{
    const struct store_index *index = ((struct index_job *)job)->index;
    struct str params[] = { SUBJECT(index->subject), index->id, index->key, index->model,
                            index->probe };

    return store_execute(job, db,
                         "DELETE FROM semantic_indexes WHERE built_at = '' AND " OF_SUBJECT,
                         params) &&
           store_query_bytes(job, db,
                             "INSERT INTO semantic_indexes (source, database_name, schema_name,"
                             " table_name, column_name, id, key_columns, model, probe)"
                             " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
                             params, 1u << 8);
}

void store_add_index(struct store *store, const struct store_index *index, store_cb done, void *ctx)
{
    submit_write(store, (struct index_job){ .index = index, .done = done }, add, ctx);
}

static bool put_row(struct store_job *job, struct db_blocking *db, struct str id,
                    const struct store_index_row *row)
{
    struct str params[] = { id, row->key, row->digest, row->vectors };

    if (!row->vectors.len)
        return store_execute(
            job, db, "DELETE FROM semantic_rows WHERE index_id = $1 AND row_key = $2", params);
    return store_query_bytes(job, db,
                             "INSERT INTO semantic_rows (index_id, row_key, digest, vectors)"
                             " VALUES ($1, $2, $3, $4) ON CONFLICT (index_id, row_key)"
                             " DO UPDATE SET digest = excluded.digest, vectors = excluded.vectors",
                             params, 1u << 3);
}

static bool put_rows(struct store_job *job, struct db_blocking *db)
{
    const struct index_job *write = (struct index_job *)job;
    bool ok = check_exists(job, db, write->index->id);

    for (size_t i = 0; ok && i < write->count; i++)
        ok = put_row(job, db, write->index->id, &write->rows[i]);
    return ok;
}

void store_put_index_rows(struct store *store, const struct store_index *index,
                          const struct store_index_row *rows, size_t count, store_cb done,
                          void *ctx)
{
    submit_write(store,
                 (struct index_job){ .index = index, .rows = rows, .count = count, .done = done },
                 put_rows, ctx);
}

static bool mark_whole(struct store_job *job, struct db_blocking *db)
{
    const struct store_index *index = ((struct index_job *)job)->index;

    return check_found(job,
                       store_query(job, db,
                                   "UPDATE semantic_indexes SET built_at = $2, row_count ="
                                   " (SELECT count(*) FROM semantic_rows WHERE index_id = $1)"
                                   " WHERE id = $1 RETURNING id",
                                   (struct str[]){ index->id, timestamp_in(&job->arena, 0) })) &&
           store_execute(job, db, "DELETE FROM semantic_indexes WHERE id <> $6 AND " OF_SUBJECT,
                         (struct str[]){ SUBJECT(index->subject), index->id }) &&
           store_announce(job, db, TOPIC);
}

void store_finish_index(struct store *store, const struct store_index *index, store_cb done,
                        void *ctx)
{
    submit_write(store, (struct index_job){ .index = index, .done = done }, mark_whole, ctx);
}

static bool drop(struct store_job *job, struct db_blocking *db)
{
    const struct index_subject *subject = ((struct index_job *)job)->subject;
    const struct db_rows *dropped =
        store_query(job, db, "DELETE FROM semantic_indexes WHERE " OF_SUBJECT " RETURNING id",
                    (struct str[]){ SUBJECT(*subject) });

    if (dropped && !dropped->row_count)
        return err_set(&job->err, ERR_NOT_FOUND, "there is no such index");
    return dropped && store_announce(job, db, TOPIC);
}

void store_drop_index(struct store *store, const struct index_subject *subject, store_cb done,
                      void *ctx)
{
    submit_write(store, (struct index_job){ .subject = subject, .done = done }, drop, ctx);
}

static bool read_page(struct store_job *job, struct db_blocking *db)
{
    struct page_job *page = (struct page_job *)job;
    const struct index_reading *reading = &page->reading;
    const struct db_rows *rows = store_query(
        job, db,
        "SELECT row_key, digest, CASE WHEN $3 = '1' THEN vectors END, length(vectors)"
        " FROM semantic_rows WHERE index_id = $1 AND row_key > $2 ORDER BY row_key LIMIT $4",
        (struct str[]){ reading->index->id, page->after, store_flag(reading->with_vectors),
                        store_number(job, PAGE_ROWS) });

    if (!rows)
        return false;
    for (size_t i = 0; i < rows->row_count; i++) {
        page->after = db_cell(rows, i, 0);
        reading->visit(job->ctx, &(struct store_index_row){ page->after, db_cell(rows, i, 1),
                                                            db_cell(rows, i, 2),
                                                            store_number_at(rows, i, 3) });
    }
    page->is_last = rows->row_count < PAGE_ROWS;
    /* An index that was dropped halfway must not pass for a short one. */
    return !page->is_last || check_exists(job, db, reading->index->id);
}

static void submit_page(const struct page_job *previous);

static void finish_page(struct store_job *job, const struct err *err)
{
    struct page_job *page = (struct page_job *)job;

    if (err || page->is_last)
        page->done(job->ctx, err);
    else
        submit_page(page);
}

static void submit_page(const struct page_job *previous)
{
    struct page_job *page = NEW(struct page_job);

    *page = *previous;
    page->job = (struct store_job){
        .key = STORE_SLOW, .run = read_page, .finish = finish_page, .ctx = previous->job.ctx
    };
    page->after = arena_copy(&page->job.arena, previous->after);
    store_submit(page->store, &page->job);
}

void store_read_index(struct store *store, const struct index_reading *reading, store_cb done,
                      void *ctx)
{
    submit_page(&(struct page_job){ { .ctx = ctx }, store, *reading, .done = done });
}
