#include "catalog/hide/cutter.h"

#include <ctype.h>

#include "catalog/lines.h"
#include "catalog/yaml_write.h"

/* What stands under these keys of a file is there in its own right, not just to be aliased. */
static const char own_places[] = " name schema type description hidden synonyms columns indexes"
                                 " foreign_keys relationships question also_asked sql chart ";

struct span {
    size_t start, end;
    bool keeps_lines;
};

enum fate {
    DROPPED,
    EMPTIED,
};

static void expand(struct arena *arena, struct yaml_node *node)
{
    const struct yaml_node *items = node->items;

    node->items = ARENA_NEW(arena, struct yaml_node, node->count);
    for (size_t i = 0; i < node->count; i++) {
        node->items[i] = items[i];
        expand(arena, &node->items[i]);
    }
}

struct cutter cutter_start(const struct yaml_node *root, struct str text)
{
    struct cutter c = { text, root, yaml_document_of(root)->has_marks };

    if (c.has_marks) {
        struct yaml_node *copy = ARENA_NEW(&c.arena, struct yaml_node, 1);

        *copy = *root;
        expand(&c.arena, copy);
        c.root = copy;
    }
    return c;
}

static void note_taken(struct cutter *c, const struct yaml_node *node)
{
    if (node->text.ptr)
        *map_at(&c->arena, &c->taken, map_address_key(&node->text.ptr)) = c;
    YAML_EACH(item, node)
        note_taken(c, item);
}

static void set_fate(struct cutter *c, const struct yaml_node *item, enum fate fate)
{
    enum fate *kept = ARENA_NEW(&c->arena, enum fate, 1);

    *kept = fate;
    *map_at(&c->arena, &c->fates, arena_copy(&c->arena, map_address_key(&item))) = kept;
    if (c->has_marks) {
        c->afresh = true;
        note_taken(c, item);
    }
}

static void add_cut(struct cutter *c, struct span span)
{
    *ARENA_PUSH(&c->arena, c->cuts, c->cut_count) = span;
}

static size_t start_of(const struct yaml_node *item)
{
    return item->key ? item->key->start : item->start;
}

/* The item goes with the comma after it; a comma left before the bracket is valid YAML. */
static void cut_flow_item(struct cutter *c, const struct yaml_node *item)
{
    size_t end = item->end;

    while (end < c->text.len && isspace((unsigned char)c->text.ptr[end]))
        end++;
    if (!str_starts(str_from(c->text, end), STR(",")))
        end = item->end;
    else
        end += str_starts(str_from(c->text, end), STR(", ")) ? 2 : 1;
    add_cut(c, (struct span){ start_of(item), end });
}

/* The item's lines go, with the comments right above it and those indented below it. */
static void cut_block_item(struct cutter *c, const struct yaml_node *parent,
                           const struct yaml_node *item)
{
    struct str text = c->text;
    size_t start = start_of(item), end = lines_next(text, item->end);
    size_t floor = item > parent->items ? item[-1].end : parent->key ? parent->key->end : 0;

    if (parent->kind == YAML_LIST) {
        const char *dash = start > floor ? memrchr(text.ptr + floor, '-', start - floor) : NULL;

        start = dash ? (size_t)(dash - text.ptr) : start;
    }

    size_t first = lines_start(text, start), indent = start - first;
    if (str_trim(str_slice(text, first, start)).len) {
        /* It shares its line with its parent's dash, which must stay. */
        add_cut(c, (struct span){ start, lines_end(text, item->end) });
        return;
    }
    while (first > floor) {
        size_t above = lines_start(text, first - 1);

        if (above < floor || !str_starts(str_trim(str_slice(text, above, first)), STR("#")))
            break;
        first = above;
    }
    for (;;) {
        struct str below = str_slice(text, end, lines_next(text, end));

        if (!str_starts(str_trim(below), STR("#")) ||
            (size_t)(str_trim(below).ptr - below.ptr) <= indent)
            break;
        end += below.len;
    }
    add_cut(c, (struct span){ first, end });
}

