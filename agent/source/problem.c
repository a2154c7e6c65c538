#include "agent/source/problem.h"

#include <limits.h>

#include "base/log.h"
#include "base/map.h"

static unsigned take_number(struct str *text)
{
    struct str digits, rest;
    uint64_t number;

    if (!str_cut(*text, ':', &digits, &rest) || !str_to_u64(digits, &number) || number > UINT_MAX)
        return 0;
    *text = rest;
    return (unsigned)number;
}

struct problem problem_from_text(struct str path, struct str text)
{
    struct problem problem = { .path = path, .message = text };

    if (!str_starts(text, path) || !str_starts(str_from(text, path.len), STR(":")))
        return problem;
    text = str_from(text, path.len + 1);
    problem.line = take_number(&text);
    problem.column = take_number(&text);
    if (problem.line && !problem.column)
        problem.column = 1;
    problem.message = str_trim(text);
    return problem;
}

void problem_write_text(struct buf *out, const struct problem *problem)
{
    buf_add(out, problem->path);
    if (problem->line)
        buf_printf(out, ":%u:%u", problem->line, problem->column);
    if (problem->path.len)
        buf_puts(out, ": ");
    buf_add(out, problem->message);
}

void problems_add(struct problems *problems, const struct problem *problem)
{
    struct problem copy = *problem;

    copy.path = arena_copy(&problems->arena, problem->path);
    copy.message = arena_copy(&problems->arena, problem->message);
    *ARENA_PUSH(&problems->arena, problems->items, problems->count) = copy;
}

const struct problem *problems_find(const struct problems *problems, struct str path)
{
    for (size_t i = 0; i < problems->count; i++) {
        if (str_eq(problems->items[i].path, path))
            return &problems->items[i];
    }
    return NULL;
}

static struct str log_key(struct arena *arena, const struct problem *problem)
{
    return arena_printf(arena, "%s:%u:%s", problem->path.ptr, problem->line, problem->message.ptr);
}

void problems_log_new(const struct problems *problems, const struct problems *earlier)
{
    struct arena arena = { 0 };
    struct map logged = { 0 };
    struct buf text = { 0 };

    for (size_t i = 0; i < earlier->count; i++)
        *map_at(&arena, &logged, log_key(&arena, &earlier->items[i])) = &logged;
    for (size_t i = 0; i < problems->count; i++) {
        const struct problem *problem = &problems->items[i];

        if (map_get(&logged, log_key(&arena, problem)))
            continue;
        text.len = 0;
        problem_write_text(&text, problem);
        log_line("catalog change not applied: %s", buf_cstr(&text));
    }
    buf_free(&text);
    arena_free(&arena);
}

void problems_free(struct problems *problems)
{
    arena_free(&problems->arena);
    *problems = (struct problems){ 0 };
}
