#include "catalog/snapshot.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/mem.h"
#include "catalog/files.h"
#include "catalog/snapshot_format.h"

#define SEALS (F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE)
#define WRITE_SIZE (256 * KIB)

struct snapshot {
    atomic_uint references;
    int fd;
    void *image;
    size_t size;
};

static bool pack_index(struct buf *out, const struct catalog_file *files, size_t count,
                       struct err *err)
{
    struct snapshot_header header = { SNAPSHOT_MAGIC, (uint32_t)count };
    size_t path_offset = sizeof(header) + count * sizeof(struct snapshot_entry);
    size_t text_offset = path_offset;

    for (size_t i = 0; i < count; i++)
        text_offset += files[i].path.len;
    buf_add(out, (struct str){ (const char *)&header, sizeof(header) });
    for (size_t i = 0; i < count; i++) {
        struct snapshot_entry entry = { (uint32_t)path_offset, (uint32_t)files[i].path.len,
                                        (uint32_t)text_offset, (uint32_t)files[i].text.len };

        buf_add(out, (struct str){ (const char *)&entry, sizeof(entry) });
        path_offset += files[i].path.len;
        text_offset += files[i].text.len + 1;
    }
    for (size_t i = 0; i < count; i++)
        buf_add(out, files[i].path);
    return text_offset <= UINT32_MAX ||
           err_set(err, ERR_TOO_LARGE, "the catalog is larger than 4 GiB");
}

static bool write_image(int fd, const struct catalog_file *files, size_t count, struct err *err)
{
    struct buf pending = { 0 };
    bool ok = pack_index(&pending, files, count, err);

    for (size_t i = 0; ok && i <= count; i++) {
        if (i < count) {
            buf_add(&pending, files[i].text);
            buf_putc(&pending, '\n');
        }
        if (i == count || pending.len >= WRITE_SIZE) {
            ok = fd_write_all(fd, buf_str(&pending)) || err_sys(err, "write the catalog snapshot");
            pending.len = 0;
        }
    }
    buf_free(&pending);
    return ok;
}

struct snapshot *snapshot_new(const struct catalog_file *files, size_t count, struct err *err)
{
    struct snapshot *snapshot = NULL;
    struct catalog_file *sorted = mem_zalloc(count * sizeof(*sorted));
    int fd = memfd_create("catalog", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    if (fd < 0) {
        err_sys(err, "create the catalog snapshot");
        goto out;
    }
    for (size_t i = 0; i < count; i++)
        sorted[i] = files[i];
    qsort(sorted, count, sizeof(*sorted), catalog_compare_paths);
    if (!write_image(fd, sorted, count, err))
        goto out;
    /* Workers share these pages; none may alter another's view. */
    if (fcntl(fd, F_ADD_SEALS, SEALS) < 0) {
        err_sys(err, "seal the catalog snapshot");
        goto out;
    }
    size_t size = (size_t)lseek(fd, 0, SEEK_CUR);
    void *image = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (image == MAP_FAILED) {
        err_sys(err, "map the catalog snapshot");
        goto out;
    }
    snapshot = NEW(struct snapshot);
    snapshot->image = image;
    snapshot->size = size;
    snapshot->references = 1;
    snapshot->fd = fd;
    fd = -1;
out:
    if (fd >= 0)
        close(fd);
    free(sorted);
    return snapshot;
}

struct snapshot *snapshot_ref(struct snapshot *snapshot)
{
    snapshot->references++;
    return snapshot;
}

void snapshot_unref(struct snapshot *snapshot)
{
    if (snapshot && --snapshot->references == 0) {
        munmap(snapshot->image, snapshot->size);
        close(snapshot->fd);
        free(snapshot);
    }
}

int snapshot_fd(const struct snapshot *snapshot)
{
    return snapshot->fd;
}

size_t snapshot_count(const struct snapshot *snapshot)
{
    const struct snapshot_header *header = snapshot->image;

    return header->count;
}

struct catalog_file snapshot_file(const struct snapshot *snapshot, size_t index)
{
    const char *image = snapshot->image;
    const struct snapshot_header *header = snapshot->image;
    const struct snapshot_entry *entry = (const struct snapshot_entry *)(header + 1) + index;

    return (struct catalog_file){ { image + entry->path_offset, entry->path_len },
                                  { image + entry->text_offset, entry->text_len } };
}
