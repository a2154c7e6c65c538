#include "agent/turn/prompts.h"

#include <assert.h>
#include <dirent.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/map.h"
#include "base/nearest.h"
#include "base/utf8.h"

#define MAX_PROMPT (256 * KIB)

extern const struct embedded_folder embedded_prompts;

struct prompts {
    struct map texts; /* From a file's name to its struct str. */
    struct arena arena;
};

/* Takes the text up to the next {{name}} off rest. False if there is none, and all was taken. */
static bool next_slot(struct str *rest, struct str *before, struct str *name)
{
    for (size_t at = 0; at < rest->len; at++) {
        if (rest->ptr[at] != '{' || !str_starts(str_from(*rest, at), STR("{{")))
            continue;
        /* The texts are NUL-terminated. Other braces, as in {{r1.total}}, are plain text. */
        size_t end = at + 2 + strspn(rest->ptr + at + 2, "abcdefghijklmnopqrstuvwxyz_");
        if (str_starts(str_from(*rest, end), STR("}}"))) {
            *before = str_slice(*rest, 0, at);
            *name = str_slice(*rest, at + 2, end);
            *rest = str_from(*rest, end + 2);
            return true;
        }
    }
    *before = *rest;
    return false;
}

static bool check_slots(struct arena *arena, const char *path, struct str text, struct str original,
                        struct err *err)
{
    struct str before, name;

    while (next_slot(&text, &before, &name)) {
        if (!str_contains(original, arena_printf(arena, "{{%.*s}}", STR_ARG(name)))) {
            err_set(err, ERR_INVALID, "%s uses {{%.*s}}, which has no value there", path,
                    STR_ARG(name));
            return err_hint(err, "Use only the names that the original in prompts/ uses.");
        }
    }
    return true;
}

static struct str tidy(struct arena *arena, struct str text)
{
    struct buf unix_text = { 0 };

    for (text = str_trim(utf8_skip_bom(text)); text.len; text = str_from(text, 1)) {
        if (!str_starts(text, STR("\r\n")))
            buf_putc(&unix_text, (char)(text.ptr[0] == '\r' ? '\n' : text.ptr[0]));
    }
    text = arena_copy(arena, buf_str(&unix_text));
    buf_free(&unix_text);
    return text;
}

static bool override(struct prompts *prompts, const char *folder, const char *name, struct err *err)
{
    const char *path = arena_printf(&prompts->arena, "%s/%s", folder, name).ptr;
    struct str *text = map_get(&prompts->texts, str_of(name));
    struct nearest nearest = { .wanted = str_of(name) };
    struct buf bytes = { 0 };

    if (!text) {
        for (size_t i = 0; i < embedded_prompts.count; i++)
            nearest_offer(&nearest, str_of(embedded_prompts.files[i].path));
        err_set(err, ERR_INVALID, "%s replaces no prompt", path);
        return err_hint(err, "Name it as in prompts/, such as %s.",
                        nearest.best.len ? nearest.best.ptr : "system.md");
    }
    bool was_read = file_read(path, MAX_PROMPT, &bytes, err);
    struct str original = *text;

    *text = tidy(&prompts->arena, buf_str(&bytes));
    buf_free(&bytes);
    /* UTF-16 without its mark passes for UTF-8, but for its NULs. */
    return was_read &&
           ((utf8_valid(*text) && strlen(text->ptr) == text->len) ||
            err_set(err, ERR_INVALID, "%s is not UTF-8", path)) &&
           (text->len || err_set(err, ERR_INVALID, "%s is empty", path)) &&
           check_slots(&prompts->arena, path, *text, original, err);
}

static bool override_from(struct prompts *prompts, const char *folder, struct err *err)
{
    DIR *listing = opendir(folder);
    bool ok = true;

    if (!listing)
        return err_sys(err, "open the prompts folder %s", folder);
    for (struct dirent *entry; ok && (entry = readdir(listing));) {
        if (entry->d_name[0] != '.' && str_is_nocase(str_of(strrchr(entry->d_name, '.')), ".md"))
            ok = override(prompts, folder, entry->d_name, err);
    }
    closedir(listing);
    return ok;
}

struct prompts *prompts_load(const char *folder, struct err *err)
{
    struct prompts *prompts = NEW(struct prompts);

    for (size_t i = 0; i < embedded_prompts.count; i++) {
        const struct embedded_file *file = &embedded_prompts.files[i];
        struct str *text = ARENA_NEW(&prompts->arena, struct str, 1);

        *text = str_trim(embedded_text(file));
        *map_at(&prompts->arena, &prompts->texts, str_of(file->path)) = text;
    }
    if (folder && !override_from(prompts, folder, err)) {
        prompts_free(prompts);
        return NULL;
    }
    return prompts;
}

void prompts_free(struct prompts *prompts)
{
    if (prompts)
        arena_free(&prompts->arena);
    free(prompts);
}

uint64_t prompts_hash(const struct prompts *prompts)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < embedded_prompts.count; i++) {
        const struct str *text = map_get(&prompts->texts, str_of(embedded_prompts.files[i].path));

        hash = hash * 31 + map_hash(*text);
    }
    return hash;
}

void prompts_render(struct buf *out, const struct prompts *prompts, const char *file,
                    const struct prompt_value *values)
{
    const struct str *text = map_get(&prompts->texts, str_of(file));
    struct str before, name;

    assert(text);
    for (struct str rest = *text; next_slot(&rest, &before, &name);) {
        buf_add(out, before);
        for (const struct prompt_value *value = values; value && value->name; value++) {
            if (str_is(name, value->name))
                buf_add(out, value->text);
        }
    }
    buf_add(out, before);
}