void cutter_drop(struct cutter *c, const struct yaml_node *parent, const struct yaml_node *item)
{
    set_fate(c, item, DROPPED);
    if (!c->afresh && parent->flow)
        cut_flow_item(c, item);
    else if (!c->afresh)
        cut_block_item(c, parent, item);
}

void cutter_empty(struct cutter *c, const struct yaml_node *item)
{
    set_fate(c, item, EMPTIED);
    add_cut(c, (struct span){ item->start, item->end, .keeps_lines = true });
}

void cutter_drop_comment(struct cutter *c, size_t start)
{
    size_t first = lines_start(c->text, start);

    if (str_trim(str_slice(c->text, first, start)).len)
        add_cut(c, (struct span){ start, lines_end(c->text, start) });
    else
        add_cut(c, (struct span){ first, lines_next(c->text, start) });
}

static bool was_taken(const struct cutter *c, const struct yaml_node *node)
{
    return node && map_get(&c->taken, map_address_key(&node->text.ptr));
}

/* What was taken out also goes from where it was written for the sake of its anchor. */
static struct yaml_node what_is_left(struct cutter *c, const struct yaml_node *node, bool is_own)
{
    struct yaml_node left = *node;

    is_own |= yaml_get(node, "table") && yaml_get(node, "column");
    left.items = ARENA_NEW(&c->arena, struct yaml_node, node->count);
    left.count = 0;
    YAML_EACH(item, node) {
        const enum fate *fate = map_get(&c->fates, map_address_key(&item));
        bool is_own_item =
            is_own || (node == c->root && item->key && str_in_list(own_places, item->key->text));

        if (fate && *fate == EMPTIED)
            left.items[left.count++] = (struct yaml_node){ .text = STR(""), .key = item->key };
        else if (!fate && (is_own_item || !(was_taken(c, item) || was_taken(c, item->key))))
            left.items[left.count++] = what_is_left(c, item, is_own_item);
    }
    return left;
}

static int compare_starts(const void *a, const void *b)
{
    size_t left = ((const struct span *)a)->start, right = ((const struct span *)b)->start;

    return (left > right) - (left < right);
}

static void write_around_cuts(struct cutter *c, struct buf *out)
{
    size_t done = 0;

    qsort(c->cuts, c->cut_count, sizeof(*c->cuts), compare_starts);
    for (const struct span *cut = c->cuts; cut < c->cuts + c->cut_count; cut++) {
        buf_add(out, str_slice(c->text, done, cut->start));
        for (size_t at = cut->start; cut->keeps_lines && at < cut->end; at++) {
            if (c->text.ptr[at] == '\n')
                buf_putc(out, '\n');
        }
        done = max_size(done, cut->end);
    }
    buf_add(out, str_from(c->text, done));
}

/* A list or map that has lost every line reads as nothing at all. */
static bool is_same_tree(const struct yaml_node *a, const struct yaml_node *b)
{
    bool same =
        a->count == b->count && str_eq(a->text, b->text) && (!a->count || a->kind == b->kind);

    for (size_t i = 0; same && i < a->count; i++)
        same = is_same_tree(&a->items[i], &b->items[i]) &&
               (a->kind != YAML_MAP || str_eq(a->items[i].key->text, b->items[i].key->text));
    return same;
}

/* Appends nothing unless the cut text reads as this tree. */
static bool write_cut_text(struct cutter *c, const struct yaml_node *left, struct buf *out)
{
    size_t start = out->len;
    struct err unused;

    write_around_cuts(c, out);

    const struct yaml_node *read =
        yaml_parse(&c->arena, STR(""), str_from(buf_str(out), start), &unused);
    if (read && is_same_tree(read, left))
        return true;
    out->len = start;
    return false;
}

void cutter_finish(struct cutter *c, struct buf *out)
{
    if (c->afresh || c->cut_count) {
        struct yaml_node left = what_is_left(c, c->root, false);

        if (c->afresh || !write_cut_text(c, &left, out))
            yaml_write(out, &left);
    } else {
        buf_add(out, c->text);
    }
    arena_free(&c->arena);
}
