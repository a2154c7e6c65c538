#include "agent/store/catalog_edits.h"

#include "agent/store/topics.h"
#include "base/timestamp.h"

struct read_job {
    struct store_job job;
    struct str source;
    struct catalog_edits *edits;
    catalog_edits_cb done;
};

struct change_job {
    struct store_job job;
    struct str source;
    uint64_t revision;
    struct catalog_change *changes;
    size_t count;
    store_cb done;
};

struct catalog_edits *catalog_edits_new(void)
{
    return catalog_edits_ref(NEW(struct catalog_edits));
}

struct catalog_edits *catalog_edits_ref(struct catalog_edits *edits)
{
    edits->references++;
    return edits;
}

void catalog_edits_unref(struct catalog_edits *edits)
{
    if (edits && --edits->references == 0) {
        arena_free(&edits->arena);
        free(edits);
    }
}

static uint64_t revision_in(const struct db_rows *rows)
{
    return rows->row_count ? store_number_at(rows, 0, 0) : 0;
}

static struct catalog_edit copy_edit(struct arena *arena, struct catalog_edit edit)
{
    struct str *texts[] = { &edit.path, &edit.base, &edit.text, &edit.by, &edit.at };

    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        *texts[i] = arena_copy(arena, *texts[i]);
    return edit;
}

/* The revision comes first, so that it is never newer than the edits. */
static bool read_edits(struct store_job *job, struct db_blocking *db)
{
    struct read_job *op = (struct read_job *)job;
    const struct db_rows *rows = store_query(
        job, db, "SELECT revision FROM catalog_revisions WHERE source = $1", &op->source);

    if (!rows || (op->edits && op->edits->revision == revision_in(rows)))
        return rows != NULL;
    catalog_edits_unref(op->edits);

    struct catalog_edits *edits = op->edits = catalog_edits_new();
    edits->revision = revision_in(rows);
    rows = store_query(job, db,
                       "SELECT path, base, content, edited_by, edited_at, deletes, retired"
                       " FROM catalog_edits WHERE source = $1 ORDER BY path",
                       &op->source);
    for (size_t i = 0; rows && i < rows->row_count; i++) {
        const struct str *cells = &rows->cells[i * rows->column_count];
        struct catalog_edit edit = { cells[0],
                                     cells[1],
                                     cells[2],
                                     cells[3],
                                     cells[4],
                                     str_is(cells[5], "1"),
                                     str_is(cells[6], "1") };

        *ARENA_PUSH(&edits->arena, edits->items, edits->count) = copy_edit(&edits->arena, edit);
    }
    return rows != NULL;
}

static void finish_read(struct store_job *job, const struct err *err)
{
    struct read_job *op = (struct read_job *)job;

    op->done(job->ctx, err ? NULL : op->edits, err);
    catalog_edits_unref(op->edits);
}

void catalog_edits_read(struct store *store, struct str source, struct catalog_edits *known,
                        catalog_edits_cb done, void *ctx)
{
    struct read_job *op = NEW(struct read_job);

    op->job = (struct store_job){ .run = read_edits, .finish = finish_read, .ctx = ctx };
    op->source = arena_copy(&op->job.arena, source);
    op->edits = known ? catalog_edits_ref(known) : NULL;
    op->done = done;
    store_submit(store, &op->job);
}

static bool apply(struct change_job *op, struct db_blocking *db,
                  const struct catalog_change *change)
{
    static const char *const statements[] = {
        [CHANGE_KEEP] = "INSERT INTO catalog_edits"
                        " (source, path, base, deletes, edited_at, edited_by, content, retired)"
                        " VALUES ($1, $2, $3, $4, $5, $6, $7, 0)",
        [CHANGE_DISCARD] = "DELETE FROM catalog_edits WHERE source = $1 AND path = $2",
        [CHANGE_RETIRE] = "UPDATE catalog_edits SET retired = 1 WHERE source = $1 AND path = $2",
    };
    const struct catalog_edit *edit = &change->edit;
    struct str params[] = { op->source,
                            edit->path,
                            edit->base,
                            store_flag(edit->deletes),
                            timestamp_in(&op->job.arena, 0),
                            edit->by,
                            edit->text };

    return (change->kind != CHANGE_KEEP ||
            store_execute(&op->job, db, statements[CHANGE_DISCARD], params)) &&
           store_execute(&op->job, db, statements[change->kind], params);
}

static bool change_edits(struct store_job *job, struct db_blocking *db)
{
    struct change_job *op = (struct change_job *)job;
    const struct db_rows *rows =
        store_query(job, db,
                    "INSERT INTO catalog_revisions VALUES ($1, 1) ON CONFLICT (source)"
                    " DO UPDATE SET revision = catalog_revisions.revision + 1 RETURNING revision",
                    &op->source);

    if (!rows)
        return false;
    if (revision_in(rows) != op->revision + 1) {
        err_set(&job->err, ERR_STALE, "others are changing the catalog at the same time");
        return err_hint(&job->err, "Try again.");
    }
    for (size_t i = 0; i < op->count; i++) {
        if (!apply(op, db, &op->changes[i]))
            return false;
    }
    return store_announce(job, db, CATALOG_EDITS_TOPIC);
}

static void finish_change(struct store_job *job, const struct err *err)
{
    ((struct change_job *)job)->done(job->ctx, err);
}

void catalog_edits_change(struct store *store, struct str source, uint64_t revision,
                          const struct catalog_change *changes, size_t count, store_cb done,
                          void *ctx)
{
    struct change_job *op = NEW(struct change_job);
    struct arena *arena = &op->job.arena;

    op->job = (struct store_job){
        .writes = true, .run = change_edits, .finish = finish_change, .ctx = ctx
    };
    op->source = arena_copy(arena, source);
    op->revision = revision;
    for (size_t i = 0; i < count; i++)
        *ARENA_PUSH(arena, op->changes, op->count) =
            (struct catalog_change){ changes[i].kind, copy_edit(arena, changes[i].edit) };
    op->done = done;
    store_submit(store, &op->job);
}
