/* Boards and their tiles. Another owner's board or tile reads as ERR_NOT_FOUND. */
#pragma once

#include "agent/store/store.h"

#define STORE_MAX_BOARDS 100 /* Of one owner. */
#define STORE_MAX_TILES 30   /* On one board. */

struct store_tile {
    struct str id;
    struct str title;
    struct str source;
    struct str sql;
    struct str chart; /* JSON; "null" for a table. */
};

struct store_board {
    struct str id;
    struct str name;
    struct str updated_at;
    struct store_tile *tiles; /* NULL in a list. */
    size_t tile_count;
};

/* What each action reads of the request is named beside it. */
enum store_board_action {
    BOARDS_LIST,  /* By name. */
    BOARD_READ,   /* id */
    BOARD_CHANGE, /* id, and name or order */
    BOARD_DELETE, /* id */
    TILE_PIN,     /* tile, and id; or name, with the id for a new board if none has that name */
    TILE_READ,    /* tile.id */
    TILE_CHANGE,  /* tile.id, and tile.title or tile.chart */
    TILE_UNPIN,   /* tile.id */
};

struct store_board_request {
    enum store_board_action action;
    struct str owner;
    struct str id, name;
    struct str *order; /* The id of each tile, once; otherwise ERR_CONFLICT. NULL to keep it. */
    size_t order_count;
    struct store_tile tile;
};

/* Gets the list; or the one board with its tiles; or for an action on a tile, its board with that
 * tile alone. What is removed is given as it was. */
typedef void (*store_boards_cb)(void *ctx, const struct store_board *boards, size_t count,
                                const struct err *err);

void store_boards(struct store *store, const struct store_board_request *request,
                  store_boards_cb done, void *ctx);
