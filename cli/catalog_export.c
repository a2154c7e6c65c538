/* assay catalog export */
#include <errno.h>
#include <unistd.h>

#include "agent/curate/workspace.h"
#include "base/json_write.h"
#include "cli/wiring.h"

struct export
{
    const struct invocation *invocation;
    const char *folder;
    bool is_own_folder; /* The edits were made from its files, so they can replace them. */
    bool done;
    int status;
};

static bool update_folder(const char *folder, const struct file_result *result, struct err *err)
{
    struct workspace workspace = { folder };
    bool ok = true;

    for (size_t i = 0; ok && i < result->edit_count; i++) {
        const struct file_edit *edit = &result->edits[i];
        const struct catalog_file *file =
            bsearch(&(struct catalog_file){ edit->path }, result->files, result->file_count,
                    sizeof(*file), catalog_compare_paths);
        const char *path = arena_printf(&workspace.arena, "%s/%s", folder, edit->path.ptr).ptr;

        if (!edit->conflicts && file)
            workspace_put(&workspace, file->path, file->text);
        else if (!edit->conflicts)
            ok = unlink(path) == 0 || errno == ENOENT || err_sys(err, "delete %s", path);
    }
    ok = ok && workspace_save(&workspace, err);
    workspace_free(&workspace);
    return ok;
}

static void write_json(struct buf *out, const struct export *export,
                       const struct file_result *result)
{
    buf_putc(out, '{');
    json_put_text(out, "folder", export->folder);
    file_result_put_edits(out, result);
    buf_puts(out, "}\n");
}

static void write_text(struct buf *out, const struct export *export,
                       const struct file_result *result)
{
    for (size_t i = 0; i < result->edit_count; i++) {
        const struct file_edit *edit = &result->edits[i];

        buf_printf(out, "%-9s %s (%s, %s)%s\n",
                   edit->conflicts ? "left out"
                   : edit->deletes ? "deleted"
                                   : "written",
                   edit->path.ptr, edit->by.ptr, edit->at.ptr,
                   edit->conflicts ? ": resolve its conflict in the page first" : "");
    }
    buf_printf(out, "The catalog is in %s.%s\n", export->folder,
               result->edit_count ? "" : " The store holds no edit of it.");
}

static void on_files(void *ctx, const struct file_result *result, const struct err *failure)
{
    struct export *export = ctx;
    struct buf out = { 0 };
    struct err err;

    export->done = true;
    if (failure || !(export->is_own_folder ? update_folder(export->folder, result, &err)
                                           : workspace_check_unused(export->folder, &err) &&
                                                 workspace_create(export->folder, result->files,
                                                                  result->file_count, &err))) {
        export->status = command_fail(export->invocation, failure ? failure : &err);
        return;
    }
    (export->invocation->json ? write_json : write_text)(&out, export, result);
    command_print(&out);
    for (size_t i = 0; i < result->edit_count; i++) {
        if (result->edits[i].conflicts)
            export->status = EXIT_FAILURE;
    }
}

static int run(struct invocation *invocation)
{
    const char *usual = wire_catalog_folder(&invocation->settings);
    struct export export = { invocation, invocation->operand ? invocation->operand : usual };
    struct err err;
    struct source *source = wire_source(invocation, &err);

    if (!source)
        return command_fail(invocation, &err);
    export.is_own_folder = source_origin(source) == SOURCE_FOLDER && !strcmp(export.folder, usual);
    source_file(source, &(struct file_request){ FILE_EXPORT }, on_files, &export);
    command_wait(invocation->loop, &export.done, NULL, NULL);
    source_close(source);
    return export.status;
}

const struct command command_catalog_export = {
    .name = "catalog export",
    .operand = "[FOLDER]",
    .summary = "Writes the edits that the store holds into the catalog's folder, or a new one",
    .has_json = true,
    .run = run,
};
