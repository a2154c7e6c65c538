#include "agent/store/audit_search.h"

#include "agent/store/job.h"

#define STRETCH 10000

struct search_job {
    struct store_job job;
    const struct audit_filter *filter;
    const struct db_rows *rows;
    uint64_t next;
    audit_search_cb done;
};

static bool search(struct store_job *job, struct db_blocking *db)
{
    struct search_job *op = (struct search_job *)job;
    const struct audit_filter *filter = op->filter;
    struct arena *arena = &job->arena;
    const struct db_rows *ends = store_query(
        job, db, "SELECT (SELECT min(id) FROM audit), (SELECT max(id) FROM audit)", NULL);

    if (!ends)
        return false;

    uint64_t oldest = store_number_at(ends, 0, 0), end = store_number_at(ends, 0, 1) + 1;
    if (filter->before && filter->before < end)
        end = filter->before;
    uint64_t start = end > STRETCH ? end - STRETCH : 0;
    op->rows = store_query(
        job, db,
        "SELECT id, at, actor, via, source, chat_id, action, verdict, detail, subject FROM audit"
        " WHERE id >= $1 AND id < $2 AND $3 IN ('', actor) AND $4 IN ('', source)"
        "  AND $5 IN ('', chat_id) AND $6 IN ('', verdict)"
        "  AND ($7 = '' OR substr(action || '.', 1, length($7) + 1) = $7 || '.')"
        "  AND at >= $8 AND substr(at, 1, length($9)) <= $9"
        "  AND (lower(subject) LIKE lower($10) ESCAPE '\\'"
        "    OR lower(detail) LIKE lower($10) ESCAPE '\\')"
        " ORDER BY id DESC LIMIT $11",
        (struct str[]){ store_number(job, start), store_number(job, end), filter->user,
                        filter->source, filter->chat, filter->verdict, filter->action, filter->from,
                        filter->to, store_containing(arena, filter->text),
                        store_number(job, filter->limit) });
    if (!op->rows)
        return false;
    if (op->rows->row_count == filter->limit)
        start = store_number_at(op->rows, op->rows->row_count - 1, 0);
    op->next = start > oldest ? start : 0;
    return true;
}

static void finish(struct store_job *job, const struct err *err)
{
    struct search_job *op = (struct search_job *)job;

    op->done(job->ctx, op->rows, op->next, err);
}

void audit_search(struct store *store, const struct audit_filter *filter, audit_search_cb done,
                  void *ctx)
{
    struct search_job *op = NEW(struct search_job);

    op->job = (struct store_job){
        .sees_waiting = true, .key = STORE_SLOW, .run = search, .finish = finish, .ctx = ctx
    };
    op->filter = filter;
    op->done = done;
    store_submit(store, &op->job);
}
