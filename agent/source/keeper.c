#include "agent/source/keeper.h"

#include <malloc.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* What the loop has for the thread. Each may be NULL. */
struct inbox {
    struct catalog *deployed;
    struct catalog_edits *edits;
    struct file_job *job;
};

/* And the thread for the loop. */
struct outbox {
    struct shelf_news *news;
    struct file_job *job;
    bool stopped;
};

struct keeper {
    char *folder;
    uv_thread_t thread;
    int wake_fd;
    uv_async_t async;
    const struct keeper_events *events;
    void *ctx;
    struct shelf shelf; /* The thread's. */

    atomic_bool stopping;
    uv_mutex_t lock; /* For the rest. */
    struct inbox inbox;
    struct outbox outbox;
};

static void send_out(struct keeper *keeper, struct outbox more)
{
    struct shelf_news *unseen = NULL;

    uv_mutex_lock(&keeper->lock);
    if (more.news) {
        unseen = keeper->outbox.news;
        keeper->outbox.news = more.news;
    }
    if (more.job)
        keeper->outbox.job = more.job;
    keeper->outbox.stopped = more.stopped;
    uv_mutex_unlock(&keeper->lock);
    shelf_news_free(unseen);
    uv_async_send(&keeper->async);
}

static struct inbox take_inbox(struct keeper *keeper)
{
    struct shelf *shelf = &keeper->shelf;
    eventfd_t wakes;

    eventfd_read(keeper->wake_fd, &wakes);
    uv_mutex_lock(&keeper->lock);
    struct inbox inbox = keeper->inbox;
    keeper->inbox = (struct inbox){ 0 };
    uv_mutex_unlock(&keeper->lock);

    if (inbox.deployed) {
        catalog_unref(shelf->deployed);
        shelf->deployed = inbox.deployed;
    }
    if (inbox.edits) {
        catalog_edits_unref(shelf->edits);
        shelf->edits = inbox.edits;
    }
    return inbox;
}

/* True if the folder should be read again. */
static bool await_change(struct keeper *keeper)
{
    if (keeper->shelf.lookout && keeper->shelf.edition)
        return lookout_wait(keeper->shelf.lookout, keeper->wake_fd);
    poll(&(struct pollfd){ keeper->wake_fd, POLLIN }, 1, -1);
    return false;
}

static void run(void *ctx)
{
    struct keeper *keeper = ctx;
    struct shelf *shelf = &keeper->shelf;

    while (!keeper->stopping) {
        bool changed = await_change(keeper);
        struct inbox inbox = take_inbox(keeper);

        if ((changed || inbox.deployed || inbox.edits) && shelf->edits &&
            (shelf->edition || shelf->deployed) && !keeper->stopping) {
            send_out(keeper, (struct outbox){ shelf_reload(shelf) });
            malloc_trim(0);
        }
        if (inbox.job)
            send_out(keeper, (struct outbox){ shelf_do(shelf, inbox.job), inbox.job });
    }
    take_inbox(keeper);
    shelf_free(shelf);
    send_out(keeper, (struct outbox){ .stopped = true });
}

static void on_closed(uv_handle_t *async)
{
    struct keeper *keeper = async->data;

    close(keeper->wake_fd);
    uv_mutex_destroy(&keeper->lock);
    free(keeper->folder);
    free(keeper);
}

static void on_outbox(uv_async_t *async)
{
    struct keeper *keeper = async->data;

    uv_mutex_lock(&keeper->lock);
    struct outbox outbox = keeper->outbox;
    keeper->outbox = (struct outbox){ 0 };
    uv_mutex_unlock(&keeper->lock);

    if (outbox.news && !keeper->stopping)
        keeper->events->on_news(keeper->ctx, outbox.news);
    else
        shelf_news_free(outbox.news);
    if (outbox.job)
        keeper->events->on_job(keeper->ctx, outbox.job);
    if (outbox.stopped) {
        uv_thread_join(&keeper->thread);
        uv_close((uv_handle_t *)async, on_closed);
    }
}

struct keeper *keeper_start(uv_loop_t *loop, const struct shelf_config *config,
                            const struct keeper_events *events, void *ctx, struct err *err)
{
    int wake_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);

    if (wake_fd < 0) {
        err_sys(err, "keep the catalog");
        return NULL;
    }

    struct keeper *keeper = NEW(struct keeper);
    keeper->wake_fd = wake_fd;
    keeper->events = events;
    keeper->ctx = ctx;
    keeper->shelf.config = *config;
    keeper->shelf.config.folder = keeper->folder = mem_strdup(config->folder);
    if (keeper->folder)
        keeper->shelf.lookout = lookout_new(keeper->folder);
    uv_mutex_init(&keeper->lock);
    uv_async_init(loop, &keeper->async, on_outbox);
    keeper->async.data = keeper;

    int status = uv_thread_create(&keeper->thread, run, keeper);
    if (status == 0)
        return keeper;
    err_set(err, ERR_INTERNAL, "cannot keep the catalog: %s", uv_strerror(status));
    shelf_free(&keeper->shelf);
    uv_close((uv_handle_t *)&keeper->async, on_closed);
    return NULL;
}

void keeper_give(struct keeper *keeper, struct catalog *deployed, struct catalog_edits *edits)
{
    uv_mutex_lock(&keeper->lock);
    if (deployed) {
        catalog_unref(keeper->inbox.deployed);
        keeper->inbox.deployed = catalog_ref(deployed);
    }
    if (edits) {
        catalog_edits_unref(keeper->inbox.edits);
        keeper->inbox.edits = catalog_edits_ref(edits);
    }
    uv_mutex_unlock(&keeper->lock);
    eventfd_write(keeper->wake_fd, 1);
}

void keeper_submit(struct keeper *keeper, struct file_job *job)
{
    uv_mutex_lock(&keeper->lock);
    keeper->inbox.job = job;
    uv_mutex_unlock(&keeper->lock);
    eventfd_write(keeper->wake_fd, 1);
}

void keeper_close(struct keeper *keeper)
{
    if (!keeper)
        return;
    keeper->stopping = true;
    eventfd_write(keeper->wake_fd, 1);
}
