#include "base/mem.h"

#include <stdio.h>
#include <string.h>

static void *checked(void *memory)
{
    if (!memory) {
        fputs("assay: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *mem_zalloc(size_t size)
{
    return checked(calloc(1, max_size(size, 1)));
}

void *mem_realloc(void *old, size_t size)
{
    return checked(realloc(old, max_size(size, 1)));
}

char *mem_strdup(const char *text)
{
    return text ? checked(strdup(text)) : NULL;
}
