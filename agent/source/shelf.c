#include "agent/source/shelf.h"

#include "agent/source/conceal.h"
#include "agent/source/target.h"
#include "base/utf8.h"

/* Below what a folder may hold, so that no save keeps the catalog from being read again. */
#define MAX_FILES 50000
#define MAX_BYTES (256 * MIB)
#define CONFLICT_REMEDY "Save a merged file to resolve the conflict, or discard the edit."

/* The files that the edits lie over. */
static bool read_deployed(struct shelf *shelf, struct arena *arena, struct folder_files *files,
                          struct err *err)
{
    if (shelf->lookout)
        return lookout_read(shelf->lookout, arena, files, err);
    *files = (struct folder_files){ 0 };
    files->items = (struct catalog_file *)catalog_files(shelf->deployed, &files->count);
    return true;
}

static void add_conflict(struct problems *problems, const struct layer *layer)
{
    struct buf message = { 0 };

    buf_printf(&message,
               "the edit by %s is not in force, because %s changed since. What it hid stays "
               "hidden. " CONFLICT_REMEDY,
               layer->edit->by.ptr,
               layer->state == LAYER_CONFLICTS ? "the deployed file has" : "other files have");
    problems_add(problems, &(struct problem){ .path = layer->edit->path,
                                              .message = buf_str(&message),
                                              .is_conflict = true });
    buf_free(&message);
}

static bool is_in_conflict(const struct shelf *shelf, const struct layer *layer)
{
    return layer && layer->state != LAYER_DEPLOYED &&
           layer_is_left_out(layer, shelf->edition->accepted);
}

/* Takes over the edition. */
static struct shelf_news *put_in_force(struct shelf *shelf, struct edition *edition)
{
    struct shelf_news *news = NEW(struct shelf_news);
    struct catalog *served = conceal(edition, &shelf->overlay, shelf->served, &news->err);

    news->problems = edition->problems;
    edition->problems = (struct problems){ 0 };
    edition_free(shelf->edition);
    shelf->edition = edition;
    if (served) {
        catalog_unref(shelf->served);
        shelf->served = served;
        news->catalog = catalog_ref(served);
    }
    news->edits = catalog_edits_ref(shelf->overlay.edits);
    for (size_t i = 0; i < shelf->overlay.count; i++) {
        const struct layer *layer = &shelf->overlay.layers[i];

        news->edit_count += layer->state != LAYER_DEPLOYED;
        if (is_in_conflict(shelf, layer))
            add_conflict(&news->problems, layer);
    }
    return news;
}

static void list_retiring(const struct shelf *shelf, struct shelf_news *news)
{
    for (size_t i = 0; i < shelf->overlay.count; i++) {
        const struct layer *layer = &shelf->overlay.layers[i];

        if (layer->state == LAYER_DEPLOYED && !layer_is_left_out(layer, shelf->edition->accepted))
            *ARENA_PUSH(&news->arena, news->retiring, news->retiring_count) =
                (struct catalog_change){ CHANGE_RETIRE, { .path = layer->edit->path } };
    }
}

struct shelf_news *shelf_reload(struct shelf *shelf)
{
    struct arena arena = { 0 };
    struct overlay last = shelf->overlay;
    struct folder_files deployed;
    struct err err;

    if (!shelf->edition)
        shelf->edition = edition_first(shelf->deployed);

    bool readable = read_deployed(shelf, &arena, &deployed, &err);
    if (!readable) {
        deployed = (struct folder_files){ 0 };
        deployed.items =
            (struct catalog_file *)catalog_files(shelf->edition->accepted, &deployed.count);
    }
    shelf->overlay = overlay_make(shelf->edits, &deployed, shelf->config.generated, &last);

    struct folder_files files = overlay_merge(&shelf->overlay, &arena, &deployed);
    struct folder_state folder = { &files,  readable ? NULL : &err, shelf->lookout,
                                   STR(""), &shelf->overlay,        &last };
    struct shelf_news *news = put_in_force(shelf, edition_next(shelf->edition, &folder));

    if (readable && !deployed.fault_count)
        list_retiring(shelf, news);
    /* From here on the folder speaks for itself. */
    if (shelf->lookout) {
        catalog_unref(shelf->deployed);
        shelf->deployed = NULL;
    }
    overlay_free(&last);
    arena_free(&arena);
    return news;
}

static bool check_readable(struct file_job *job, const struct folder_files *files)
{
    for (size_t i = 0; i < files->fault_count; i++) {
        if (str_eq(files->faults[i].path, job->request.path))
            return err_set(&job->err, ERR_CONFLICT, "%s", files->faults[i].message.ptr);
    }
    return true;
}

