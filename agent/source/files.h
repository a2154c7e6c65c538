/* Requests to list, read and change the files of a source's catalog; see source_file. */
#pragma once

#include "agent/source/problem.h"
#include "catalog/catalog.h"
#include "catalog/yaml.h"

#define SOURCE_MAX_FILE_BYTES YAML_MAX_BYTES

enum file_action {
    FILE_LIST,
    FILE_READ,
    FILE_WRITE,
    FILE_DELETE,
};

/* To replace or delete a file, if_match must name its version. A new file needs no condition. */
struct file_request {
    enum file_action action;
    struct str path;
    struct str text;
    /* As HTTP writes them: `*`, or versions between commas. Empty for no condition. */
    struct str if_match, if_none_match;
};

struct file_result {
    struct str *paths; /* In order. */
    size_t path_count;
    struct str text;
    struct str version; /* Of what was read or written: a strong entity tag, with its quotes. */
    bool created;
    /* Set, beside an ERR_CATALOG, if the catalog would not be good with this change. */
    const struct problem *problem;
};

/* The result is there even with an error. */
typedef void (*file_cb)(void *ctx, const struct file_result *result, const struct err *err);

/* The rest is private to agent/source. */

/* A request on its way, with copies of all that it needs. */
struct file_job {
    struct file_request request;
    struct file_result result;
    struct err err;
    file_cb done;
    void *ctx;
    struct file_job *next;
    struct arena arena;
};

/* Its err is already set if the request is malformed. */
struct file_job *file_job_new(const struct file_request *request, file_cb done, void *ctx);
/* Calls back and frees the job that is ctx. A loop_cb. */
void file_job_finish(void *ctx);

/* Answers a list or a read from these files. */
void file_job_answer(struct file_job *job, const struct catalog_file *files, size_t count);
/* Tests a change's conditions against the file as it is, or NULL if there is none. */
MUST_USE bool file_job_may_change(struct file_job *job, const struct catalog_file *current);
void file_job_set_version(struct file_job *job, struct str text);
