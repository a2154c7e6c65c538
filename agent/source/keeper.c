#include "agent/source/keeper.h"

#include <malloc.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "agent/source/edition.h"
#include "agent/source/target.h"
#include "base/loop.h"

#define MAX_JOBS 64

/* What the thread has for the loop. */
struct outbox {
    struct catalog *catalog; /* NULL if there is no new edition. */
    struct problems problems;
    struct file_job *finished;
    bool stopped;
};

struct keeper {
    char *folder;
    uv_thread_t thread;
    int wake_fd; /* Counts the jobs that wait. */
    uv_async_t async;

    /* The loop's. */
    keeper_cb updated;
    void *ctx;
    size_t job_count;

    /* The thread's. */
    struct lookout *lookout;
    struct edition *edition;

    atomic_bool stopping;
    uv_mutex_t lock; /* For the rest. */
    struct file_job *waiting;
    struct outbox outbox;
};

static void append(struct file_job **list, struct file_job *job)
{
    while (*list)
        list = &(*list)->next;
    job->next = NULL;
    *list = job;
}

static void put_in_force(struct keeper *keeper, struct edition *edition)
{
    struct problems problems = edition->problems;

    edition->problems = (struct problems){ 0 };
    uv_mutex_lock(&keeper->lock);
    struct outbox unseen = keeper->outbox;
    keeper->outbox.catalog = catalog_ref(edition->served);
    keeper->outbox.problems = problems;
    uv_mutex_unlock(&keeper->lock);

    catalog_unref(unseen.catalog);
    problems_free(&unseen.problems);
    edition_free(keeper->edition);
    keeper->edition = edition;
    uv_async_send(&keeper->async);
}

static void reload(struct keeper *keeper)
{
    struct arena arena = { 0 };
    struct folder_files files;
    struct err err;
    struct folder_state folder = { .files = &files, .lookout = keeper->lookout };

    if (!lookout_read(keeper->lookout, &arena, &files, &err))
        folder.failure = &err;
    put_in_force(keeper, edition_next(keeper->edition, &folder));
    arena_free(&arena);
    malloc_trim(0);
}

static bool check_readable(struct file_job *job, const struct folder_files *files)
{
    for (size_t i = 0; i < files->fault_count; i++) {
        if (str_eq(files->faults[i].path, job->request.path))
            return err_set(&job->err, ERR_CONFLICT, "%s", files->faults[i].message.ptr);
    }
    return true;
}

static void look_up(const struct keeper *keeper, struct file_job *job, struct arena *arena)
{
    struct folder_options options = { .list_faults = true,
                                      .names_only = job->request.action == FILE_LIST,
                                      .only = job->request.path };
    struct folder_files files = { 0 };

    if (folder_read(arena, keeper->folder, &options, &files, &job->err) &&
        check_readable(job, &files))
        file_job_answer(job, files.items, files.count);
}

/* Removes the file from the list and gives it, or NULL if it is not there. */
static const struct catalog_file *take_file(struct arena *arena, struct folder_files *files,
                                            struct str path)
{
    for (size_t i = 0; i < files->count; i++) {
        if (str_eq(files->items[i].path, path)) {
            struct catalog_file *taken = ARENA_NEW(arena, struct catalog_file, 1);

            *taken = files->items[i];
            files->items[i] = files->items[--files->count];
            return taken;
        }
    }
    return NULL;
}

/* Other files may be broken: the change is good if it would take effect. */
static bool check_applied(struct file_job *job, const struct edition *edition)
{
    const struct file_request *request = &job->request;
    const struct catalog_file *file = catalog_find_file(edition->accepted, request->path);
    const struct problem *cause = problems_find(&edition->problems, request->path);

    if (request->action == FILE_DELETE ? !file : file && str_eq(file->text, request->text))
        return true;
    if (!cause)
        cause = problems_find(&edition->problems, STR(""));
    if (!cause)
        return err_set(&job->err, ERR_CONFLICT, "a folder above %s cannot be read",
                       request->path.ptr);

    struct problem *problem = ARENA_NEW(&job->arena, struct problem, 1);
    struct buf text = { 0 };

    *problem = (struct problem){ request->path, cause->line, cause->column,
                                 arena_copy(&job->arena, cause->message) };
    job->result.problem = problem;
    problem_write_text(&text, problem);
    err_set(&job->err, ERR_CATALOG, "%s", buf_cstr(&text));
    buf_free(&text);
    return false;
}

