/* Chats and their turns. Another owner's chat reads as ERR_NOT_FOUND. */
#pragma once

#include "agent/store/leases.h"

/* Each question reads something of every turn before it, and opening a chat reads all of it. */
#define STORE_MAX_TURNS 2000
#define STORE_MAX_CHAT_BYTES (256 * MIB)

struct store_chat_key {
    struct str id;
    struct str owner;
};

/* What a turn leaves behind. All empty until it ends. */
struct store_answer {
    struct str metadata;       /* JSON, in the API's form. */
    struct str parts;          /* Likewise. */
    struct str results;        /* JSON: the outline of each result, for later charts. */
    struct str recap;          /* The turn in plain words, for any model. */
    struct str transcript;     /* The turn in its provider's own form. */
    struct str transcript_key; /* What must be unchanged to go on from it; empty if nothing may. */
    bool starts_transcript;    /* It stands alone, rather than following the turn before. */
    bool is_private;           /* The model saw no values, so its recap holds none. */
    struct str pending;        /* JSON: all that it needs to go on once approved; else empty. */
    unsigned last_result;      /* The number of the chat's latest result; never read back. */
};

struct store_turn {
    struct str question_id;
    struct str question;
    struct str answer_id;
    struct store_answer answer;
    uint64_t answer_bytes; /* Only in a history. */
    /* Only store_read_chat gives these. */
    struct str feedback; /* JSON; empty if there is none. */
    struct str database_role;
    bool is_running; /* In any process. */
};

struct store_new_turn {
    struct store_chat_key chat;
    struct str source;
    struct str database_role;
    struct lease *lease;
    struct str title; /* Used if this is the chat's first turn. */
    struct str question_id;
    struct str question;
    struct str answer_id;
    /* If the chat has question_id already, that turn and those after it are replaced, provided
     * that this is set, or that it is the last turn and the question is the same. */
    bool replaces;
};

struct store_chat {
    struct str id;
    struct str owner;
    struct str source;
    bool is_shared;
    struct str title;
    struct str updated_at;
    struct store_turn *turns;
    size_t turn_count;
    /* From store_read_chat: a reference to this keeps the turns' texts past the callback. */
    struct db_rows *texts;
};

typedef void (*store_chats_cb)(void *ctx, const struct store_chat *chats, size_t count,
                               const struct err *err);
typedef void (*store_chat_cb)(void *ctx, const struct store_chat *chat, const struct err *err);

/* The turns as a model needs them: without metadata, with transcripts only from the last one that
 * starts a transcript, and with parts only for the last few. */
void store_read_history(struct store *store, struct store_chat_key key, store_chat_cb done,
                        void *ctx);
/* Records the question, and gives the history before it. If the chat belongs to another source, it
 * records nothing and gives the chat without its turns. If a turn is running, the error is that of
 * store_chat_is_busy, and if the chat is full, ERR_TOO_LARGE. */
void store_begin_turn(struct store *store, const struct store_new_turn *turn, store_chat_cb done,
                      void *ctx);
/* Reopens the chat's last turn if it is still this pending one, so that only one caller goes on
 * with it. Otherwise ERR_CONFLICT. */
void store_claim_pending(struct store *store, const struct store_new_turn *turn, struct str pending,
                         store_cb done, void *ctx);
void store_end_turn(struct store *store, const struct store_new_turn *turn,
                    const struct store_answer *answer, store_cb done, void *ctx);

struct store_listing {
    struct str owner;
    struct str search; /* Found in a title or a question, in any letter case; may be empty. */
    size_t limit, offset;
};

struct store_chat_change {
    struct str title; /* Empty to keep it. */
    bool sets_shared, is_shared;
};

struct store_feedback {
    struct str answer_id;
    struct str json; /* Empty withdraws it. */
};

/* The turns as a person needs them: questions, metadata and parts. It also gives another owner's
 * chat if that is shared: the caller decides whether this reader may see it. */
void store_read_chat(struct store *store, struct store_chat_key key, store_chat_cb done, void *ctx);
/* Likewise, with the parts of only the turn that holds the result of this number, from 1. */
void store_read_chat_for_result(struct store *store, struct store_chat_key key, unsigned result,
                                store_chat_cb done, void *ctx);

/* These give chats without their turns; the list, newest first. */
void store_list_chats(struct store *store, const struct store_listing *listing, store_chats_cb done,
                      void *ctx);
void store_change_chat(struct store *store, struct store_chat_key key,
                       const struct store_chat_change *change, store_chat_cb done, void *ctx);
/* The chat holds one turn, with only the question that was rated. */
void store_set_feedback(struct store *store, struct store_chat_key key,
                        const struct store_feedback *feedback, store_chat_cb done, void *ctx);
void store_delete_chat(struct store *store, struct store_chat_key key, store_chat_cb done,
                       void *ctx);

/* These set the error and return false. */
bool store_no_such_chat(struct str id, struct err *err);
/* A turn's only ERR_CONFLICT that has a time to try again. */
bool store_chat_is_busy(struct err *err);
