/* Files packed into a sealed memfd, which jailed workers map. Immutable and thread-safe. */
#pragma once

#include "base/err.h"

struct snapshot;

struct catalog_file {
    struct str path; /* Relative, with no empty, "." or ".." part. */
    struct str text;
};

/* Copies the files, which may come in any order. Returns one reference. */
MUST_USE struct snapshot *snapshot_new(const struct catalog_file *files, size_t count,
                                       struct err *err);
struct snapshot *snapshot_ref(struct snapshot *snapshot);
void snapshot_unref(struct snapshot *snapshot);

int snapshot_fd(const struct snapshot *snapshot);

size_t snapshot_count(const struct snapshot *snapshot);
/* In path order. It lives as long as the snapshot. */
struct catalog_file snapshot_file(const struct snapshot *snapshot, size_t index);
