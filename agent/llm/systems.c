#include "agent/llm/systems.h"

#include "base/json_write.h"
#include "base/map.h"

static struct llm_system *system_new(struct str text)
{
    struct llm_system *system = NEW(struct llm_system);

    system->references = 1;
    system->hash = map_hash(text);
    buf_add(&system->text, text);
    json_write_str(&system->json, text);
    return system;
}

void llm_system_unref(struct llm_system *system)
{
    if (!system || --system->references)
        return;
    buf_free(&system->text);
    buf_free(&system->json);
    free(system);
}

static struct llm_system *find_or_add(struct systems *systems, struct str text)
{
    for (size_t i = 0; i < ARRAY_LEN(systems->latest) && systems->latest[i]; i++) {
        if (str_eq(buf_str(&systems->latest[i]->text), text))
            return systems->latest[i];
    }
    struct llm_system **oldest = &systems->latest[systems->next++ % ARRAY_LEN(systems->latest)];

    llm_system_unref(*oldest);
    return *oldest = system_new(text);
}

struct llm_system *systems_share(struct systems *systems, struct str text)
{
    struct llm_system *system = find_or_add(systems, text);

    system->references++;
    return system;
}

void systems_free(struct systems *systems)
{
    for (size_t i = 0; i < ARRAY_LEN(systems->latest); i++)
        llm_system_unref(systems->latest[i]);
}
