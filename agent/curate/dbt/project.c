#include "agent/curate/dbt/project.h"

/* What an entry takes in memory, apart from its text. */
#define ENTRY_BYTES 64

struct str dbt_ref_key(struct arena *arena, struct str package, struct str name, struct str version)
{
    return arena_printf(arena, "ref(%.*s%s%.*s%s%.*s)", STR_ARG(package), package.len ? ", " : "",
                        STR_ARG(name), version.len ? ", v=" : "", STR_ARG(version));
}

struct str dbt_source_key(struct arena *arena, struct str source, struct str name)
{
    return arena_printf(arena, "source(%.*s, %.*s)", STR_ARG(source), STR_ARG(name));
}

bool dbt_spend(struct dbt_project *project, size_t bytes)
{
    project->spent += ENTRY_BYTES + bytes;
    return project->spent <= DBT_MAX_TOTAL;
}

struct dbt_node *dbt_add_node(struct dbt_project *project, enum dbt_kind kind, struct str origin)
{
    struct dbt_node *node = ARENA_NEW(&project->arena, struct dbt_node, 1);

    *node = (struct dbt_node){ kind, origin, .index = project->node_count };
    *ARENA_PUSH(&project->arena, project->nodes, project->node_count) = node;
    return node;
}

void dbt_add_key(struct dbt_project *project, struct str key, struct dbt_node *node)
{
    void **slot = map_at(&project->arena, &project->keys, key);

    if (!*slot)
        *slot = node;
}

void dbt_warn(const struct dbt_project *project, struct str origin, const char *format, ...)
{
    struct buf message = { 0 };
    va_list args;

    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    report_add(project->report, &project->report->warnings, (struct catalog_place){ 0 }, "%.*s: %s",
               STR_ARG(origin), buf_cstr(&message));
    buf_free(&message);
}
