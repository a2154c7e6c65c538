#include "sandbox/jail.h"

#include <assert.h>
#include <sys/queue.h>

#include "base/child.h"
#include "base/mem.h"
#include "sandbox/protocol.h"

#define DEFAULT_WORKERS 8
#define DEFAULT_WAITING 4096
#define DEFAULT_TIMEOUT_MS 10000
#define DEFAULT_IDLE_MS 300000
#define START_TIMEOUT_MS 30000
#define LAST_LOOK_MS 1
/* Most commands take far less time than starting a worker does, and one user's slow commands must
 * leave workers for the others. */
#define WORKERS_PER_KEY 2
#define RETIRE_AFTER_BUSY_MS (JAIL_CPU_SECONDS * 1000 / 2)
#define MAX_MESSAGE (2 * JAIL_MAX_OUTPUT + KIB)

/* Whom a worker serves. Holding the snapshot keeps its address from being reused. */
struct key {
    struct snapshot *snapshot;
    struct buf user;
};

enum op_state {
    OP_WAITING,
    OP_RUNNING,
    OP_FAILED, /* Its callback is on the way, and it no longer touches the jail. */
};

struct jail_op {
    TAILQ_ENTRY(jail_op) link;
    struct jail *jail;
    enum op_state state;
    struct worker *worker;
    struct key key;
    struct buf request;
    size_t max_output;
    bool is_last;
    struct err *err;
    jail_cb done;
    void *ctx;
};

enum worker_state {
    WORKER_STARTING,
    WORKER_IDLE,
    WORKER_BUSY,
};

struct worker {
    TAILQ_ENTRY(worker) link;
    struct jail *jail;
    enum worker_state state;
    struct timer *timer; /* Bounds its stay in each state. */
    bool is_overdue;
    uint64_t since;
    uint64_t busy_ms;
    struct key key;
    struct child *child;
    struct jail_features features;
    struct jail_op *op;
};

struct jail {
    uv_loop_t *loop;
    struct jail_config config;
    TAILQ_HEAD(, worker) workers;
    size_t worker_count;
    TAILQ_HEAD(, jail_op) waiting;
    size_t waiting_count;
};

static void dispatch(struct jail *jail);

static void key_init(struct key *key, struct snapshot *snapshot, struct str user)
{
    key->snapshot = snapshot_ref(snapshot);
    buf_add(&key->user, user);
}

static void key_clear(struct key *key)
{
    snapshot_unref(key->snapshot);
    buf_free(&key->user);
}

static bool key_eq(const struct key *a, const struct key *b)
{
    return a->snapshot == b->snapshot && str_eq(buf_str(&a->user), buf_str(&b->user));
}

static void op_finish(struct jail_op *op, const struct jail_output *output)
{
    op->done(op->ctx, output, op->err);
    key_clear(&op->key);
    buf_free(&op->request);
    free(op->err);
    free(op);
}

static void on_failure_due(void *op)
{
    op_finish(op, NULL);
}

static void op_dequeue(struct jail_op *op)
{
    TAILQ_REMOVE(&op->jail->waiting, op, link);
    op->jail->waiting_count--;
}

static void op_fail(struct jail_op *op, const struct err *err)
{
    if (op->state == OP_WAITING)
        op_dequeue(op);
    op->state = OP_FAILED;
    op->err = NEW(struct err);
    *op->err = *err;
    loop_defer(op->jail->loop, on_failure_due, op);
}

static void worker_enter(struct worker *worker, enum worker_state state)
{
    const struct jail *jail = worker->jail;
    const uint64_t limits[] = { [WORKER_STARTING] = START_TIMEOUT_MS,
                                [WORKER_IDLE] = jail->config.idle_ms,
                                [WORKER_BUSY] = jail->config.timeout_ms };

    if (worker->state == WORKER_BUSY)
        worker->busy_ms += uv_now(jail->loop) - worker->since;
    worker->state = state;
    worker->is_overdue = false;
    worker->since = uv_now(jail->loop);
    timer_start(worker->timer, limits[state]);
}

static void worker_free(struct worker *worker)
{
    TAILQ_REMOVE(&worker->jail->workers, worker, link);
    worker->jail->worker_count--;
    child_close(worker->child);
    timer_free(worker->timer);
    key_clear(&worker->key);
    free(worker);
}

/* Kills the worker, and fails whatever depended on it. */
static void worker_fail(struct worker *worker, const struct err *err)
{
    struct jail *jail = worker->jail;

    if (worker->op)
        op_fail(worker->op, err);
    if (worker->state == WORKER_STARTING) {
        for (struct jail_op *op = TAILQ_FIRST(&jail->waiting), *next; op; op = next) {
            next = TAILQ_NEXT(op, link);
            if (key_eq(&op->key, &worker->key))
                op_fail(op, err);
        }
    }
    worker_free(worker);
    dispatch(jail);
}

