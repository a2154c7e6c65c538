#include "agent/store/leases.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "agent/store/state.h"

#define BEAT_MS 250

struct lease {
    struct store *store;
    struct str chat_id;
    struct str owner; /* Empty until the turn is submitted, and once it is stored. */
    char id[48];      /* PROCESS.NUMBER */
    loop_cb stop;
    void *ctx;
    const struct lease_host *host;
    void *host_ctx;
    LIST_ENTRY(lease) link;

    bool is_held;
    uint64_t held_at;
    bool is_in_beat;
    bool is_followed, was_followed;
    size_t relayed, piece_count;
};

struct beat_job {
    struct store_job job;
    struct buf chats, leases, abandoned; /* Each item starts with a comma. */
    const struct db_rows *rows;
};

struct piece_job {
    struct store_job job;
    struct str params[5];
    bool is_last;
};

static struct flock place_of(uint64_t process)
{
    return (struct flock){ .l_type = F_WRLCK, .l_start = (off_t)process, .l_len = 1 };
}

bool lease_is_live(struct store *store, struct str id, bool is_current)
{
    struct leases *leases = &store->leases;
    struct str process_text, number;
    uint64_t process;
    struct lease *lease;

    if (!str_cut(id, '.', &process_text, &number) || !str_to_u64(process_text, &process))
        return false;
    if (process != leases->process) {
        struct flock place = place_of(process);

        if (store_is_shared(store))
            return is_current;
        return fcntl(leases->presence, F_GETLK, &place) == 0 && place.l_type != F_UNLCK;
    }
    uv_mutex_lock(&store->lock);
    LIST_FOREACH(lease, &leases->all, link) {
        if (str_is(id, lease->id))
            break;
    }
    uv_mutex_unlock(&store->lock);
    return lease != NULL;
}

static bool insert_piece(struct store_job *job, struct db_blocking *db)
{
    struct piece_job *piece = (struct piece_job *)job;

    /* Listeners are done with a stream moments after it ends. */
    return store_execute(job, db,
                         "INSERT INTO relay (chat_id, lease, piece, is_last, content, sent_at)"
                         " VALUES ($1, $2, $3, $4, $5, now_ms()) ON CONFLICT DO NOTHING",
                         piece->params) &&
           (!piece->is_last ||
            store_execute(job, db,
                          "DELETE FROM relay WHERE ctid IN (SELECT ctid FROM relay r"
                          " WHERE sent_at < now_ms() - 60000 AND NOT EXISTS (SELECT 1 FROM turns t"
                          "  WHERE t.chat_id = r.chat_id AND t.lease = r.lease"
                          "   AND leased_until > now_ms()) FOR UPDATE SKIP LOCKED)",
                          NULL));
}

/* A listener notices a missing piece, and says so. */
static void on_piece_sent(struct store_job *job, const struct err *err)
{
    (void)job;
    (void)err;
}

static void relay(struct lease *lease, bool is_last)
{
    struct str stream = lease->host ? lease->host->stream(lease->host_ctx) : STR("");

    if (stream.len == lease->relayed && !is_last)
        return;

    struct piece_job *piece = NEW(struct piece_job);
    struct arena *arena = &piece->job.arena;
    piece->is_last = is_last;
    piece->params[0] = piece->job.key = arena_copy(arena, lease->chat_id);
    piece->params[1] = arena_copy(arena, str_of(lease->id));
    piece->params[2] = store_number(&piece->job, lease->piece_count++);
    piece->params[3] = store_flag(is_last);
    piece->params[4] = arena_copy(arena, str_from(stream, lease->relayed));
    piece->job.writes = piece->job.is_essential = true;
    piece->job.run = insert_piece;
    piece->job.finish = on_piece_sent;
    lease->relayed = stream.len;
    store_submit(lease->store, &piece->job);
}

/* A row that another job has locked waits for the next beat, and holds up no other. */
static bool renew(struct store_job *job, struct db_blocking *db)
{
    struct beat_job *beat = (struct beat_job *)job;

    beat->rows = store_query(
        job, db,
        "WITH held (chat_id, lease, abandoned) AS (SELECT * FROM unnest(string_to_array($1, ','),"
        "   string_to_array($2, ','), CAST(string_to_array($3, ',') AS INTEGER[]))),"
        " due AS (SELECT chat_id, position, abandoned FROM turns JOIN held USING (chat_id, lease)"
        "   WHERE leased_until < now_ms() + " LEASE_RENEWAL_MS " OR is_abandoned <> abandoned"
        "   FOR UPDATE OF turns SKIP LOCKED),"
        " renewed AS (UPDATE turns SET leased_until = now_ms() + " LEASE_MS ","
        "   is_abandoned = abandoned"
        "   FROM due WHERE turns.chat_id = due.chat_id AND turns.position = due.position)"
        " SELECT lease, stop_asked, followed_until > now_ms()"
        " FROM turns JOIN held USING (chat_id, lease)",
        (struct str[]){ str_from(buf_str(&beat->chats), 1), str_from(buf_str(&beat->leases), 1),
                        str_from(buf_str(&beat->abandoned), 1) });
    return beat->rows != NULL;
}

static void schedule(struct store *store)
{
    store->leases.is_beating = leases_exist(store);
    if (store->leases.is_beating)
        timer_start(store->leases.timer, BEAT_MS);
}

static void obey(struct lease *lease, const struct str *row)
{
    if (!row || str_is(row[1], "1"))
        lease->stop(lease->ctx);
    lease->is_followed = row && str_is(row[2], "1");
    lease->was_followed |= lease->is_followed;
    if (lease->is_followed)
        relay(lease, false);
}

