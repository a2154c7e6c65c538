#include "agent/source/sources.h"

struct sources {
    struct source **items;
    size_t count;
    struct arena arena;
};

struct sources *sources_new(void)
{
    return NEW(struct sources);
}

void sources_close(struct sources *sources)
{
    if (!sources)
        return;
    for (size_t i = 0; i < sources->count; i++)
        source_close(sources->items[i]);
    arena_free(&sources->arena);
    free(sources);
}

void sources_add(struct sources *sources, struct source *source)
{
    *ARENA_PUSH(&sources->arena, sources->items, sources->count) = source;
}

struct source *sources_find(struct sources *sources, struct str name, const struct account *account,
                            struct err *err)
{
    for (size_t i = 0; i < sources->count; i++) {
        struct str own = sources_name_at(sources, i);

        if ((!name.len || str_eq(own, name)) && account_may_use(account, own))
            return sources->items[i];
    }
    err_set(err, ERR_NOT_FOUND, "there is no source called \"%.*s\"", STR_ARG(name));
    return NULL;
}

struct str sources_name_at(const struct sources *sources, size_t index)
{
    return str_of(index < sources->count ? source_name(sources->items[index]) : NULL);
}
