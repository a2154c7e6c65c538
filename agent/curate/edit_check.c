#include "agent/curate/edit_check.h"

#include "base/map.h"

/* What is to become of one node. */
struct outcome {
    const struct yaml_node *replacement;
    const struct yaml_node **additions;
    size_t addition_count;
};

/* The item of the parent that answers to the wanted one. *next is where it is likely to be. */
static const struct yaml_node *counterpart(const struct yaml_node *parent,
                                           const struct yaml_node *wanted, size_t *next)
{
    for (size_t i = 0; i < parent->count; i++) {
        size_t at = (*next + i) % parent->count;

        if (parent->kind == YAML_LIST || str_eq(parent->items[at].key->text, wanted->key->text)) {
            *next = at + 1;
            return &parent->items[at];
        }
    }
    return NULL;
}

bool edit_same_value(const struct yaml_node *a, const struct yaml_node *b)
{
    bool same = b && a->kind == b->kind && a->count == b->count && str_eq(a->text, b->text);
    size_t next = 0;

    YAML_EACH(item, a)
        same = same && edit_same_value(item, counterpart(b, item, &next));
    return same;
}

/* A block of text may gain or lose line breaks at its end, when something new follows it. */
static bool is_same_text(struct str before, struct str after)
{
    size_t len = min_size(before.len, after.len);

    return str_starts(after, str_slice(before, 0, len)) && !str_trim(str_from(before, len)).len &&
           !str_trim(str_from(after, len)).len;
}

static bool agrees(const struct map *outcomes, const struct yaml_node *before,
                   const struct yaml_node *after)
{
    const struct outcome *found = map_get(outcomes, map_address_key(&before));
    struct outcome outcome = found ? *found : (struct outcome){ 0 };
    bool was_empty_file = before->kind == YAML_NOTHING && outcome.addition_count;
    size_t next = 0;

    if (outcome.replacement)
        return edit_same_value(outcome.replacement, after);

    bool same = after && after->kind == (was_empty_file ? YAML_MAP : before->kind) &&
                after->count == before->count + outcome.addition_count &&
                is_same_text(before->text, after->text);
    YAML_EACH(item, before)
        same = same && agrees(outcomes, item, counterpart(after, item, &next));
    for (size_t i = 0; same && i < outcome.addition_count; i++)
        same =
            edit_same_value(outcome.additions[i], counterpart(after, outcome.additions[i], &next));
    return same;
}

bool edit_check(const struct yaml_node *before, const struct yaml_node *after,
                const struct edit_change *changes, size_t count)
{
    struct arena arena = { 0 };
    struct map outcomes = { 0 };

    for (size_t i = 0; i < count; i++) {
        void **slot = map_at(&arena, &outcomes, map_address_key(&changes[i].target));

        if (!*slot)
            *slot = ARENA_NEW(&arena, struct outcome, 1);

        struct outcome *outcome = *slot;
        if (changes[i].adds)
            *ARENA_PUSH(&arena, outcome->additions, outcome->addition_count) = changes[i].value;
        else
            outcome->replacement = changes[i].value;
    }
    bool same = agrees(&outcomes, before, after);
    arena_free(&arena);
    return same;
}
