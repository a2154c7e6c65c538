#include "agent/store/boards.h"

#include "agent/store/job.h"

#define BOARD_COLUMNS \
    "boards.id, name, updated_at, (SELECT count(*) FROM tiles t WHERE t.board_id = boards.id)"
#define TILE_COLUMNS "id, title, source, statement, chart"

struct board_job {
    struct store_job job;
    const struct store_board_request *request;
    struct db_blocking *db;
    struct store_board *boards;
    size_t count;
    store_boards_cb done;
};

/* The owner is $1. */
static bool select_boards(struct board_job *op, const char *sql, struct str argument)
{
    const struct db_rows *rows =
        store_query(&op->job, op->db, sql, (struct str[]){ op->request->owner, argument });

    op->count = rows ? rows->row_count : 0;
    op->boards = ARENA_NEW(&op->job.arena, struct store_board, op->count + 1);
    for (size_t i = 0; rows && i < op->count; i++)
        op->boards[i] = (struct store_board){
            .id = db_cell(rows, i, 0),
            .name = db_cell(rows, i, 1),
            .updated_at = db_cell(rows, i, 2),
            .tile_count = store_number_at(rows, i, 3),
        };
    return rows != NULL;
}

static bool select_tiles(struct board_job *op, const char *sql, struct str argument)
{
    const struct db_rows *rows = store_query(&op->job, op->db, sql, &argument);
    struct store_board *board = op->boards;

    board->tile_count = rows ? rows->row_count : 0;
    board->tiles = ARENA_NEW(&op->job.arena, struct store_tile, board->tile_count + 1);
    for (size_t i = 0; rows && i < board->tile_count; i++)
        board->tiles[i] =
            (struct store_tile){ db_cell(rows, i, 0), db_cell(rows, i, 1), db_cell(rows, i, 2),
                                 db_cell(rows, i, 3), db_cell(rows, i, 4) };
    return rows != NULL;
}

static bool list_boards(struct board_job *op)
{
    return select_boards(
        op, "SELECT " BOARD_COLUMNS " FROM boards WHERE owner = $1 ORDER BY folded_name", STR(""));
}

static bool find_board(struct board_job *op)
{
    return select_boards(op, "SELECT " BOARD_COLUMNS " FROM boards WHERE owner = $1 AND id = $2",
                         op->request->id) &&
           (op->count || err_set(&op->job.err, ERR_NOT_FOUND, "there is no such board"));
}

static bool look_for_name(struct board_job *op)
{
    return select_boards(
        op, "SELECT " BOARD_COLUMNS " FROM boards WHERE owner = $1 AND folded_name = $2",
        store_fold(&op->job.arena, op->request->name));
}

static bool read_board(struct board_job *op)
{
    return find_board(op) &&
           select_tiles(op,
                        "SELECT " TILE_COLUMNS " FROM tiles WHERE board_id = $1 ORDER BY position",
                        op->boards->id);
}

static bool read_tile(struct board_job *op)
{
    struct str id = op->request->tile.id;

    if (!select_boards(op,
                       "SELECT " BOARD_COLUMNS " FROM boards JOIN tiles ON board_id = boards.id"
                       " WHERE owner = $1 AND tiles.id = $2",
                       id) ||
        (op->count && !select_tiles(op, "SELECT " TILE_COLUMNS " FROM tiles WHERE id = $1", id)))
        return false;
    return op->boards->tile_count || err_set(&op->job.err, ERR_NOT_FOUND, "there is no such tile");
}

static bool touch(struct board_job *op)
{
    op->boards->updated_at = timestamp_in(&op->job.arena, 0);
    return store_execute(&op->job, op->db, "UPDATE boards SET updated_at = $2 WHERE id = $1",
                         (struct str[]){ op->boards->id, op->boards->updated_at });
}

static bool rename_board(struct board_job *op)
{
    const struct store_board_request *request = op->request;

    if (!look_for_name(op))
        return false;
    if (op->count && !str_eq(op->boards->id, request->id)) {
        err_set(&op->job.err, ERR_CONFLICT, "you already have a board called \"%.*s\"",
                STR_ARG(op->boards->name));
        return err_hint(&op->job.err, "Choose another name.");
    }
    return store_execute(
        &op->job, op->db, "UPDATE boards SET name = $2, folded_name = $3 WHERE id = $1",
        (struct str[]){ request->id, request->name, store_fold(&op->job.arena, request->name) });
}

