#include "web/api/tar.h"

#include <stdio.h>
#include <time.h>

#define BLOCK 512

struct header {
    char name[100], mode[8], owner[8], group[8], size[12], time[12], checksum[8];
    char type;
    char link[100], magic[8], unused[247];
};

_Static_assert(sizeof(struct header) == BLOCK, "a tar header is one block");

static void add_zeros(struct buf *out, size_t count)
{
    memset(buf_reserve(out, count), 0, count);
    out->len += count;
}

static void add_entry(struct buf *out, char type, struct str name, struct str content)
{
    struct header header = {
        .mode = "0000644", .owner = "0000000", .group = "0000000", .type = type, .magic = "ustar  "
    };
    unsigned sum = 0;

    memcpy(header.name, name.ptr, min_size(name.len, sizeof(header.name)));
    snprintf(header.size, sizeof(header.size), "%011o", (unsigned)content.len);
    snprintf(header.time, sizeof(header.time), "%011o", (unsigned)time(NULL));
    memset(header.checksum, ' ', sizeof(header.checksum));
    for (size_t i = 0; i < BLOCK; i++)
        sum += ((const unsigned char *)&header)[i];
    snprintf(header.checksum, sizeof(header.checksum), "%06o", sum);
    buf_add(out, (struct str){ (const char *)&header, BLOCK });
    buf_add(out, content);
    add_zeros(out, (BLOCK - content.len % BLOCK) % BLOCK);
}

void tar_write(struct buf *out, const struct catalog_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        /* GNU's form of a long name, which every tar reads. */
        if (files[i].path.len >= sizeof((struct header){ 0 }.name))
            add_entry(out, 'L', STR("././@LongLink"), files[i].path);
        add_entry(out, '0', files[i].path, files[i].text);
    }
    add_zeros(out, (size_t)2 * BLOCK);
}
