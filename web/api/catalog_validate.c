/* POST /api/catalog/validate/PATH: what would keep a text from being saved. */
#include "web/api/catalog_routes.h"

#include "agent/source/hiding.h"

/* The catalog in force with this file in it. */
static struct catalog *revise(struct catalog_work *work, const struct catalog_file *file,
                              struct err *err)
{
    size_t count, kept = 0;
    const struct catalog_file *files = catalog_files(work->catalog, &count);
    struct catalog_file *revised = ARENA_NEW(&work->arena, struct catalog_file, count + 1);

    for (size_t i = 0; i < count; i++) {
        if (!str_eq(files[i].path, file->path))
            revised[kept++] = files[i];
    }
    revised[kept++] = *file;
    return catalog_revise(work->catalog, revised, kept, err);
}

static bool check(struct catalog_work *work, const struct catalog_file *file, struct err *fault)
{
    /* Most faults are the file's own, and those are found without a rebuild. */
    if (!catalog_check_file(file, fault))
        return false;

    struct catalog *revised = revise(work, file, fault);
    struct hidings hidings = hidings_of(&work->arena, work->catalog, &(struct hidings){ 0 });
    bool ok = revised != NULL;

    for (size_t i = 0; ok && i < hidings.count; i++)
        ok = !hiding_lost(&hidings.items[i], revised, file->path, fault);
    catalog_unref(revised);
    return ok;
}

static bool validate(struct catalog_work *work, struct err *err)
{
    struct catalog_file file = { arena_copy(&work->arena, work->call->parameter),
                                 arena_copy(&work->arena, work->call->http->body) };
    struct buf *out = &work->out, text = { 0 };
    struct err fault;

    (void)err;
    buf_puts(out, "{\"problems\":[");
    if (!check(work, &file, &fault)) {
        err_write_text(&text, &fault);

        struct problem problem = problem_from_text(file.path, buf_str(&text));
        buf_putc(out, '{');
        api_put_place(out, &problem);
        json_put_str(out, "message", problem.message);
        buf_putc(out, '}');
    }
    buf_puts(out, "]}");
    buf_free(&text);
    return true;
}

void route_validate(struct api_call *call)
{
    catalog_work_start(call, validate);
}
