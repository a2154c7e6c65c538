#include "agent/curate/paths.h"

#include <ctype.h>
#include <utf8proc.h>

#include "base/utf8.h"

#define LONGEST_PART 100

/* Windows' devices, and the settings file, which is never read as part of a catalog. */
static const char reserved[] = " con prn aux nul com1 com2 com3 com4 lpt1 lpt2 lpt3 assay ";

bool paths_take(struct paths *paths, struct str path)
{
    const char *dot = memrchr(path.ptr, '.', path.len);
    struct str stem =
        arena_copy(paths->arena, str_slice(path, 0, dot ? (size_t)(dot - path.ptr) : path.len));
    char *folded = (char *)utf8proc_NFKC_Casefold((const uint8_t *)stem.ptr);
    struct str key = folded ? arena_copy(paths->arena, str_of(folded)) : stem;
    void **slot = map_at(paths->arena, &paths->taken, key);
    bool was_free = !*slot;

    *slot = paths;
    free(folded);
    return was_free;
}

/* Keeps letters and digits of any script, so that the name needs no quotes in a shell. */
static void add_part(struct buf *out, struct str name)
{
    name = utf8_prefix(name, LONGEST_PART);
    for (size_t at = 0, len; at < name.len; at += max_size(len, 1)) {
        unsigned char c = name.ptr[at];

        len = utf8_char_len(str_from(name, at));
        if (isalnum(c) || len > 1 || (c == '-' && at > 0))
            buf_add(out, str_slice(name, at, at + len));
        else
            buf_putc(out, '_');
    }
    if (!name.len || str_in_list_nocase(reserved, name))
        buf_putc(out, '_');
}

struct str paths_choose(struct paths *paths, const struct schema *schema,
                        const struct schema_table *table)
{
    bool is_view = table->kind == SCHEMA_VIEW || table->kind == SCHEMA_MATERIALIZED_VIEW;
    struct buf stem = { 0 };

    buf_puts(&stem, is_view ? "views/" : "tables/");
    if (!str_eq(table->schema, schema->default_schema)) {
        add_part(&stem, table->schema);
        buf_putc(&stem, '.');
    }
    add_part(&stem, table->name);

    /* Names in other scripts or of punctuation alone can clash many times over. */
    struct str path = arena_printf(paths->arena, "%s.yaml", buf_cstr(&stem));
    for (size_t n = 2; !paths_take(paths, path);
         n = max_size(n + 1, n > 9 ? paths->taken.count : 0))
        path = arena_printf(paths->arena, "%s-%zu.yaml", buf_cstr(&stem), n);
    buf_free(&stem);
    return path;
}
