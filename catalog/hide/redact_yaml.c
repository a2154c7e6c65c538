#include <ctype.h>

#include "catalog/hide/redact.h"

/* Keys of the format: not names, even where a hidden column is called `name` or `notes`. */
static const char format_keys[] =
    " name schema type description notes note columns column table tables indexes unique primary"
    " primary_key nullable default foreign_key foreign_keys referenced_by relationship source"
    " relationships cardinality synonyms hidden sampled values value distinct complete min max sql"
    " question chart title x y series count measures dimensions definition constraints ";
/* Prose about a record, which stands without it. */
static const char prose_keys[] = " description notes note synonyms comment ";
/* These hold data or fixed words, which name nothing. */
static const char data_keys[] =
    " type nullable unique primary primary_key hidden inferred cardinality relationship on_delete"
    " row_count_estimate description_draft enum_values sampled values common_values chartType ";

struct span {
    size_t start, end;
};

struct cutter {
    const struct redaction *file;
    struct str text;
    const struct yaml_node *root;
    struct arena arena;
    struct span *cuts;
    size_t cut_count;
    struct buf context; /* The names in the records around the node at hand. */
};

static bool names_hidden(struct cutter *c, struct str text)
{
    return hidden_names_in(c->file->names, c->file->owner, buf_str(&c->context), text);
}

static bool has_key(const struct yaml_node *item, const char *keys)
{
    return item->key && str_in_list(keys, item->key->text);
}

static size_t start_of(const struct yaml_node *item)
{
    return item->key ? item->key->start : item->start;
}

static size_t line_start(struct str text, size_t at)
{
    while (at && text.ptr[at - 1] != '\n')
        at--;
    return at;
}

/* After the newline. */
static size_t line_end(struct str text, size_t at)
{
    while (at < text.len && text.ptr[at++] != '\n')
        continue;
    return at;
}

static void add_cut(struct cutter *c, size_t start, size_t end)
{
    *ARENA_PUSH(&c->arena, c->cuts, c->cut_count) = (struct span){ start, end };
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
    add_cut(c, start_of(item), end);
}

/* The item's lines go, with the comments right above it and those indented below it. */
static void cut_block_item(struct cutter *c, const struct yaml_node *parent,
                           const struct yaml_node *item)
{
    struct str text = c->text;
    size_t start = start_of(item), end = line_end(text, item->end);
    size_t floor = item > parent->items ? item[-1].end : parent->key ? parent->key->end : 0;

    if (parent->kind == YAML_LIST) {
        const char *dash = start > floor ? memrchr(text.ptr + floor, '-', start - floor) : NULL;

        start = dash ? (size_t)(dash - text.ptr) : start;
    }

    size_t first = line_start(text, start), indent = start - first;
    if (str_trim(str_slice(text, first, start)).len) {
        /* It shares its line with its parent's dash, which must stay. */
        add_cut(c, start, end - (text.ptr[end - 1] == '\n'));
        return;
    }
    while (first > floor) {
        size_t above = line_start(text, first - 1);

        if (above < floor || !str_starts(str_trim(str_slice(text, above, first)), STR("#")))
            break;
        first = above;
    }
    for (;;) {
        struct str below = str_slice(text, end, line_end(text, end));

        if (!str_starts(str_trim(below), STR("#")) ||
            (size_t)(str_trim(below).ptr - below.ptr) <= indent)
            break;
        end += below.len;
    }
    add_cut(c, first, end);
}

static void cut(struct cutter *c, const struct yaml_node *parent, const struct yaml_node *item)
{
    if (parent->flow)
        cut_flow_item(c, item);
    else
        cut_block_item(c, parent, item);
}

static void withhold(struct cutter *c, const struct yaml_node *parent, const struct yaml_node *item)
{
    redact_note(c->file, item->key ? item->key->line : item->line);
    cut(c, parent, item);
}

static void add_to_context(struct cutter *c, const struct yaml_node *map)
{
    YAML_EACH(field, map) {
        if (has_key(field, data_keys))
            continue;
        buf_printf(&c->context, "%.*s\n", STR_ARG(field->text));
        YAML_EACH(item, field->kind == YAML_LIST ? field : NULL)
            buf_printf(&c->context, "%.*s\n", STR_ARG(item->text));
    }
}

/* Whether the record is about something hidden: an index on it, a join to it, a query of it. */
static bool is_about_hidden(struct cutter *c, const struct yaml_node *map)
{
    YAML_EACH(field, map) {
        if (has_key(field, prose_keys) || has_key(field, data_keys))
            continue;
        if (names_hidden(c, field->text))
            return true;
        YAML_EACH(item, has_key(field, " columns from_columns to_columns local_columns tables ")
                            ? field
                            : NULL) {
            if (names_hidden(c, item->text))
                return true;
        }
    }
    return false;
}