static void on_worker_exit(void *ctx, const char *how)
{
    struct worker *worker = ctx;
    struct err err;

    err_set(&err, ERR_INTERNAL, "the jail's worker %s", how);
    err_hint(&err, worker->state == WORKER_STARTING
                       ? "Run `assay doctor` to test the jail on this host."
                       : "The next command gets a new one. Try a simpler command.");
    worker_fail(worker, &err);
}

static void on_worker_timer(void *ctx)
{
    struct worker *worker = ctx;
    struct err err;

    /* If it was the loop that stood still, the worker's answer is waiting to be read. */
    if (!worker->is_overdue) {
        worker->is_overdue = true;
        timer_start(worker->timer, LAST_LOOK_MS);
        return;
    }
    if (worker->state == WORKER_STARTING) {
        on_worker_exit(worker, "did not start in time");
        return;
    }
    err_set(&err, ERR_TIMEOUT, "the command ran for more than %g s and was stopped",
            (double)worker->jail->config.timeout_ms / 1000);
    err_hint(&err, "Use a simpler pattern, or fewer files.");
    worker_fail(worker, &err);
}

static bool read_greeting(struct worker *worker, struct wire_reader *message, struct err *err)
{
    uint32_t layers = wire_get_u32(message);
    struct str failure = wire_get_str(message);

    if (message->failed || message->rest.len)
        return err_set(err, ERR_INTERNAL, "the jail's worker sent a malformed greeting");
    if (failure.len || !(layers & JAIL_SECCOMP)) {
        err_set(err, ERR_INTERNAL, "the jail could not be set up: %.*s", STR_ARG(failure));
        return err_hint(err, "Assay needs a Linux host that lets a process load a seccomp filter.");
    }
    struct jail_features features = { .seccomp = true,
                                      .namespaces = layers & JAIL_NAMESPACES,
                                      .landlock = layers & JAIL_LANDLOCK };
    if (worker->jail->config.strict && !(features.namespaces && features.landlock)) {
        err_set(err, ERR_INTERNAL, "the jail is set to be strict, and this host denies it %s",
                features.namespaces ? "Landlock"
                : features.landlock ? "user namespaces"
                                    : "user namespaces and Landlock");
        return err_hint(err, "Allow them on the host, or turn the strict setting off: seccomp "
                             "alone still denies files, programs and the network.");
    }
    worker->features = features;
    return true;
}

/* The worker has read untrusted text by now, so nothing in its reply is taken on trust. */
static bool read_reply(const struct worker *worker, struct wire_reader *message,
                       struct jail_output *output)
{
    uint32_t status = wire_get_u32(message);

    output->status = (int)status;
    output->total_bytes = wire_get_u64(message);
    output->total_lines = wire_get_u64(message);
    output->out = wire_get_str(message);
    output->errors = wire_get_str(message);
    output->features = worker->features;
    return !message->failed && message->rest.len == 0 && status <= UINT8_MAX && output->out.ptr &&
           output->errors.ptr && output->out.len <= worker->op->max_output &&
           output->errors.len <= worker->op->max_output && output->out.len <= output->total_bytes &&
           output->total_lines <= output->total_bytes;
}

static void on_worker_message(void *ctx, struct wire_reader *message)
{
    struct worker *worker = ctx;
    struct jail *jail = worker->jail;
    struct jail_op *op = worker->op;
    struct jail_output output;
    struct err err;

    if (worker->state == WORKER_STARTING) {
        if (!read_greeting(worker, message, &err)) {
            worker_fail(worker, &err);
            return;
        }
    } else if (!op || !read_reply(worker, message, &output)) {
        on_worker_exit(worker, "sent a malformed reply");
        return;
    }
    worker->op = NULL;
    worker_enter(worker, WORKER_IDLE);
    if (worker->busy_ms > RETIRE_AFTER_BUSY_MS || (op && op->is_last))
        worker_free(worker);
    dispatch(jail);
    /* Last, because the callback may close the jail. */
    if (op)
        op_finish(op, &output);
}

