/* The right to run a chat's turn, which one process has at a time.
 *
 * A lease is a few columns of the turn's own row, written with its question and cleared with its
 * answer. On PostgreSQL it lapses unless renewed, and one statement for all of a replica's longer
 * turns renews them and fetches what other replicas ask. On SQLite it lasts as long as its process.
 */
#pragma once

#include "agent/store/store.h"

struct lease;

/* Calls stop if another replica asks for that, deletes the chat or takes it over. The chat's id is
 * borrowed. It is held once store_begin_turn or store_claim_pending has succeeded with it. */
struct lease *lease_new(struct store *store, struct str chat_id, loop_cb stop, void *ctx);
/* Relays the end of the stream, if anyone elsewhere has listened. */
void lease_free(struct lease *lease);

/* Of this process. */
bool leases_exist(const struct store *store);
size_t leases_count(const struct store *store, struct str owner);
void leases_stop_all(struct store *store);
/* The owner's turn in that chat, or in any if its ptr is NULL. False if there is none. */
bool leases_stop(struct store *store, struct str owner, struct str chat_id);

/* Whoever serves the turn to clients. */
struct lease_host {
    struct str (*stream)(void *ctx); /* All of it so far, ending in a whole event. */
    bool (*is_abandoned)(void *ctx);
};

/* The host must answer until lease_free has returned. */
void lease_set_host(struct lease *lease, const struct lease_host *host, void *ctx);
/* Whether a client listens through another replica. */
bool lease_is_followed(const struct lease *lease);
