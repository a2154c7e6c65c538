/* Private to the gateway: a statement is read, judged against a schema that was current moments
 * ago, and run. */
#pragma once

#include "agent/sql/guard.h"

struct sql_gateway {
    uv_loop_t *loop;
    struct db *db;
    const struct sql_guard *guard;
    struct schema_cache *cache;
    struct sql_config config;
    char *allowed_functions;
};

enum stage {
    STAGE_OFF_LOOP,
    STAGE_WAITING, /* For the schema. */
    STAGE_QUERYING,
    STAGE_FAILING,
};

struct sql_op {
    struct sql_gateway *gateway;
    struct sql_job job;
    struct str submitted;
    uint64_t started_at_ns;
    enum stage stage;
    bool cancelled;
    bool schema_verified; /* The job's schema was current after the statement arrived. */
    bool spot_checked;    /* So was the part of it that the verdict rests on. */
    struct schema_waiter waiter;
    struct db_op *query;
    struct db_rows *explained;
    struct sql_stream stream; /* Zeroed unless it streams. */

    uv_work_t work;
    uv_thread_cb task;
    struct db_rows *looked_up;
    struct arena studies;
    void *studied;

    struct err err;
    sql_cb done;
    sql_plan_cb planned;
    void *ctx;
};

/* Calls back with the result or the plan, or with the operation's error, and frees it. */
void op_finish(struct sql_op *op, struct sql_result *result);
/* The same with the error, at the loop's next turn. */
void op_fail(struct sql_op *op);
/* Fails the operation if it has been cancelled or has an error. */
bool op_may_go_on(struct sql_op *op);
/* Runs the task on a stack that suits the parser. */
void op_leave_loop(struct sql_op *op, uv_thread_cb task, uv_after_work_cb then);

/* These two lead to a verdict, and from there to op_run or a failure. */
void op_find_schema(struct sql_op *op);
void op_await_schema(struct sql_op *op, uint64_t since_ns);
/* A statement is never blamed on the word of a schema that is older than it. */
void op_fail_unless_stale(struct sql_op *op);
/* Runs the query in the job's look_up. */
void op_look_up(struct sql_op *op, db_cb done);

void op_run(struct sql_op *op, bool is_self_contained);
