/* POST /api/catalog/map: the tables to draw, and the joins among them. */
#include "web/api/catalog_routes.h"

#define WHOLE_TABLES 30 /* A catalog of no more is drawn whole. */
#define STEP_TABLES 12
#define MAX_TABLES 100
#define MAX_STEPS 100

struct node {
    const struct catalog_table *table;
    struct node **neighbours; /* Each once, and never itself. */
    size_t neighbour_count;
    bool shown;
};

struct graph {
    const struct catalog_table *tables;
    struct node *nodes;
    size_t count;
    struct node *shown[MAX_TABLES];
    size_t shown_count;
};

static struct node *node_of(const struct graph *graph, const struct catalog_table *table)
{
    return &graph->nodes[table - graph->tables];
}

static int compare_addresses(const void *a, const void *b)
{
    const struct node *left = *(struct node *const *)a, *right = *(struct node *const *)b;

    return (left > right) - (left < right);
}

static int compare_best_joined(const void *a, const void *b)
{
    size_t left = (*(struct node *const *)a)->neighbour_count;
    size_t right = (*(struct node *const *)b)->neighbour_count;

    return left == right ? compare_addresses(a, b) : (left < right) - (left > right);
}

static void drop_repeats(struct node *node)
{
    size_t kept = 1;

    if (!node->neighbour_count)
        return;
    qsort(node->neighbours, node->neighbour_count, sizeof(struct node *), compare_addresses);
    for (size_t i = 1; i < node->neighbour_count; i++) {
        if (node->neighbours[i] != node->neighbours[kept - 1])
            node->neighbours[kept++] = node->neighbours[i];
    }
    node->neighbour_count = kept;
}

static void build(struct graph *graph, struct catalog_work *work)
{
    size_t count;
    const struct catalog_relationship *joins = catalog_relationships(work->catalog, &count);

    graph->tables = catalog_tables(work->catalog, &graph->count);
    graph->nodes = ARENA_NEW(&work->arena, struct node, graph->count);
    for (size_t i = 0; i < count; i++) {
        struct node *from = node_of(graph, joins[i].from), *to = node_of(graph, joins[i].to);

        if (joins[i].hidden || from == to)
            continue;
        *ARENA_PUSH(&work->arena, from->neighbours, from->neighbour_count) = to;
        *ARENA_PUSH(&work->arena, to->neighbours, to->neighbour_count) = from;
    }
    for (size_t i = 0; i < graph->count; i++) {
        graph->nodes[i].table = &graph->tables[i];
        drop_repeats(&graph->nodes[i]);
    }
}

/* False if it was shown already, or there is no room. */
static bool show(struct graph *graph, struct node *node)
{
    if (node->shown || graph->shown_count == MAX_TABLES)
        return false;
    graph->shown[graph->shown_count++] = node;
    return node->shown = true;
}

static void expand(struct graph *graph, struct node *node)
{
    size_t added = 0;

    show(graph, node);
    if (node->neighbour_count)
        qsort(node->neighbours, node->neighbour_count, sizeof(struct node *), compare_best_joined);
    for (size_t i = 0; i < node->neighbour_count && added < STEP_TABLES; i++)
        added += show(graph, node->neighbours[i]);
}

/* Gives the table that it starts from, or NULL if it shows them all. */
static struct node *show_opening(struct graph *graph, size_t visible_count)
{
    struct node *best = NULL;

    for (size_t i = 0; i < graph->count; i++) {
        struct node *node = &graph->nodes[i];

        if (graph->tables[i].hidden)
            continue;
        if (visible_count <= WHOLE_TABLES)
            show(graph, node);
        else if (!best || node->neighbour_count > best->neighbour_count)
            best = node;
    }
    if (best)
        expand(graph, best);
    return best;
}

static void write_node(struct catalog_work *work, const struct node *node)
{
    struct buf *out = &work->out;
    const struct catalog_table *table = node->table;
    int64_t more = 0, columns = 0;

    for (size_t i = 0; i < node->neighbour_count; i++)
        more += !node->neighbours[i]->shown;
    for (size_t i = 0; i < table->column_count; i++)
        columns += !table->columns[i].out_of_reach;
    json_comma(out);
    buf_putc(out, '{');
    table_put_identity(work, out, table);
    json_put_int(out, "columnCount", columns);
    json_put_int(out, "more", more);
    buf_putc(out, '}');
}

static void write_map(struct catalog_work *work, const struct graph *graph,
                      const struct node *centre)
{
    struct buf *out = &work->out;
    size_t count;
    const struct catalog_relationship *joins = catalog_relationships(work->catalog, &count);

    buf_putc(out, '{');
    if (centre)
        table_id_put(out, "centre", centre->table);
    json_put_int(out, "total", (int64_t)catalog_visible_table_count(work->catalog));
    json_put_bool(out, "full", graph->shown_count == MAX_TABLES);
    json_put_raw(out, "tables", STR("["));
    for (size_t i = 0; i < graph->shown_count; i++)
        write_node(work, graph->shown[i]);
    buf_puts(out, "],\"joins\":[");
    for (size_t i = 0; i < count; i++) {
        if (!joins[i].hidden && node_of(graph, joins[i].from)->shown &&
            node_of(graph, joins[i].to)->shown)
            join_write_json(out, &joins[i]);
    }
    buf_puts(out, "]}");
}

static bool fail_steps(struct err *err)
{
    return err_set(err, ERR_INVALID, "\"expand\" must be a list of at most %d table names",
                   MAX_STEPS);
}

static bool draw(struct catalog_work *work, struct err *err)
{
    const cJSON *steps = json_get(work->call->body, "expand");
    struct graph graph = { 0 };
    struct node *centre = NULL;

    if (steps && (!cJSON_IsArray(steps) || cJSON_GetArraySize(steps) > MAX_STEPS))
        return fail_steps(err);
    build(&graph, work);
    JSON_EACH(step, steps) {
        if (!cJSON_IsString(step))
            return fail_steps(err);

        const struct catalog_table *table =
            table_id_find(work->catalog, work->default_schema, json_str(step), err);
        if (!table)
            return false;
        if (!centre)
            centre = node_of(&graph, table);
        expand(&graph, node_of(&graph, table));
    }
    if (!centre)
        centre = show_opening(&graph, catalog_visible_table_count(work->catalog));
    write_map(work, &graph, centre);
    return true;
}

void route_map(struct api_call *call)
{
    catalog_work_start(call, draw);
}
