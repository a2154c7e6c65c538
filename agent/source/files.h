/* Requests to list, read and change the files of a source's catalog; see source_file. */
#pragma once

#include "agent/source/problem.h"
#include "agent/store/audit.h"
#include "agent/store/catalog_edits.h"
#include "catalog/catalog.h"
#include "catalog/files.h"
#include "catalog/yaml.h"

#define SOURCE_MAX_FILE_BYTES YAML_MAX_BYTES

enum file_action {
    FILE_LIST,
    FILE_READ,
    FILE_WRITE,
    FILE_DELETE,
    FILE_EXPORT,       /* A list with the texts. */
    FILE_READ_EDIT,    /* The text of a stored edit, in force or not. */
    FILE_DISCARD_EDIT, /* Goes back to the deployed file. */
};

/* To replace or delete a file, if_match must name its version. A new file needs no condition. */
struct file_request {
    enum file_action action;
    struct str path;
    struct str text;
    /* As HTTP writes them: `*`, or versions between commas. Empty for no condition. */
    struct str if_match, if_none_match;
    bool resolves;             /* The change may replace a stored edit that is in conflict. */
    const struct actor *actor; /* Who makes a change. Borrowed until the callback. */
};

/* A stored edit. */
struct file_edit {
    struct str path, by, at;
    bool deletes;
    bool conflicts;
};

struct file_result {
    struct catalog_file *files; /* This list and the next are in path order. */
    size_t file_count;
    struct file_edit *edits;
    size_t edit_count;
    struct str text;
    struct str version; /* Of what was read or written: a strong entity tag, with its quotes. */
    bool created;
    /* Set, beside an ERR_CATALOG, if the catalog would not be good with this change. */
    const struct problem *problem;
};

/* The result is there even with an error. */
typedef void (*file_cb)(void *ctx, const struct file_result *result, const struct err *err);

/* Appends the JSON member "edits". */
void file_result_put_edits(struct buf *out, const struct file_result *result);

/* The rest is private to agent/source. */

/* A request on its way, with copies of all that it needs. */
struct file_job {
    struct file_request request;
    struct file_result result;
    struct err err;
    bool generated;       /* See file_version. */
    bool without_samples; /* The asker may see no value that was sampled from the rows. */
    /* What the store must take, and at which revision, for a change that has passed its checks. */
    struct catalog_change change;
    uint64_t revision;
    bool stored;
    unsigned attempts;
    loop_cb ended; /* Called once the keeper has done with it, and leads to file_job_finish. */
    void *ended_ctx;
    file_cb done;
    void *ctx;
    struct file_job *next;
    struct arena arena;
};

/* Its err is already set if the request is malformed. */
struct file_job *file_job_new(const struct file_request *request, file_cb done, void *ctx);
/* Calls back and frees the job that is ctx. A loop_cb. */
void file_job_finish(void *ctx);

void file_job_append(struct file_job **list, struct file_job *job);
bool file_job_changes(const struct file_job *job);

/* Answers a list or a read from these files. */
void file_job_answer(struct file_job *job, const struct catalog_file *files, size_t count);
/* Tests a change's conditions against the file as it is, or NULL if there is none. */
MUST_USE bool file_job_may_change(struct file_job *job, const struct catalog_file *current);
void file_job_set_version(struct file_job *job, struct str text);

/* Empty for NULL. A generated file's ignores what is read from the rows, which differs from one
 * start, and one replica, to the next. */
struct str file_version(struct arena *arena, const struct catalog_file *file, bool generated);
