#include "sandbox/worker/tree.h"

#include <assert.h>
#include <errno.h>

#include "catalog/snapshot_format.h"

/* Where a child of this name is, or belongs. */
static size_t child_position(const struct node *folder, struct str name)
{
    size_t low = 0, high = folder->child_count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (str_cmp(folder->children[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct node *child_named(const struct node *folder, struct str name)
{
    size_t at = child_position(folder, name);

    return at < folder->child_count && str_eq(folder->children[at]->name, name)
               ? folder->children[at]
               : NULL;
}

static struct node *add_child(struct arena *arena, struct node *folder, struct str name)
{
    struct node *child = child_named(folder, name);

    if (child)
        return child;
    child = ARENA_NEW(arena, struct node, 1);
    child->name = arena_copy(arena, name);
    child->parent = folder;
    folder->is_folder = true;

    size_t at = child_position(folder, name);
    struct node **last = ARENA_PUSH(arena, folder->children, folder->child_count);
    for (; last > folder->children + at; last--)
        last[0] = last[-1];
    return *last = child;
}

void tree_build(struct tree *tree, struct str image)
{
    const struct snapshot_header *header = (const void *)image.ptr;
    const struct snapshot_entry *entries = (const void *)(header + 1);
    struct node *catalog = add_child(&tree->arena, &tree->root, STR("catalog"));

    assert(image.len >= sizeof(*header) && header->magic == SNAPSHOT_MAGIC);
    tree->texts = str_from(image, header->count ? entries[0].text_offset : image.len);
    tree->root.parent = &tree->root;
    tree->catalog = catalog;
    catalog->is_folder = true;
    for (size_t i = 0; i < header->count; i++) {
        struct str path = { image.ptr + entries[i].path_offset, entries[i].path_len }, name;
        struct node *node = catalog;

        while (str_next(&path, '/', &name))
            node = add_child(&tree->arena, node, name);
        node->text = (struct str){ image.ptr + entries[i].text_offset, entries[i].text_len };
    }
}

const struct node *tree_find(const struct node *folder, struct str path)
{
    const struct node *node = path.len ? folder : NULL;
    struct str name;

    while (node && str_starts(path, STR("/")) && node != node->parent)
        node = node->parent;
    for (bool more = true; node && more;) {
        if (!node->is_folder) {
            errno = ENOTDIR;
            return NULL;
        }
        more = str_cut(path, '/', &name, &path);
        if (str_is(name, ".."))
            node = node->parent;
        else if (name.len && !str_is(name, "."))
            node = child_named(node, name);
    }
    errno = ENOENT;
    return node;
}

void tree_add_absolute_path(struct buf *path, const struct node *node)
{
    if (node == node->parent) {
        buf_putc(path, '/');
        return;
    }
    tree_add_absolute_path(path, node->parent);
    tree_join(path, node->name);
}

void tree_join(struct buf *path, struct str name)
{
    if (path->len && path->ptr[path->len - 1] != '/')
        buf_putc(path, '/');
    buf_add(path, name);
}

/* Recurses as deep as the catalog's folders go, which the host's own paths bound. */
static bool walk(struct buf *path, const struct node *node, size_t depth, tree_visitor visit,
                 void *ctx)
{
    size_t length = path->len;
    enum tree_step step = visit(ctx, (struct entry){ { buf_cstr(path), length }, node }, depth);

    for (size_t i = 0; step == TREE_DESCEND && i < node->child_count; i++) {
        path->len = length;
        tree_join(path, node->children[i]->name);
        if (!walk(path, node->children[i], depth + 1, visit, ctx))
            return false;
    }
    return step != TREE_STOP;
}

void tree_walk(struct entry start, tree_visitor visit, void *ctx)
{
    struct buf path = { 0 };

    buf_add(&path, start.path);
    walk(&path, start.node, 0, visit, ctx);
    buf_free(&path);
}

void entries_sort(struct entry *entries, size_t count, entry_order order)
{
    size_t half = count / 2;

    if (half == 0)
        return;
    entries_sort(entries, half, order);
    entries_sort(entries + half, count - half, order);
    if (order(&entries[half - 1], &entries[half]) <= 0)
        return;

    struct entry *first = memcpy(mem_zalloc(half * sizeof(*first)), entries, half * sizeof(*first));
    for (size_t left = 0, right = half, to = 0; left < half; to++) {
        bool from_right = right < count && order(&entries[right], &first[left]) < 0;

        entries[to] = from_right ? entries[right++] : first[left++];
    }
    free(first);
}

int entries_by_path(const struct entry *a, const struct entry *b)
{
    return str_cmp(a->path, b->path);
}
