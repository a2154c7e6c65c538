#include "agent/source/files.h"

#include <limits.h>
#include <sodium.h>

#include "base/json_write.h"
#include "base/utf8.h"
#include "catalog/hide/redact.h"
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
    job->request = (struct file_request){
        .action = request->action,
        .path = arena_copy(&job->arena, request->path),
        .if_match = arena_copy(&job->arena, request->if_match),
        .if_none_match = arena_copy(&job->arena, request->if_none_match),
        .resolves = request->resolves,
        .actor = request->actor,
    };
    if (request->text.len > SOURCE_MAX_FILE_BYTES) {
        err_set(&job->err, ERR_TOO_LARGE, "a catalog file may hold at most %zu MiB",
                SOURCE_MAX_FILE_BYTES / MIB);
        return job;
    }
    job->request.text = arena_copy(&job->arena, request->text);
    if (request->action != FILE_LIST && request->action != FILE_EXPORT)
        check_path(job);
    return job;
}

static const char *audit_action(const struct file_job *job)
{
    switch (job->request.action) {
    case FILE_WRITE:
        return "catalog.write";
    case FILE_DELETE:
        return "catalog.delete";
    case FILE_DISCARD_EDIT:
        return "catalog.discard";
    default:
        return NULL;
    }
}

bool file_job_changes(const struct file_job *job)
{
    return audit_action(job) != NULL;
}

void file_job_append(struct file_job **list, struct file_job *job)
{
    while (*list)
        list = &(*list)->next;
    job->next = NULL;
    *list = job;
}

void file_job_finish(void *ctx)
{
    struct file_job *job = ctx;
    const struct err *err = job->err.code == ERR_NONE ? NULL : &job->err;
    const char *place = job->stored ? "in the store" : "in the folder";

    if (file_job_changes(job))
        audit_record(job->request.actor, audit_action(job), job->request.path,
                     str_of(err ? NULL : place), err);
    job->done(job->ctx, &job->result, err);
    arena_free(&job->arena);
    free(job);
}

static bool comes_from_rows(struct str line)
{
    return str_starts(line, STR("    sampled: {")) ||
           str_starts(line, STR("row_count_estimate: ")) || str_starts(line, STR("partitions: "));
}

struct str file_version(struct arena *arena, const struct catalog_file *file, bool generated)
{
    unsigned char hash[crypto_generichash_BYTES_MIN];
    char hex[2 * sizeof(hash) + 1];
    crypto_generichash_state state;

    if (!file)
        return STR("");
    crypto_generichash_init(&state, NULL, 0, sizeof(hash));
    for (struct str rest = file->text, line; rest.len;) {
        bool ended = str_cut(rest, '\n', &line, &rest);

        if (!generated || !comes_from_rows(line))
            crypto_generichash_update(&state, (const unsigned char *)line.ptr, line.len + ended);
    }
    crypto_generichash_final(&state, hash, sizeof(hash));
    return arena_printf(arena, "\"%s\"", sodium_bin2hex(hex, sizeof(hex), hash, sizeof(hash)));
}

void file_job_set_version(struct file_job *job, struct str text)
{
    job->result.version =
        file_version(&job->arena, &(struct catalog_file){ .text = text }, job->generated);
}

/* A copy of the text as the asker may see it; ptr is NULL, with the job's err set, on failure. */
static struct str visible_text(struct file_job *job, const struct catalog_file *file)
{
    struct str copy = arena_copy(&job->arena, file->text), text = utf8_skip_bom(copy);
    struct arena tree = { 0 };
    struct buf kept = { 0 };

    if (!job->without_samples || !catalog_is_yaml(file->path))
        return copy;

    const struct yaml_node *root = yaml_parse(&tree, file->path, text, &job->err);
    if (root) {
        buf_add(&kept, str_slice(copy, 0, copy.len - text.len));
        redact_samples(root, text, &kept);
        copy = arena_copy(&job->arena, buf_str(&kept));
    } else {
        copy = (struct str){ 0 };
        err_set(&job->err, ERR_FORBIDDEN,
                "%.*s is broken, so the values sampled in it cannot be left out for your "
                "database role",
                STR_ARG(file->path));
        err_hint(&job->err, "Ask an editor who has no database role to mend it.");
    }
    arena_free(&tree);
    buf_free(&kept);
    return copy;
}

static bool fail_missing(struct file_job *job)
{
    err_set(&job->err, ERR_NOT_FOUND, "the catalog has no file %s", job->request.path.ptr);
    return err_hint(&job->err, "GET /api/catalog/files lists them.");
}

void file_job_answer(struct file_job *job, const struct catalog_file *files, size_t count)
{
    struct file_result *result = &job->result;
    enum file_action action = job->request.action;

    if (action == FILE_LIST || action == FILE_EXPORT) {
        result->files = ARENA_NEW(&job->arena, struct catalog_file, count);
        result->file_count = count;
        for (size_t i = 0; i < count; i++) {
            result->files[i].path = arena_copy(&job->arena, files[i].path);
            if (action == FILE_EXPORT &&
                !(result->files[i].text = visible_text(job, &files[i])).ptr)
                return;
        }
        qsort(result->files, count, sizeof(*files), catalog_compare_paths);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (str_eq(files[i].path, job->request.path)) {
            result->text = visible_text(job, &files[i]);
            file_job_set_version(job, result->text);
            return;
        }
    }
    fail_missing(job);
}

/* The asker was shown the file without its samples, so saving it would lose them. */
static bool check_keeps_samples(struct file_job *job, const struct catalog_file *current)
{
    struct str seen = visible_text(job, current);

    if (!seen.ptr || seen.len == current->text.len)
        return seen.ptr != NULL;
    err_set(&job->err, ERR_FORBIDDEN,
            "%s holds sampled values, which your database role may not see", job->request.path.ptr);
    return err_hint(&job->err, "Ask an editor who has no database role to change it.");
}

static bool names_version(struct str condition, struct str version)
{
    struct str item;

    while (version.len && str_next(&condition, ',', &item)) {
        item = str_trim(item);
        /* nginx weakens the tag of whatever it compresses. It still names the same bytes. */
        if (str_starts(item, STR("W/")))
            item = str_from(item, 2);
        if (str_is(item, "*") || str_eq(item, version))
            return true;
    }
    return false;
}

bool file_job_may_change(struct file_job *job, const struct catalog_file *current)
{
    const struct file_request *request = &job->request;
    struct str version = file_version(&job->arena, current, job->generated);

    if (!current && request->action == FILE_DELETE)
        return fail_missing(job);
    if (current && request->if_match.len && !check_keeps_samples(job, current))
        return false;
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

static void write_edit(struct buf *out, const struct file_edit *edit)
{
    json_comma(out);
    buf_putc(out, '{');
    json_put_str(out, "path", edit->path);
    json_put_bool(out, "deleted", edit->deletes);
    json_put_bool(out, "conflict", edit->conflicts);
    json_put_str(out, "editedBy", edit->by);
    json_put_str(out, "editedAt", edit->at);
    buf_putc(out, '}');
}

void file_result_put_edits(struct buf *out, const struct file_result *result)
{
    json_put_raw(out, "edits", STR("["));
    for (size_t i = 0; i < result->edit_count; i++)
        write_edit(out, &result->edits[i]);
    buf_putc(out, ']');
}
