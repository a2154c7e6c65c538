#include "tests/unit/catalog/fixture.h"

#include <unistd.h>

#include "base/file.h"
#include "catalog/snapshot_format.h"

#define MAX_FILES 32

const char *const *list_files(const char *first, ...)
{
    static const char *texts[2 * MAX_FILES + 1];
    va_list args;

    va_start(args, first);
    texts[0] = first;
    for (size_t i = 1; i < ARRAY_LEN(texts) && texts[i - 1]; i++)
        texts[i] = va_arg(args, const char *);
    va_end(args);
    return texts;
}

static struct catalog *try_files(const char *const *files, struct err *err)
{
    struct catalog_file list[MAX_FILES];
    size_t count = 0;

    for (; *files; files += 2) {
        assert_true(count < MAX_FILES);
        list[count++] = (struct catalog_file){ str_of(files[0]), str_of(files[1]) };
    }
    return catalog_from_files(list, count, err);
}

struct catalog *load_files(const char *const *files)
{
    struct err err = { 0 };
    struct catalog *catalog = try_files(files, &err);

    if (!catalog)
        fail_msg("%s", err.message);
    return catalog;
}

void assert_refused(const char *const *files, const char *message)
{
    struct err err = { 0 };

    if (try_files(files, &err))
        fail_msg("loaded, but expected \"%s\"", message);
    assert_int_equal(err.code, ERR_CATALOG);
    assert_str_has(str_of(err.message), message);
}

const struct catalog_table *table_named(const struct catalog *catalog, const char *name)
{
    const struct catalog_naming naming = { STR("public") };
    struct str schema, table;

    if (!str_cut(str_of(name), '.', &schema, &table))
        return catalog_find_table(catalog, &naming, STR("public"), str_of(name));
    return catalog_find_table(catalog, &naming, schema, table);
}

void read_snapshot(struct buf *out, const struct catalog *catalog)
{
    int fd = snapshot_fd(catalog_snapshot(catalog));
    struct err err = { 0 };

    assert_int_equal(lseek(fd, 0, SEEK_SET), 0);
    assert_true(file_read_fd(fd, "the snapshot", 64 * MIB, out, &err));
}

bool read_snapshot_file(struct buf *out, const struct catalog *catalog, const char *path)
{
    struct buf image = { 0 };
    bool found = false;

    read_snapshot(&image, catalog);

    const char *bytes = buf_cstr(&image);
    const struct snapshot_header *header = (const struct snapshot_header *)bytes;
    const struct snapshot_entry *entries = (const struct snapshot_entry *)(header + 1);
    for (size_t i = 0; i < header->count && !found; i++) {
        found = str_is((struct str){ bytes + entries[i].path_offset, entries[i].path_len }, path);
        if (found)
            buf_add(out, (struct str){ bytes + entries[i].text_offset, entries[i].text_len });
    }
    buf_free(&image);
    return found;
}

void assert_snapshot_file(const struct catalog *catalog, const char *path, const char *text)
{
    struct buf actual = { 0 };

    assert_int_equal(read_snapshot_file(&actual, catalog, path), text != NULL);
    assert_str(buf_str(&actual), text);
    buf_free(&actual);
}

void assert_str_lacks(struct str actual, const char *part)
{
    for (size_t i = 0; i < actual.len; i++) {
        if (str_is_nocase(str_slice(actual, i, i + strlen(part)), part))
            fail_msg("\"%s\" shows in \"%.*s\"", part, STR_ARG(str_slice(actual, i, i + 80)));
    }
}
