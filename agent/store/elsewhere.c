#include "agent/store/elsewhere.h"

#include "agent/store/state.h"

struct inquiry_job {
    struct store_job job;
    struct store *store;
    const struct store_inquiry *inquiry;
    struct store_report report;
    struct buf stream;
    store_report_cb done;
};

static bool read_pieces(struct inquiry_job *op, struct db_blocking *db)
{
    struct store_report *report = &op->report;
    const struct db_rows *rows =
        store_query(&op->job, db,
                    "SELECT piece, is_last, content FROM relay"
                    " WHERE chat_id = $1 AND lease = $2 AND piece >= $3 ORDER BY piece",
                    (struct str[]){ op->inquiry->chat.id, report->lease,
                                    store_number(&op->job, report->next_piece) });

    for (size_t i = 0; rows && i < rows->row_count; i++) {
        if (store_number_at(rows, i, 0) != report->next_piece)
            break;
        report->next_piece++;
        report->stream_ended = str_is(db_cell(rows, i, 1), "1");
        buf_add(&op->stream, db_cell(rows, i, 2));
    }
    return rows != NULL;
}

static bool make_wish(struct inquiry_job *op, struct db_blocking *db, bool is_abandoned)
{
    struct str turn[] = { op->inquiry->chat.id, op->report.lease };

    if (op->inquiry->wish == STORE_TO_LISTEN)
        return store_execute(&op->job, db,
                             "UPDATE turns SET followed_until = now_ms() + 3000 WHERE chat_id = $1"
                             " AND lease = $2 AND followed_until < now_ms() + 2000",
                             turn);
    if (op->report.is_stopping || (op->inquiry->wish == STORE_TO_TAKE_OVER && !is_abandoned))
        return true;
    op->report.is_stopping = true;
    return store_execute(&op->job, db,
                         "UPDATE turns SET stop_asked = 1 WHERE chat_id = $1 AND lease = $2", turn);
}

static bool inquire(struct store_job *job, struct db_blocking *db)
{
    struct inquiry_job *op = (struct inquiry_job *)job;
    const struct store_inquiry *inquiry = op->inquiry;
    struct store_report *report = &op->report;
    const struct db_rows *last =
        store_query(job, db,
                    "SELECT lease, " LEASE_IS_CURRENT ", leased_until, stop_asked,"
                    "  CASE WHEN followed_until > now_ms() THEN 0 ELSE is_abandoned END"
                    " FROM turns JOIN chats ON id = chat_id WHERE chat_id = $1 AND owner = $2"
                    " ORDER BY position DESC LIMIT 1",
                    (struct str[]){ inquiry->chat.id, inquiry->chat.owner });

    if (!last || !last->row_count)
        return last != NULL;

    const struct str *row = last->cells;
    report->is_running = (!inquiry->lease.len || str_eq(row[0], inquiry->lease)) &&
                         lease_is_live(op->store, row[0], str_is(row[1], "1"));
    if (report->is_running) {
        report->lease = row[0];
        report->leased_until = store_number_at(last, 0, 2);
        report->is_stopping = str_is(row[3], "1");
    }
    if (!store_is_shared(op->store) || !report->lease.len)
        return true;
    return (!report->is_running || make_wish(op, db, str_is(row[4], "1"))) &&
           (inquiry->wish != STORE_TO_LISTEN || read_pieces(op, db));
}

static void finish(struct store_job *job, const struct err *err)
{
    struct inquiry_job *op = (struct inquiry_job *)job;

    op->report.stream = buf_str(&op->stream);
    op->done(job->ctx, err ? NULL : &op->report, err);
    buf_free(&op->stream);
}

void store_inquire(struct store *store, const struct store_inquiry *inquiry, store_report_cb done,
                   void *ctx)
{
    struct inquiry_job *op = NEW(struct inquiry_job);

    *op = (struct inquiry_job){
        .job = { .writes = store_is_shared(store),
                 .key = inquiry->chat.id,
                 .run = inquire,
                 .finish = finish,
                 .ctx = ctx },
        .store = store,
        .inquiry = inquiry,
        .report = { .lease = inquiry->lease, .next_piece = inquiry->next_piece },
        .done = done,
    };
    store_submit(store, &op->job);
}