static void change(struct keeper *keeper, struct file_job *job, struct arena *arena)
{
    const struct file_request *request = &job->request;
    struct folder_files files;
    struct err unread;

    if (!target_check(keeper->folder, request->path, &job->err))
        return;
    /* Whatever becomes of the job, what else this read finds must be put in force. */
    bool readable = lookout_read(keeper->lookout, arena, &files, &unread);
    lookout_mark_changed(keeper->lookout);
    if (!readable) {
        job->err = unread;
        return;
    }

    const struct catalog_file *current = take_file(arena, &files, request->path);
    if (!check_readable(job, &files) || !file_job_may_change(job, current))
        return;
    if (request->action == FILE_WRITE)
        *ARENA_PUSH(arena, files.items, files.count) =
            (struct catalog_file){ request->path, request->text };

    struct folder_state folder = { &files, NULL, keeper->lookout, request->path };
    struct edition *edition = edition_next(keeper->edition, &folder);
    if (!check_applied(job, edition) ||
        !target_change(keeper->folder, request, current, &job->err)) {
        edition_free(edition);
        return;
    }
    put_in_force(keeper, edition);
    job->result.created = !current;
    if (request->action == FILE_WRITE)
        file_job_set_version(job, request->text);
}

static void do_next_job(struct keeper *keeper)
{
    struct arena arena = { 0 };

    uv_mutex_lock(&keeper->lock);
    struct file_job *job = keeper->waiting;
    if (job)
        keeper->waiting = job->next;
    uv_mutex_unlock(&keeper->lock);
    if (!job)
        return;

    if (job->request.action == FILE_LIST || job->request.action == FILE_READ)
        look_up(keeper, job, &arena);
    else
        change(keeper, job, &arena);
    arena_free(&arena);

    uv_mutex_lock(&keeper->lock);
    append(&keeper->outbox.finished, job);
    uv_mutex_unlock(&keeper->lock);
    uv_async_send(&keeper->async);
}

static void run(void *ctx)
{
    struct keeper *keeper = ctx;
    eventfd_t wakes;

    while (!keeper->stopping) {
        if (lookout_wait(keeper->lookout, keeper->wake_fd) && !keeper->stopping)
            reload(keeper);
        /* One at a time, so that a stream of jobs cannot keep a saved file waiting. */
        if (eventfd_read(keeper->wake_fd, &wakes) == 0)
            do_next_job(keeper);
    }
    lookout_free(keeper->lookout);
    edition_free(keeper->edition);
    uv_mutex_lock(&keeper->lock);
    keeper->outbox.stopped = true;
    uv_mutex_unlock(&keeper->lock);
    uv_async_send(&keeper->async);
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

    if (outbox.catalog && !keeper->stopping)
        keeper->updated(keeper->ctx, outbox.catalog, outbox.problems);
    else
        problems_free(&outbox.problems);
    catalog_unref(outbox.catalog);
    for (struct file_job *job = outbox.finished, *next; job; job = next) {
        next = job->next;
        keeper->job_count--;
        file_job_finish(job);
    }
    if (outbox.stopped) {
        uv_thread_join(&keeper->thread);
        uv_close((uv_handle_t *)async, on_closed);
    }
}

struct keeper *keeper_start(uv_loop_t *loop, const char *folder, struct catalog *catalog,
                            keeper_cb updated, void *ctx, struct err *err)
{
    int wake_fd = eventfd(0, EFD_SEMAPHORE | EFD_NONBLOCK | EFD_CLOEXEC);

    if (wake_fd < 0) {
        err_sys(err, "watch the catalog folder");
        return NULL;
    }

    struct keeper *keeper = NEW(struct keeper);
    keeper->folder = mem_strdup(folder);
    keeper->wake_fd = wake_fd;
    keeper->updated = updated;
    keeper->ctx = ctx;
    keeper->lookout = lookout_new(keeper->folder);
    keeper->edition = edition_first(catalog);
    uv_mutex_init(&keeper->lock);
    uv_async_init(loop, &keeper->async, on_outbox);
    keeper->async.data = keeper;

    int status = uv_thread_create(&keeper->thread, run, keeper);
    if (status == 0)
        return keeper;
    err_set(err, ERR_INTERNAL, "cannot watch the catalog folder: %s", uv_strerror(status));
    lookout_free(keeper->lookout);
    edition_free(keeper->edition);
    uv_close((uv_handle_t *)&keeper->async, on_closed);
    return NULL;
}

void keeper_submit(struct keeper *keeper, struct file_job *job)
{
    if (keeper->job_count == MAX_JOBS) {
        err_set(&job->err, ERR_BUSY, "%d requests for catalog files are already waiting", MAX_JOBS);
        err_hint(&job->err, "Try again in a moment.");
        loop_defer(keeper->async.loop, file_job_finish, job);
        return;
    }
    keeper->job_count++;
    uv_mutex_lock(&keeper->lock);
    append(&keeper->waiting, job);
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
