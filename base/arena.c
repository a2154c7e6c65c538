#include "base/arena.h"

#include <stdalign.h>

#include "base/buf.h"

#ifdef ASSAY_SANITIZE
#include <sanitizer/asan_interface.h>
/* Left poisoned after each allocation, so that ASan sees one run into the next. */
#define GAP 16
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
#define GAP 0
#endif

#define FIRST_BLOCK 512
#define LARGEST_BLOCK (64 * KIB)
#define FIRST_CAPACITY 4

struct arena_block {
    struct arena_block *older;
    size_t size;
    alignas(max_align_t) char bytes[];
};

static void start_block(struct arena *arena, struct arena_block *block)
{
    arena->blocks = block;
    arena->next = block->bytes;
    arena->room = block->size;
    ASAN_POISON_MEMORY_REGION(block->bytes, block->size);
}

static inline char *take(struct arena *arena, size_t size, size_t alignment)
{
    size_t padding = -(uintptr_t)arena->next & (alignment - 1);

    if (!arena->blocks || size + padding + GAP > arena->room) {
        size_t usual = arena->blocks ? arena->blocks->size * 2 : FIRST_BLOCK;
        size_t bytes = max_size(size + GAP, min_size(usual, LARGEST_BLOCK));
        struct arena_block *block = mem_realloc(NULL, sizeof(*block) + bytes);

        block->older = arena->blocks;
        block->size = bytes;
        start_block(arena, block);
        padding = 0;
    }
    char *memory = arena->next + padding;
    arena->next = memory + size + GAP;
    arena->room -= padding + size + GAP;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    return memset(take(arena, size, alignof(max_align_t)), 0, size);
}

__attribute__((always_inline)) static inline struct str copy_text(struct arena *arena, struct str s)
{
    char *copy = take(arena, s.len + 1, 1);

    *str_copy_to(copy, s) = '\0';
    return (struct str){ copy, s.len };
}

struct str arena_copy(struct arena *arena, struct str s)
{
    return copy_text(arena, s);
}

void arena_copy_each(struct arena *arena, struct str *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (texts[i].ptr)
            texts[i].ptr = copy_text(arena, texts[i]).ptr;
    }
}

struct str arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    struct buf text = { 0 };

    buf_vprintf(&text, format, args);
    struct str copy = arena_copy(arena, buf_str(&text));
    buf_free(&text);
    return copy;
}

struct str arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    struct str text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t size)
{
    /* Capacity doubles, so the array is full exactly when count is a power of two. */
    bool full = count == 0 || (count >= FIRST_CAPACITY && (count & (count - 1)) == 0);

    if (!full) {
        memset((char *)items + count * size, 0, size);
        return items;
    }
    void *larger = arena_alloc(arena, max_size(count * 2, FIRST_CAPACITY) * size);
    return count ? memcpy(larger, items, count * size) : larger;
}

static void free_blocks(struct arena_block *block)
{
    while (block) {
        struct arena_block *older = block->older;

        free(block);
        block = older;
    }
}

void arena_reset(struct arena *arena)
{
    if (!arena->blocks)
        return;
    free_blocks(arena->blocks->older);
    arena->blocks->older = NULL;
    start_block(arena, arena->blocks);
}

void arena_free(struct arena *arena)
{
    struct arena_block *blocks = arena->blocks;

    /* Cleared first: an arena may live inside one of its own blocks. */
    *arena = (struct arena){ 0 };
    free_blocks(blocks);
}