static bool reorder(struct board_job *op)
{
    const struct store_board_request *request = op->request;
    bool fits = request->order_count == op->boards->tile_count;

    for (size_t i = 0; fits && i < op->boards->tile_count; i++) {
        struct str id = op->boards->tiles[i].id;
        size_t position = 0;

        while (position < request->order_count && !str_eq(request->order[position], id))
            position++;
        fits = position < request->order_count;
        if (!store_execute(&op->job, op->db, "UPDATE tiles SET position = $2 WHERE id = $1",
                           (struct str[]){ id, store_number(&op->job, position) }))
            return false;
    }
    if (fits)
        return true;
    err_set(&op->job.err, ERR_CONFLICT, "the order must name each of the board's tiles once");
    return err_hint(&op->job.err, "The board may have changed elsewhere. Reload it.");
}

static bool change_board(struct board_job *op)
{
    return read_board(op) && touch(op) && (!op->request->order || reorder(op)) &&
           (!op->request->name.len || rename_board(op)) && read_board(op);
}

static bool delete_board(struct board_job *op)
{
    return find_board(op) &&
           store_execute(&op->job, op->db, "DELETE FROM boards WHERE id = $1", &op->boards->id);
}

static bool create_board(struct board_job *op)
{
    const struct store_board_request *request = op->request;

    if (!list_boards(op))
        return false;
    if (op->count >= STORE_MAX_BOARDS) {
        err_set(&op->job.err, ERR_CONFLICT, "you already have %d boards, which is the limit",
                STORE_MAX_BOARDS);
        return err_hint(&op->job.err, "Delete one first.");
    }
    return store_execute(&op->job, op->db,
                         "INSERT INTO boards (id, owner, name, folded_name, updated_at)"
                         " VALUES ($1, $2, $3, $4, '')",
                         (struct str[]){ request->id, request->owner, request->name,
                                         store_fold(&op->job.arena, request->name) }) &&
           find_board(op);
}

static bool pin(struct board_job *op)
{
    const struct store_tile *tile = &op->request->tile;
    bool found = op->request->name.len ? look_for_name(op) && (op->count || create_board(op))
                                       : find_board(op);

    if (!found)
        return false;
    if (op->boards->tile_count >= STORE_MAX_TILES) {
        err_set(&op->job.err, ERR_CONFLICT, "this board already has %d tiles, which is the limit",
                STORE_MAX_TILES);
        return err_hint(&op->job.err, "Unpin one, or choose another board.");
    }
    return store_execute(
               &op->job, op->db,
               "INSERT INTO tiles (" TILE_COLUMNS ", board_id, position)"
               " VALUES ($1, $2, $3, $4, $5, $6,"
               "  (SELECT coalesce(max(position), 0) + 1 FROM tiles WHERE board_id = $6))",
               (struct str[]){ tile->id, tile->title, tile->source, tile->sql, tile->chart,
                               op->boards->id }) &&
           touch(op) && read_tile(op);
}

static bool change_tile(struct board_job *op)
{
    const struct store_tile *tile = &op->request->tile;

    return read_tile(op) &&
           store_execute(&op->job, op->db,
                         "UPDATE tiles SET title = coalesce(nullif($2, ''), title),"
                         " chart = coalesce(nullif($3, ''), chart) WHERE id = $1",
                         (struct str[]){ tile->id, tile->title, tile->chart }) &&
           touch(op) && read_tile(op);
}

static bool unpin(struct board_job *op)
{
    return read_tile(op) &&
           store_execute(&op->job, op->db, "DELETE FROM tiles WHERE id = $1",
                         &op->request->tile.id) &&
           touch(op);
}

static const struct {
    bool (*act)(struct board_job *op);
    bool writes;
} actions[] = {
    [BOARDS_LIST] = { list_boards },
    [BOARD_READ] = { read_board },
    [BOARD_CHANGE] = { change_board, true },
    [BOARD_DELETE] = { delete_board, true },
    [TILE_PIN] = { pin, true },
    [TILE_READ] = { read_tile },
    [TILE_CHANGE] = { change_tile, true },
    [TILE_UNPIN] = { unpin, true },
};

/* The lock keeps the limits and the names true when replicas write at once. */
static bool run(struct store_job *job, struct db_blocking *db)
{
    struct board_job *op = (struct board_job *)job;
    struct str lock = arena_printf(&job->arena, "boards of %.*s", STR_ARG(op->request->owner));

    op->db = db;
    return (!job->writes || store_lock(job, db, lock)) && actions[op->request->action].act(op);
}

static void finish(struct store_job *job, const struct err *err)
{
    struct board_job *op = (struct board_job *)job;

    op->done(job->ctx, err ? NULL : op->boards, err ? 0 : op->count, err);
}

void store_boards(struct store *store, const struct store_board_request *request,
                  store_boards_cb done, void *ctx)
{
    struct board_job *op = NEW(struct board_job);

    op->job = (struct store_job){ .writes = actions[request->action].writes,
                                  .key = request->owner,
                                  .run = run,
                                  .finish = finish,
                                  .ctx = ctx };
    op->request = request;
    op->done = done;
    store_submit(store, &op->job);
}
