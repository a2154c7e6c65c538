/* What the jobs on chats and on their turns share. */
#pragma once

#include "agent/store/chats.h"
#include "agent/store/state.h"

/* As chat_job_take_chats reads them. */
#define CHAT_COLUMNS "id, owner, source, shared, title, updated_at"

struct chat_job {
    struct store_job job;
    struct store *store;
    struct store_chat_key key;
    const void *given; /* The job's own argument. */
    struct str text;   /* Likewise. */
    unsigned result;   /* Likewise. */

    struct store_chat *chats;
    size_t count;
    /* Set one. */
    store_cb done;
    store_chat_cb done_one;
    store_chats_cb done_many;
};

/* Copies the job, and fills in its key and finish unless it has them. */
void chat_job_submit(struct store *store, const struct chat_job *job);
void chat_job_finish(struct store_job *job, const struct err *err);

/* False if rows is NULL. */
bool chat_job_take_chats(struct chat_job *op, const struct db_rows *rows);
/* Likewise, and ERR_NOT_FOUND if there is none. */
bool chat_job_take_chat(struct chat_job *op, const struct db_rows *rows);
struct store_turn *chat_job_add_turn(struct chat_job *op);
