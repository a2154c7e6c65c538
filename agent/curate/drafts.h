/* Has a model draft the descriptions that a catalog lacks. Each reply is saved as it arrives, on
 * the loop: this serves the command line, where nothing else waits on it. */
#pragma once

#include "agent/curate/report.h"
#include "agent/llm/llm.h"

struct drafts_op;

/* Copied, but what it points to must last until the callback. */
struct drafts_request {
    uv_loop_t *loop;
    struct llm *llm;
    struct str instructions;
    const char *folder;
    bool is_private; /* Send not even the values that people and types list. */
    struct report *report;
    survey_progress_cb progress;
    /* Even after an error, the report says what was saved. */
    void (*done)(void *ctx, const struct err *err);
    void *ctx;
};

struct drafts_op *drafts_start(const struct drafts_request *request);
void drafts_cancel(struct drafts_op *op);
