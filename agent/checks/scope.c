#include "agent/checks/scope.h"

#include "agent/checks/tree.h"

#define MAX_STEPS 4000000
/* A step is one comparison of names; storing something weighs more, which bounds memory too. */
#define STEPS_TO_STORE 16

bool resolver_spend(struct resolver *resolver, size_t steps)
{
    resolver->steps += steps;
    return resolver->steps <= MAX_STEPS;
}

void resolver_use(struct resolver *resolver, const struct names_column *column,
                  enum names_route route, const cJSON *node)
{
    struct names *names = resolver->names;

    if (column->table && resolver_spend(resolver, STEPS_TO_STORE))
        *ARENA_PUSH(resolver->arena, names->uses, names->use_count) =
            (struct names_use){ column->table, column->index, column->name,
                                route,         node,          resolver->output };
}

void resolver_use_row(struct resolver *resolver, const struct names_row *row,
                      enum names_route route, const cJSON *node)
{
    for (size_t i = 0; i < row->count && resolver_spend(resolver, 1); i++)
        resolver_use(resolver, &row->columns[i], route, node);
}

void resolver_note(struct resolver *resolver, struct names_meaning meaning)
{
    struct names_meaning *kept = ARENA_NEW(resolver->arena, struct names_meaning, 1);

    *kept = meaning;
    *map_at(resolver->arena, &resolver->names->meanings, map_address_key(&kept->fields)) = kept;
}

const struct names_meaning *names_meaning_of(const struct names *names, const cJSON *fields)
{
    static const struct names_meaning none;
    const struct names_meaning *meaning = map_get(&names->meanings, map_address_key(&fields));

    return meaning ? meaning : &none;
}

const struct names_column *row_find(struct resolver *resolver, const struct names_row *row,
                                    struct str name)
{
    if (!name.len || !resolver_spend(resolver, row->count))
        return NULL;
    for (size_t i = 0; i < row->count; i++)
        if (str_eq(row->columns[i].name, name))
            return &row->columns[i];
    return NULL;
}

void row_add(struct resolver *resolver, struct names_row *row, struct names_column column)
{
    if (resolver_spend(resolver, STEPS_TO_STORE))
        *ARENA_PUSH(resolver->arena, row->columns, row->count) = column;
    row->open |= !column.name.len;
}

void row_add_all(struct resolver *resolver, struct names_row *row, const struct names_row *more)
{
    for (size_t i = 0; i < more->count && resolver_spend(resolver, 0); i++)
        row_add(resolver, row, more->columns[i]);
    row->open |= more->open;
}

struct names_row row_renamed(struct resolver *resolver, struct names_row row, const cJSON *aliases)
{
    struct names_row renamed = { 0 };
    size_t at = 0;

    if (!aliases)
        return row;
    row_add_all(resolver, &renamed, &row);
    JSON_EACH(alias, aliases) {
        struct names_column column = { .name = tree_string(alias) };

        if (at >= renamed.count)
            row_add(resolver, &renamed, column);
        else if (row.open) /* Positions are uncertain, so what it stands for is too. */
            renamed.columns[at] = column;
        else
            renamed.columns[at].name = column.name;
        at++;
    }
    return renamed;
}

/* The first match will do: where there are two, the engine rejects the name as ambiguous. */
const struct names_column *scope_find_column(struct resolver *resolver, const struct scope *scope,
                                             struct str name)
{
    for (size_t i = 0; i < scope->item_count && resolver_spend(resolver, 1); i++) {
        const struct scope_item *item = &scope->items[i];
        const struct names_column *column =
            item->qualified_only ? NULL : row_find(resolver, item->row, name);

        if (column)
            return column;
    }
    return NULL;
}

static const struct names_row *find_row(struct resolver *resolver, const struct scope *scope,
                                        struct str schema, struct str name)
{
    const struct names_relation *relation =
        schema.len ? resolver->lookup(resolver->ctx, schema, name) : NULL;

    for (; scope && resolver_spend(resolver, scope->item_count); scope = scope->outer) {
        for (size_t i = 0; i < scope->item_count; i++) {
            const struct scope_item *item = &scope->items[i];

            if (schema.len ? item->table && item->table->relation == relation
                           : str_eq(item->name, name))
                return item->row;
        }
    }
    return NULL;
}

struct scope_target scope_resolve(struct resolver *resolver, const struct scope *scope,
                                  const cJSON *reference)
{
    const cJSON *parts = json_get(reference, "fields");
    struct str name = tree_string(tree_from_end(parts, 0));
    struct str qualifier = tree_string(tree_from_end(parts, 1));
    const struct names_row *qualified = NULL;
    struct scope_target target = { 0 };

    if (qualifier.len) {
        qualified = find_row(resolver, scope, tree_string(tree_from_end(parts, 2)), qualifier);
        if (!name.len)
            target.row = qualified;
        else if (qualified)
            target.column = row_find(resolver, qualified, name);
    } else if (name.len) {
        /* A column at any level comes before a table of that name. */
        for (const struct scope *level = scope; level && !target.column; level = level->outer)
            target.column = scope_find_column(resolver, level, name);
        if (!target.column)
            target.row = find_row(resolver, scope, STR(""), name);
    }
    if (name.len && !target.column && !target.row) {
        struct names *names = resolver->names;
        *ARENA_PUSH(resolver->arena, names->unknowns, names->unknown_count) =
            (struct names_unknown){ name, qualifier.len > 0, qualified, tree_location(reference) };
    }

    const struct names_row *row = target.row ? target.row : qualified;
    resolver_note(resolver, (struct names_meaning){ reference, target.column,
                                                    row ? *row : (struct names_row){ 0 } });
    return target;
}