static void list_edits(const struct shelf *shelf, struct file_job *job)
{
    struct arena *arena = &job->arena;

    for (size_t i = 0; i < shelf->overlay.count; i++) {
        const struct layer *layer = &shelf->overlay.layers[i];
        const struct catalog_edit *edit = layer->edit;

        if (layer->state != LAYER_DEPLOYED)
            *ARENA_PUSH(arena, job->result.edits, job->result.edit_count) =
                (struct file_edit){ arena_copy(arena, edit->path), arena_copy(arena, edit->by),
                                    arena_copy(arena, edit->at), edit->deletes,
                                    is_in_conflict(shelf, layer) };
    }
}

static void look_up(struct shelf *shelf, struct file_job *job, struct arena *arena)
{
    struct folder_options options = { .list_faults = job->request.action != FILE_EXPORT,
                                      .names_only = job->request.action == FILE_LIST,
                                      .only = job->request.path };
    struct folder_files files = { 0 };

    if (shelf->lookout ? !folder_read(arena, shelf->config.folder, &options, &files, &job->err)
                       : !read_deployed(shelf, arena, &files, &job->err))
        return;
    files = overlay_merge(&shelf->overlay, arena, &files);
    if (check_readable(job, &files))
        file_job_answer(job, files.items, files.count);
    if (!job->request.path.len)
        list_edits(shelf, job);
}

static const struct catalog_edit *find_edit(const struct shelf *shelf, struct file_job *job)
{
    const struct layer *layer = overlay_find(&shelf->overlay, job->request.path);

    if (layer)
        return layer->edit;
    err_set(&job->err, ERR_NOT_FOUND, "the store holds no edit of %s", job->request.path.ptr);
    err_hint(&job->err, "GET /api/catalog/files lists the edits.");
    return NULL;
}

