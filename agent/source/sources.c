#include "agent/source/sources.h"

#include <ctype.h>

#include "agent/source/connections.h"
#include "base/nearest.h"

#define MAX_NAME_BYTES 63

struct entry {
    struct str name;
    struct source *source; /* NULL if it is broken. */
    struct err fault;
};

struct sources {
    struct entry **entries; /* Those past the count are spare. */
    size_t count, capacity;
    struct source **opened; /* Those that were removed too, since turns may still hold them. */
    size_t opened_count;
    struct connections *connections;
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
    connections_close(sources->connections);
    for (size_t i = 0; i < sources->opened_count; i++)
        source_close(sources->opened[i]);
    arena_free(&sources->arena);
    free(sources);
}

struct source *sources_close_but_first(struct sources *sources)
{
    struct source *first = sources->opened[0];

    sources->opened[0] = NULL;
    sources_close(sources);
    return first;
}

/* The count if there is none. */
static size_t index_of(const struct sources *sources, struct str name)
{
    size_t at = 0;

    while (at < sources->count && !str_eq(sources->entries[at]->name, name))
        at++;
    return at;
}

static void swap_with_next(struct sources *sources, size_t at)
{
    struct entry *entry = sources->entries[at];

    sources->entries[at] = sources->entries[at + 1];
    sources->entries[at + 1] = entry;
}

static struct entry *empty_entry(struct sources *sources, struct str name)
{
    size_t at = index_of(sources, name);

    if (at == sources->count) {
        if (sources->count++ == sources->capacity)
            *ARENA_PUSH(&sources->arena, sources->entries, sources->capacity) =
                ARENA_NEW(&sources->arena, struct entry, 1);
        *sources->entries[at] = (struct entry){ arena_copy(&sources->arena, name) };

        const struct source *before = at ? sources->entries[at - 1]->source : NULL;
        if (before && source_origin(before) == SOURCE_DEMO)
            swap_with_next(sources, --at);
    }
    if (sources->entries[at]->source)
        source_revoke(sources->entries[at]->source);
    sources->entries[at]->source = NULL;
    return sources->entries[at];
}

void sources_add(struct sources *sources, struct source *source)
{
    *ARENA_PUSH(&sources->arena, sources->opened, sources->opened_count) = source;
    empty_entry(sources, str_of(source_name(source)))->source = source;
}

void sources_add_broken(struct sources *sources, struct str name, const struct err *err)
{
    empty_entry(sources, name)->fault = *err;
}

void sources_remove(struct sources *sources, struct str name)
{
    empty_entry(sources, name);
    for (size_t at = index_of(sources, name); at + 1 < sources->count; at++)
        swap_with_next(sources, at);
    sources->count--;
}

void sources_set_connections(struct sources *sources, struct connections *connections)
{
    sources->connections = connections;
}

struct connections *sources_connections(const struct sources *sources)
{
    return sources->connections;
}

bool sources_check_name(struct str name, struct err *err)
{
    bool fit = name.len && name.len <= MAX_NAME_BYTES && isalnum((unsigned char)name.ptr[0]);

    for (size_t i = 0; fit && i < name.len; i++)
        fit = isalnum((unsigned char)name.ptr[i]) || name.ptr[i] == '_' || name.ptr[i] == '-';
    return fit || err_set(err, ERR_INVALID,
                          "a source's name is up to %d ASCII letters, digits, - and _, and starts "
                          "with a letter or digit",
                          MAX_NAME_BYTES);
}

static struct source *view(const struct entry *entry, const struct account *account,
                           struct err *err)
{
    if (entry->source)
        return source_as_role(entry->source, account->database_role, err);
    *err = entry->fault;
    /* A catalog's faults can name what it hides. */
    if (err->code == ERR_CATALOG && account->role < ROLE_EDITOR)
        err_set(err, ERR_CATALOG, "the catalog of %s is broken, and an editor can see why",
                entry->name.ptr);
    return NULL;
}

struct source *sources_find(struct sources *sources, struct str name, const struct account *account,
                            struct err *err)
{
    struct nearest nearest = { .wanted = name };
    bool refused = false;

    for (size_t i = 0; i < sources->count; i++) {
        const struct entry *entry = sources->entries[i];

        if (!account_may_use(account, entry->name))
            continue;
        if (name.len && !str_eq(entry->name, name)) {
            nearest_offer(&nearest, entry->name);
            continue;
        }

        struct source *source = view(entry, account, err);
        if (source || name.len || !entry->source)
            return source;
        refused = true;
    }
    if (name.len)
        err_set(err, ERR_NOT_FOUND, "there is no source called \"%.*s\"", STR_ARG(name));
    else if (!refused)
        err_set(err, ERR_NOT_FOUND, "there is no source that you may use");
    if (nearest.best.len)
        err_hint(err, "Did you mean %s?", nearest.best.ptr);
    return NULL;
}

struct str sources_name_at(const struct sources *sources, size_t index)
{
    return index < sources->count ? sources->entries[index]->name : (struct str){ 0 };
}
