/* The layout of a snapshot, as the jailed worker sees it: a header, the entries in bytewise order
 * of path, the paths, then the files' contents in the same order, each followed by a newline that
 * is not counted. So one search can sweep every file, and no line spans two. Folders are implied
 * by the paths. Offsets count from the header. */
#pragma once

#include <stdint.h>

#define SNAPSHOT_MAGIC 0x31595341u

struct snapshot_header {
    uint32_t magic;
    uint32_t count;
};

struct snapshot_entry {
    uint32_t path_offset; /* Relative, like "tables/orders.yaml". */
    uint32_t path_len;
    uint32_t text_offset;
    uint32_t text_len;
};