static void read_edit(const struct shelf *shelf, struct file_job *job)
{
    const struct catalog_edit *edit = find_edit(shelf, job);

    if (edit)
        file_job_answer(job, &(struct catalog_file){ edit->path, edit->text }, 1);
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
static bool check_applied(struct file_job *job, const struct edition *edition,
                          const struct catalog_file *wanted)
{
    const struct file_request *request = &job->request;
    const struct catalog_file *file = catalog_find_file(edition->accepted, request->path);
    const struct problem *cause = problems_find(&edition->problems, request->path);

    if (wanted ? file && str_eq(file->text, wanted->text) : !file)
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

/* A change of one path, on its way. Each file is NULL where there is none. */
struct revision {
    struct folder_files others; /* With the edits that apply. */
    const struct catalog_file *deployed, *current, *wanted;
    bool to_store;
};

static bool choose_place(const struct shelf *shelf, struct file_job *job, struct revision *revision)
{
    const struct shelf_config *config = &shelf->config;
    struct str path = job->request.path;

    revision->to_store =
        !shelf->lookout || config->store_is_shared || overlay_find(&shelf->overlay, path);
    if (revision->to_store || target_check(config->folder, path, &job->err))
        return true;
    if (job->err.code != ERR_FORBIDDEN)
        return false;
    job->err.code = ERR_NONE;
    return revision->to_store = true;
}

static bool survey(struct shelf *shelf, struct file_job *job, struct arena *arena,
                   struct revision *revision)
{
    struct folder_files deployed;
    bool readable = read_deployed(shelf, arena, &deployed, &job->err);

    /* Whatever becomes of the job, what else this read finds must be put in force. */
    if (shelf->lookout)
        lookout_mark_changed(shelf->lookout);
    if (!readable)
        return false;
    job->err.code = ERR_NONE;

    /* The folder may be newer than the shelf's overlay. */
    struct overlay now =
        overlay_make(shelf->edits, &deployed, shelf->config.generated, &shelf->overlay);
    const struct layer *layer = overlay_find(&now, job->request.path);
    bool conflicts = layer && layer->state == LAYER_CONFLICTS;

    revision->others = overlay_merge(&now, arena, &deployed);
    overlay_free(&now);
    revision->current = take_file(arena, &revision->others, job->request.path);
    for (size_t i = 0; i < deployed.count; i++) {
        if (str_eq(deployed.items[i].path, job->request.path))
            revision->deployed = &deployed.items[i];
    }
    if (!conflicts || job->request.resolves || job->request.action == FILE_DISCARD_EDIT)
        return check_readable(job, &deployed);
    err_set(&job->err, ERR_CONFLICT, "%s has a stored edit that conflicts with the deployed file",
            job->request.path.ptr);
    return err_hint(&job->err, CONFLICT_REMEDY " To save over it, add ?resolve=true.");
}

static bool check_request(const struct shelf *shelf, struct file_job *job,
                          const struct revision *revision)
{
    const struct file_request *request = &job->request;

    if (request->action == FILE_DISCARD_EDIT) {
        const struct catalog_edit *edit = find_edit(shelf, job);

        return edit && file_job_may_change(job, &(struct catalog_file){ edit->path, edit->text });
    }
    return file_job_may_change(job, revision->current);
}

static bool check_text(struct file_job *job)
{
    const struct file_request *request = &job->request;

    if (utf8_valid(request->text) && !str_contains(request->text, STR("\0")))
        return true;
    err_set(&job->err, ERR_INVALID, "%s is not UTF-8 text", request->path.ptr);
    return err_hint(&job->err, "Save the file as UTF-8.");
}

/* Or a deployed file and an edit could have no place on a disk together. */
static bool check_room(struct file_job *job, const struct folder_files *others)
{
    for (size_t i = 0; job->request.action == FILE_WRITE && i < others->count; i++) {
        struct str a = job->request.path, b = others->items[i].path;
        size_t common = min_size(a.len, b.len);

        if (!memcmp(a.ptr, b.ptr, common) && (a.len > b.len ? a : b).ptr[common] == '/')
            return err_set(&job->err, ERR_INVALID, "\"%.*s\" cannot be both a file and a folder",
                           (int)common, a.ptr);
    }
    return true;
}

static bool check_growth(struct file_job *job, const struct revision *revision)
{
    const struct folder_files *others = &revision->others;
    size_t bytes = job->request.text.len;

    if (job->request.action != FILE_WRITE ||
        (revision->current && bytes <= revision->current->text.len))
        return true;
    for (size_t i = 0; i < others->count; i++)
        bytes += others->items[i].text.len;
    if (bytes <= MAX_BYTES && (revision->current || others->count < MAX_FILES))
        return true;
    err_set(&job->err, ERR_TOO_LARGE, "a save may not take a catalog past %d files or %zu MiB",
            MAX_FILES, MAX_BYTES / MIB);
    return err_hint(&job->err, "Delete the files that are not needed.");
}

static void leave_to_store(const struct shelf *shelf, struct file_job *job,
                           const struct revision *revision)
{
    const struct catalog_file *wanted = revision->wanted, *deployed = revision->deployed;
    bool as_deployed =
        wanted && deployed ? str_eq(wanted->text, deployed->text) : wanted == deployed;

    job->revision = shelf->edits->revision;
    job->change.kind = as_deployed ? CHANGE_DISCARD : CHANGE_KEEP;
    job->change.edit = (struct catalog_edit){
        .path = job->request.path,
        .base = file_version(&job->arena, deployed, job->generated),
        .text = job->request.text,
        .deletes = !wanted,
    };
}

static struct shelf_news *change(struct shelf *shelf, struct file_job *job, struct arena *arena)
{
    const struct file_request *request = &job->request;
    struct catalog_file written = { request->path, request->text };
    bool discards = request->action == FILE_DISCARD_EDIT;
    struct revision revision = { 0 };

    if (!choose_place(shelf, job, &revision) || !survey(shelf, job, arena, &revision) ||
        !check_request(shelf, job, &revision) || !check_room(job, &revision.others) ||
        !check_growth(job, &revision))
        return NULL;
    revision.wanted = discards                        ? revision.deployed
                      : request->action == FILE_WRITE ? &written
                                                      : NULL;
    if (revision.wanted)
        *ARENA_PUSH(arena, revision.others.items, revision.others.count) = *revision.wanted;
    job->result.created = !discards && !revision.current;
    if (request->action == FILE_WRITE)
        file_job_set_version(job, request->text);

    struct folder_state folder = { &revision.others, NULL,
                                   shelf->lookout,   discards ? STR("") : request->path,
                                   &shelf->overlay,  &shelf->overlay };
    struct edition *edition = edition_next(shelf->edition, &folder);
    if (check_applied(job, edition, revision.wanted)) {
        if (revision.to_store && check_text(job))
            leave_to_store(shelf, job, &revision);
        if (!revision.to_store &&
            target_change(shelf->config.folder, request, revision.current, &job->err))
            return put_in_force(shelf, edition);
    }
    edition_free(edition);
    return NULL;
}

struct shelf_news *shelf_do(struct shelf *shelf, struct file_job *job)
{
    struct arena arena = { 0 };
    struct shelf_news *news = NULL;

    job->generated = shelf->config.generated;
    if (job->request.action == FILE_READ_EDIT)
        read_edit(shelf, job);
    else if (!file_job_changes(job))
        look_up(shelf, job, &arena);
    else if (!job->stored)
        news = change(shelf, job, &arena);
    arena_free(&arena);
    return news;
}

void shelf_free(struct shelf *shelf)
{
    if (shelf->lookout)
        lookout_free(shelf->lookout);
    catalog_unref(shelf->deployed);
    catalog_edits_unref(shelf->edits);
    overlay_free(&shelf->overlay);
    edition_free(shelf->edition);
    catalog_unref(shelf->served);
}

void shelf_news_free(struct shelf_news *news)
{
    if (!news)
        return;
    catalog_unref(news->catalog);
    problems_free(&news->problems);
    catalog_edits_unref(news->edits);
    arena_free(&news->arena);
    free(news);
}