static void visit_item(struct cutter *c, const struct yaml_node *parent,
                       const struct yaml_node *item);

/* An alias or a merged item is cut where it was written. */
static bool is_written_here(const struct yaml_node *parent, const struct yaml_node *item)
{
    return !parent->alias && !item->merged;
}

/* Listed values stay whatever they spell, since a list with a gap would mislead. */
static void visit_data(struct cutter *c, const struct yaml_node *node)
{
    YAML_EACH(item, node) {
        if (!is_written_here(node, item))
            continue;
        if (has_key(item, prose_keys))
            visit_item(c, node, item);
        else
            visit_data(c, item);
    }
}

static void visit_item(struct cutter *c, const struct yaml_node *parent,
                       const struct yaml_node *item)
{
    size_t context_len = c->context.len;

    if (!is_written_here(parent, item))
        return;
    if (has_key(item, data_keys)) {
        visit_data(c, item);
        return;
    }
    if (item->kind == YAML_MAP)
        add_to_context(c, item);

    bool key_is_hidden =
        item->key && !has_key(item, format_keys) && names_hidden(c, item->key->text);
    if (key_is_hidden || names_hidden(c, item->text) ||
        (item->kind == YAML_MAP && is_about_hidden(c, item))) {
        withhold(c, parent, item);
    } else {
        if (item->key && item->count)
            buf_printf(&c->context, "%s\n", item->key->text.ptr);
        YAML_EACH(inner, item)
            visit_item(c, item, inner);
    }
    c->context.len = context_len;
}

/* A visible table or column keeps its name, and loses only the fields that give something away. */
static void visit_fields(struct cutter *c, const struct yaml_node *map, const char *kept_keys)
{
    YAML_EACH(field, map) {
        if (!has_key(field, kept_keys))
            visit_item(c, map, field);
    }
}

static void visit_table(struct cutter *c)
{
    const struct yaml_node *list = yaml_get(c->root, "columns");

    visit_fields(c, c->root, " name schema columns ");
    if (!list || list->alias || list->merged)
        return;
    for (size_t i = 0; i < list->count; i++) {
        if (c->file->owner->columns[i].out_of_reach)
            cut(c, list, &list->items[i]);
        else
            visit_fields(c, &list->items[i], " name ");
    }
}

/* Between scalars, every # starts a comment. */
static void cut_comments_between(struct cutter *c, size_t from, size_t to)
{
    while (from < to) {
        const char *hash = memchr(c->text.ptr + from, '#', to - from);

        if (!hash)
            return;

        size_t start = (size_t)(hash - c->text.ptr);
        from = line_end(c->text, start);
        if (!names_hidden(c, str_slice(c->text, start, from)))
            continue;
        if (!str_trim(str_slice(c->text, line_start(c->text, start), start)).len)
            add_cut(c, line_start(c->text, start), from);
        else
            add_cut(c, start, from - (c->text.ptr[from - 1] == '\n'));
    }
}

/* Looks at the comments from *done up to the node's last scalar. */
static void cut_comments(struct cutter *c, const struct yaml_node *node, size_t *done)
{
    if (node->key)
        cut_comments(c, node->key, done);
    if (node->alias || node->text.ptr) {
        bool is_block = node->end > node->start && strchr("|>", c->text.ptr[node->start]);

        /* A block scalar's first line may end in a comment. */
        cut_comments_between(c, *done, is_block ? line_end(c->text, node->start) : node->start);
        *done = max_size(*done, node->end);
        return;
    }
    YAML_EACH(item, node) {
        if (!item->merged)
            cut_comments(c, item, done);
    }
}

static int compare_starts(const void *a, const void *b)
{
    size_t left = ((const struct span *)a)->start, right = ((const struct span *)b)->start;

    return (left > right) - (left < right);
}

void redact_yaml(const struct redaction *file, const struct yaml_node *root, struct buf *out)
{
    struct cutter c = { .file = file, .text = file->text, .root = root };
    size_t done = 0;

    if (file->owner)
        visit_table(&c);
    else
        visit_fields(&c, root, "");
    cut_comments(&c, root, &done);
    cut_comments_between(&c, done, c.text.len);

    if (c.cut_count)
        qsort(c.cuts, c.cut_count, sizeof(*c.cuts), compare_starts);
    done = 0;
    for (size_t i = 0; i < c.cut_count; i++) {
        buf_add(out, str_slice(c.text, done, c.cuts[i].start));
        done = max_size(done, c.cuts[i].end);
    }
    buf_add(out, str_from(c.text, done));
    buf_free(&c.context);
    arena_free(&c.arena);
}