static void worker_start(struct jail *jail, struct jail_op *op)
{
    struct worker *worker = NEW(struct worker);
    struct child_options options = { .program = jail->config.program,
                                     .shared_fd = snapshot_fd(op->key.snapshot),
                                     .max_message = MAX_MESSAGE,
                                     .on_message = on_worker_message,
                                     .on_exit = on_worker_exit,
                                     .ctx = worker };
    struct err err;

    worker->child = child_spawn(jail->loop, &options, &err);
    if (!worker->child) {
        free(worker);
        op_fail(op, &err);
        return;
    }
    worker->jail = jail;
    worker->timer = timer_new(jail->loop, on_worker_timer, worker);
    key_init(&worker->key, op->key.snapshot, buf_str(&op->key.user));
    TAILQ_INSERT_TAIL(&jail->workers, worker, link);
    jail->worker_count++;
    worker_enter(worker, WORKER_STARTING);
}

static void worker_take(struct worker *worker, struct jail_op *op)
{
    op_dequeue(op);
    op->state = OP_RUNNING;
    op->worker = worker;
    worker->op = op;
    worker_enter(worker, WORKER_BUSY);
    child_send(worker->child, &op->request);
}

/* Gives op to an idle worker of its own, or starts one if there is room. It keeps waiting while
 * that one starts, so whichever worker is free first takes it. */
static void place(struct jail *jail, struct jail_op *op)
{
    struct worker *worker, *stalest = NULL;
    size_t own = 0;
    bool starting = false;

    TAILQ_FOREACH(worker, &jail->workers, link) {
        bool idle = worker->state == WORKER_IDLE;

        if (!key_eq(&worker->key, &op->key)) {
            if (idle && (!stalest || worker->since < stalest->since))
                stalest = worker;
        } else if (idle) {
            worker_take(worker, op);
            return;
        } else {
            own++;
            starting |= worker->state == WORKER_STARTING;
        }
    }
    if (starting || own >= WORKERS_PER_KEY)
        return;
    if (jail->worker_count == jail->config.max_workers) {
        if (!stalest)
            return;
        worker_free(stalest);
    }
    worker_start(jail, op);
}

static void dispatch(struct jail *jail)
{
    for (struct jail_op *op = TAILQ_FIRST(&jail->waiting), *next; op; op = next) {
        next = TAILQ_NEXT(op, link);
        place(jail, op);
    }
}

static uint64_t or_default(uint64_t value, uint64_t usual)
{
    return value ? value : usual;
}

struct jail *jail_new(uv_loop_t *loop, const struct jail_config *config)
{
    struct jail *jail = NEW(struct jail);

    jail->loop = loop;
    jail->config = (struct jail_config){
        .strict = config->strict,
        .max_workers = or_default(config->max_workers, DEFAULT_WORKERS),
        .max_waiting = or_default(config->max_waiting, DEFAULT_WAITING),
        .timeout_ms = or_default(config->timeout_ms, DEFAULT_TIMEOUT_MS),
        .idle_ms = or_default(config->idle_ms, DEFAULT_IDLE_MS),
        .program = config->program ? config->program : "assay-jail",
    };
    TAILQ_INIT(&jail->workers);
    TAILQ_INIT(&jail->waiting);
    return jail;
}

void jail_close(struct jail *jail)
{
    if (!jail)
        return;
    assert(TAILQ_EMPTY(&jail->waiting));
    for (struct worker *worker = TAILQ_FIRST(&jail->workers), *next; worker; worker = next) {
        next = TAILQ_NEXT(worker, link);
        assert(!worker->op);
        worker_free(worker);
    }
    free(jail);
}

struct jail_op *jail_run(struct jail *jail, const struct jail_request *request, jail_cb done,
                         void *ctx)
{
    struct jail_op *op = NEW(struct jail_op);

    op->jail = jail;
    op->done = done;
    op->ctx = ctx;
    op->is_last = request->is_last;
    op->max_output = min_size(request->max_output, JAIL_MAX_OUTPUT);
    key_init(&op->key, request->snapshot, request->user);
    wire_begin(&op->request);
    wire_put_u32(&op->request, (uint32_t)op->max_output);
    /* One byte past the limit is enough for the worker to refuse it. */
    wire_put_str(&op->request, str_slice(request->command, 0, JAIL_MAX_COMMAND + 1));

    TAILQ_INSERT_TAIL(&jail->waiting, op, link);
    if (++jail->waiting_count > jail->config.max_waiting) {
        struct err err;

        err_set(&err, ERR_BUSY, "%zu commands are already waiting for the jail",
                jail->config.max_waiting);
        err_hint(&err, "Try again in a moment.");
        op_fail(op, &err);
    } else {
        place(jail, op);
    }
    return op;
}

void jail_cancel(struct jail_op *op)
{
    struct err err;

    err_set(&err, ERR_CANCELLED, "the command was cancelled");
    if (op->state == OP_WAITING)
        op_fail(op, &err);
    else if (op->state == OP_RUNNING)
        worker_fail(op->worker, &err);
}
