/* Files compiled into the binary by assay_embed() in cmake/module.cmake. */
#pragma once

#include "base/str.h"

struct embedded_file {
    const char *path; /* Relative to the folder. */
    const char *start;
    const char *end; /* A NUL is stored here. */
};

struct embedded_folder {
    const struct embedded_file *files;
    size_t count;
};

static inline struct str embedded_text(const struct embedded_file *file)
{
    return (struct str){ file->start, (size_t)(file->end - file->start) };
}

/* ptr is NULL if there is no such file. */
struct str embedded_find(const struct embedded_folder *folder, struct str path);

#define EMBEDDED_BLOB(name, file)                                                      \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" file "\"\n" #name "_end:\n" \
            ".byte 0\n.popsection");                                                   \
    extern const char(name)[] __attribute__((visibility("hidden"))),                   \
        name##_end[] __attribute__((visibility("hidden")))