/* While the store is out of reach the turns go on, since no other replica can begin one either. */
static void on_beaten(struct store_job *job, const struct err *err)
{
    struct beat_job *beat = (struct beat_job *)job;
    struct store *store = job->ctx;
    struct map rows = { 0 };
    struct lease *lease;

    for (size_t i = 0; !err && i < beat->rows->row_count; i++)
        *map_at(&job->arena, &rows, db_cell(beat->rows, i, 0)) =
            &beat->rows->cells[i * beat->rows->column_count];
    LIST_FOREACH(lease, &store->leases.all, link) {
        if (!err && lease->is_in_beat && lease->is_held)
            obey(lease, map_get(&rows, str_of(lease->id)));
        lease->is_in_beat = false;
    }
    buf_free(&beat->chats);
    buf_free(&beat->leases);
    buf_free(&beat->abandoned);
    schedule(store);
}

static void start_beat(void *ctx)
{
    struct store *store = ctx;
    struct beat_job *beat = NEW(struct beat_job);
    struct lease *lease;

    LIST_FOREACH(lease, &store->leases.all, link) {
        lease->is_in_beat = lease->is_held && uv_now(store->loop) - lease->held_at >= BEAT_MS;
        if (!lease->is_in_beat)
            continue;
        buf_printf(&beat->chats, ",%.*s", STR_ARG(lease->chat_id));
        buf_printf(&beat->leases, ",%s", lease->id);
        buf_printf(&beat->abandoned, ",%d",
                   lease->host && lease->host->is_abandoned(lease->host_ctx));
    }
    if (!beat->chats.len) {
        free(beat);
        schedule(store);
        return;
    }
    beat->job = (struct store_job){ .writes = true,
                                    .is_essential = true,
                                    .key = STORE_LEASES,
                                    .run = renew,
                                    .finish = on_beaten,
                                    .ctx = store };
    store_submit(store, &beat->job);
}

bool leases_open(struct store *store, struct err *err)
{
    struct leases *leases = &store->leases;
    const char *path = store_name(store);

    arc4random_buf(&leases->process, sizeof(leases->process));
    leases->process >>= 2;
    leases->timer = timer_new(store->loop, start_beat, store);
    if (store_is_shared(store) || strcmp(path, ":memory:") == 0)
        return true;

    /* The kernel drops this lock when the process ends, however it ends. */
    struct flock place = place_of(leases->process);
    path = arena_printf(&store->arena, "%s-live", path).ptr;
    leases->presence = open(path, O_CREAT | O_RDWR | O_CLOEXEC, 0600);
    if (leases->presence >= 0 && fcntl(leases->presence, F_SETLK, &place) == 0)
        return true;
    err_sys(err, "lock %s", path);
    return err_hint(err, "Keep the store in a folder that Assay may write to, on a local disk.");
}

void leases_close(struct store *store)
{
    timer_free(store->leases.timer);
    if (store->leases.presence >= 0)
        close(store->leases.presence);
}

struct lease *lease_new(struct store *store, struct str chat_id, loop_cb stop, void *ctx)
{
    struct lease *lease = NEW(struct lease);

    *lease = (struct lease){ .store = store, .chat_id = chat_id, .stop = stop, .ctx = ctx };
    snprintf(lease->id, sizeof(lease->id), "%" PRIu64 ".%" PRIu64, store->leases.process,
             ++store->leases.count);
    uv_mutex_lock(&store->lock);
    LIST_INSERT_HEAD(&store->leases.all, lease, link);
    uv_mutex_unlock(&store->lock);
    return lease;
}

struct str lease_id(const struct lease *lease)
{
    return str_of(lease->id);
}

void lease_note_owner(struct lease *lease, struct str owner)
{
    lease->owner = owner;
}

void lease_note_held(struct lease *lease)
{
    struct store *store = lease->store;

    lease->is_held = true;
    lease->held_at = uv_now(store->loop);
    if (store_is_shared(store) && !store->leases.is_beating)
        schedule(store);
}

void lease_note_released(struct lease *lease, bool was_followed)
{
    lease->is_held = false;
    lease->owner = STR("");
    lease->was_followed |= was_followed;
}

void lease_free(struct lease *lease)
{
    if (lease->was_followed)
        relay(lease, true);
    uv_mutex_lock(&lease->store->lock);
    LIST_REMOVE(lease, link);
    uv_mutex_unlock(&lease->store->lock);
    free(lease);
}

bool leases_exist(const struct store *store)
{
    return !LIST_EMPTY(&store->leases.all);
}

void leases_stop_all(struct store *store)
{
    struct lease *lease;

    LIST_FOREACH(lease, &store->leases.all, link)
        lease->stop(lease->ctx);
}

size_t leases_count(const struct store *store, struct str owner)
{
    const struct lease *lease;
    size_t count = 0;

    LIST_FOREACH(lease, &store->leases.all, link)
        count += str_eq(lease->owner, owner);
    return count;
}

bool leases_stop(struct store *store, struct str owner, struct str chat_id)
{
    struct lease *lease;
    bool found = false;

    LIST_FOREACH(lease, &store->leases.all, link) {
        if (str_eq(lease->owner, owner) && (!chat_id.ptr || str_eq(lease->chat_id, chat_id))) {
            lease->stop(lease->ctx);
            found = true;
        }
    }
    return found;
}

void lease_set_host(struct lease *lease, const struct lease_host *host, void *ctx)
{
    lease->host = host;
    lease->host_ctx = ctx;
}

bool lease_is_followed(const struct lease *lease)
{
    return lease->is_followed;
}
