/* Divides what is missing into requests of bounded size. */
#include "agent/curate/description.h"
#include "agent/curate/drafts_batch.h"
#include "base/json_write.h"
#include "catalog/describe.h"

/* A table is shown this many columns at a time, and a request is closed once it is this full. */
#define SLICE_COLUMNS 30
#define FULL_DRAFTS 24
#define FULL_BYTES (8 * KIB)
#define MAX_PROSE 120
#define MAX_JOINS 10

struct join_list {
    const struct catalog_relationship *items[MAX_JOINS];
    size_t count;
};

struct planner {
    struct arena *arena;
    struct drafts_plan *plan;
    bool is_private;
    struct drafts_batch batch;
    struct buf context, wanted;
};

static void close_batch(struct planner *p)
{
    if (!p->batch.count)
        return;
    p->batch.message = arena_printf(p->arena, "<catalog>\n%s</catalog>\n\n<wanted>\n%s</wanted>",
                                    buf_cstr(&p->context), buf_cstr(&p->wanted));
    *ARENA_PUSH(p->arena, p->plan->batches, p->plan->count) = p->batch;
    p->batch = (struct drafts_batch){ 0 };
    p->context.len = p->wanted.len = 0;
}

static void want(struct planner *p, const struct yaml_node *entry, struct draft draft)
{
    if (description_of(entry).len)
        return;
    *ARENA_PUSH(p->arena, p->batch.drafts, p->batch.count) = draft;
    buf_putc(&p->wanted, '{');
    json_put_str(&p->wanted, "table", draft.table_name);
    if (draft.column)
        json_put_str(&p->wanted, "column", draft.column->name);
    buf_puts(&p->wanted, "}\n");
}

/* A draft may quote what its writer saw, and is read by people who get no sampled value. */
static void keep_shown_lists(struct planner *p, struct catalog_column *column)
{
    const struct catalog_values *lists = column->lists;
    size_t count = p->is_private ? 0 : column->list_count;

    column->lists = NULL;
    column->list_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!lists[i].sampled)
            *ARENA_PUSH(p->arena, column->lists, column->list_count) = lists[i];
    }
}

static void show_slice(struct planner *p, const struct catalog_table *table, size_t from, size_t to,
                       const struct join_list *joins)
{
    describe_table_heading(&p->context, table, MAX_PROSE);
    for (size_t i = from; i < to; i++) {
        struct catalog_column column = table->columns[i];

        keep_shown_lists(p, &column);
        describe_column(&p->context, table, &column, MAX_PROSE);
    }
    if (to - from < table->column_count)
        buf_puts(&p->context, " (and other columns)\n");
    for (size_t i = 0; i < joins->count; i++)
        describe_relationship(&p->context, joins->items[i], MAX_PROSE);
}

static void plan_table(struct planner *p, const struct catalog_table *table,
                       const struct yaml_node *root, const struct join_list *joins)
{
    struct str name = table->schema.len
                          ? arena_printf(p->arena, "%s.%s", table->schema.ptr, table->name.ptr)
                          : table->name;
    const struct yaml_node *columns = yaml_get(root, "columns");

    for (size_t from = 0; from == 0 || from < table->column_count; from += SLICE_COLUMNS) {
        size_t to = min_size(from + SLICE_COLUMNS, table->column_count), before = p->batch.count;

        if (from == 0)
            want(p, root, (struct draft){ table, NULL, name });
        for (size_t i = from; i < to; i++) {
            if (!table->columns[i].out_of_reach)
                want(p, &columns->items[i], (struct draft){ table, &table->columns[i], name });
        }
        if (p->batch.count > before)
            show_slice(p, table, from, to, joins);
        if (p->batch.count >= FULL_DRAFTS || p->context.len >= FULL_BYTES)
            close_batch(p);
    }
}

bool drafts_plan(struct arena *arena, const struct workspace *folder, bool is_private,
                 struct drafts_plan *plan, struct err *err)
{
    struct planner p = { arena, plan, is_private };
    struct arena scratch = { 0 };
    size_t count, join_count;
    const struct catalog_table *tables = catalog_tables(folder->catalog, &count);
    const struct catalog_relationship *all = catalog_relationships(folder->catalog, &join_count);
    struct join_list *joins = ARENA_NEW(arena, struct join_list, count);
    bool ok = true;

    for (size_t i = 0; i < join_count; i++) {
        struct join_list *list = &joins[all[i].from - tables];

        if (!all[i].hidden && list->count < MAX_JOINS)
            list->items[list->count++] = &all[i];
    }
    for (size_t i = 0; ok && i < count; i++) {
        if (tables[i].hidden || !tables[i].path.len)
            continue;
        const struct edit *file = workspace_edit(folder, &scratch, tables[i].path, err);

        if ((ok = file != NULL))
            plan_table(&p, &tables[i], edit_root(file), &joins[i]);
        arena_reset(&scratch);
    }
    close_batch(&p);
    buf_free(&p.context);
    buf_free(&p.wanted);
    arena_free(&scratch);
    return ok;
}
