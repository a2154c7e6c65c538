#include "agent/source/files.h"

#include <limits.h>
#include <sodium.h>

#include "base/utf8.h"
#include "catalog/read/folder.h"

#define MAX_PATH_BYTES 1024

static bool is_plain_name(struct str name)
{
    for (size_t i = 0; i < name.len; i++) {
        if ((unsigned char)name.ptr[i] < ' ' || strchr("\\\x7f", name.ptr[i]))
            return false;
    }
    return name.len && name.len <= NAME_MAX && utf8_valid(name);
}

static bool check_path(struct file_job *job)
{
    struct str rest = job->request.path, name;
    bool more = true;

    for (size_t depth = 0; more; depth++) {
        more = str_cut(rest, '/', &name, &rest);
        if (!is_plain_name(name) || depth > FOLDER_MAX_DEPTH ||
            job->request.path.len > MAX_PATH_BYTES) {
            err_set(&job->err, ERR_INVALID, "this is not the path of a catalog file");
            return err_hint(&job->err,
                            "Give a relative path like tables/orders.yaml, in UTF-8 with no "
                            "backslash, of at most %d bytes and %d folders.",
                            MAX_PATH_BYTES, FOLDER_MAX_DEPTH);
        }
        if (folder_ignores(arena_copy(&job->arena, name).ptr)) {
            err_set(&job->err, ERR_INVALID, "\"%.*s\" is no part of a catalog", STR_ARG(name));
            return err_hint(&job->err, "Use a path inside the folder that names no dot file, "
                                       "backup or assay.yaml.");
        }
    }
    return true;
}

struct file_job *file_job_new(const struct file_request *request, file_cb done, void *ctx)
{
    struct file_job *job = NEW(struct file_job);

    job->done = done;
    job->ctx = ctx;
    if (request->text.len > SOURCE_MAX_FILE_BYTES) {
        err_set(&job->err, ERR_TOO_LARGE, "a catalog file may hold at most %zu MiB",
                SOURCE_MAX_FILE_BYTES / MIB);
        return job;
    }
    job->request = (struct file_request){
        .action = request->action,
        .path = arena_copy(&job->arena, request->path),
        .text = arena_copy(&job->arena, request->text),
        .if_match = arena_copy(&job->arena, request->if_match),
        .if_none_match = arena_copy(&job->arena, request->if_none_match),
    };
    if (request->action != FILE_LIST)
        check_path(job);
    return job;
}

void file_job_finish(void *ctx)
{
    struct file_job *job = ctx;

    job->done(job->ctx, &job->result, job->err.code == ERR_NONE ? NULL : &job->err);
    arena_free(&job->arena);
    free(job);
}

static struct str version_of(struct arena *arena, struct str text)
{
    unsigned char hash[crypto_generichash_BYTES_MIN];
    char hex[2 * sizeof(hash) + 1];

    crypto_generichash(hash, sizeof(hash), (const unsigned char *)text.ptr, text.len, NULL, 0);
    return arena_printf(arena, "\"%s\"", sodium_bin2hex(hex, sizeof(hex), hash, sizeof(hash)));
}

void file_job_set_version(struct file_job *job, struct str text)
{
    job->result.version = version_of(&job->arena, text);
}

static bool fail_missing(struct file_job *job)
{
    err_set(&job->err, ERR_NOT_FOUND, "the catalog has no file %s", job->request.path.ptr);
    return err_hint(&job->err, "GET /api/catalog/files lists them.");
}

static int compare_texts(const void *a, const void *b)
{
    return str_cmp(*(const struct str *)a, *(const struct str *)b);
}

void file_job_answer(struct file_job *job, const struct catalog_file *files, size_t count)
{
    struct file_result *result = &job->result;

    if (job->request.action == FILE_LIST) {
        result->paths = ARENA_NEW(&job->arena, struct str, count);
        result->path_count = count;
        for (size_t i = 0; i < count; i++)
            result->paths[i] = arena_copy(&job->arena, files[i].path);
        qsort(result->paths, count, sizeof(*result->paths), compare_texts);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (str_eq(files[i].path, job->request.path)) {
            result->text = arena_copy(&job->arena, files[i].text);
            file_job_set_version(job, result->text);
            return;
        }
    }
    fail_missing(job);
}

static bool names_version(struct str condition, struct str version)
{
    struct str item;

    while (version.len && str_next(&condition, ',', &item)) {
        if (str_is(str_trim(item), "*") || str_eq(str_trim(item), version))
            return true;
    }
    return false;
}

bool file_job_may_change(struct file_job *job, const struct catalog_file *current)
{
    const struct file_request *request = &job->request;
    struct str version = current ? version_of(&job->arena, current->text) : STR("");

    if (!current && request->action == FILE_DELETE)
        return fail_missing(job);
    if (request->if_match.len && !names_version(request->if_match, version)) {
        err_set(&job->err, ERR_STALE, "%s has %s since you read it", request->path.ptr,
                current ? "changed" : "been deleted");
        return err_hint(&job->err, "Read it again, and repeat your change on what it holds now.");
    }
    if (names_version(request->if_none_match, version)) {
        err_set(&job->err, ERR_STALE, "%s already exists", request->path.ptr);
        return err_hint(&job->err, "Choose another path, or replace it with If-Match.");
    }
    if (current && !request->if_match.len) {
        err_set(&job->err, ERR_NEEDS_VERSION,
                "%s exists, and the request does not say which "
                "version it means to change",
                request->path.ptr);
        return err_hint(&job->err, "Read the file, and send its ETag as If-Match.");
    }
    return true;
}
