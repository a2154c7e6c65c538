#include "catalog/hide/cutter.h"
#include "catalog/hide/redact.h"
#include "catalog/lines.h"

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

struct visit {
    const struct redaction *file;
    struct cutter cutter;
    size_t context; /* The names in the records around the node at hand. */
};

static bool names_hidden(struct visit *v, struct str text)
{
    return hidden_names_in(v->file->names, v->file->owner, v->context, text);
}

static bool has_key(const struct yaml_node *item, const char *keys)
{
    return item->key && str_in_list(keys, item->key->text);
}

static void withhold(struct visit *v, const struct yaml_node *parent, const struct yaml_node *item)
{
    redact_note(v->file, item->key ? item->key->line : item->line);
    cutter_drop(&v->cutter, parent, item);
}

static void add_to_context(struct visit *v, const struct yaml_node *map)
{
    struct buf texts = { 0 };

    YAML_EACH(field, map) {
        if (has_key(field, data_keys))
            continue;
        buf_printf(&texts, "%.*s\n", STR_ARG(field->text));
        YAML_EACH(item, field->kind == YAML_LIST ? field : NULL)
            buf_printf(&texts, "%.*s\n", STR_ARG(item->text));
    }
    v->context = hidden_names_extend(v->file->names, v->context, buf_str(&texts));
    buf_free(&texts);
}

/* Whether the record is about something hidden: an index on it, a join to it, a query of it. */
static bool is_about_hidden(struct visit *v, const struct yaml_node *map)
{
    YAML_EACH(field, map) {
        if (has_key(field, prose_keys) || has_key(field, data_keys))
            continue;
        if (names_hidden(v, field->text))
            return true;
        YAML_EACH(item, has_key(field, " columns from_columns to_columns local_columns tables ")
                            ? field
                            : NULL) {
            if (names_hidden(v, item->text))
                return true;
        }
    }
    return false;
}

static void visit_item(struct visit *v, const struct yaml_node *parent,
                       const struct yaml_node *item);

/* Listed values stay whatever they spell, since a list with a gap would mislead. */
static void visit_data(struct visit *v, const struct yaml_node *node)
{
    YAML_EACH(item, node) {
        if (has_key(item, prose_keys))
            visit_item(v, node, item);
        else
            visit_data(v, item);
    }
}

static void visit_item(struct visit *v, const struct yaml_node *parent,
                       const struct yaml_node *item)
{
    size_t outer = v->context;

    if (has_key(item, data_keys)) {
        visit_data(v, item);
        return;
    }
    if (item->kind == YAML_MAP)
        add_to_context(v, item);

    bool key_is_hidden =
        item->key && !has_key(item, format_keys) && names_hidden(v, item->key->text);
    if (key_is_hidden || names_hidden(v, item->text) ||
        (item->kind == YAML_MAP && is_about_hidden(v, item))) {
        withhold(v, parent, item);
    } else {
        if (item->key && item->count)
            v->context = hidden_names_extend(v->file->names, v->context, item->key->text);
        YAML_EACH(inner, item)
            visit_item(v, item, inner);
    }
    v->context = outer;
}

/* A visible table or column keeps its name, and loses only the fields that give something away. */
static void visit_fields(struct visit *v, const struct yaml_node *map, const char *kept_keys)
{
    YAML_EACH(field, map) {
        if (!has_key(field, kept_keys))
            visit_item(v, map, field);
    }
}

static void visit_table(struct visit *v, const struct yaml_node *root)
{
    const struct yaml_node *list = yaml_get(root, "columns");

    visit_fields(v, root, " name schema columns ");
    for (size_t i = 0; list && i < list->count; i++) {
        if (v->file->owner->columns[i].out_of_reach)
            cutter_drop(&v->cutter, list, &list->items[i]);
        else
            visit_fields(v, &list->items[i], " name ");
    }
}

/* Between scalars, every # starts a comment. */
static void visit_comments_between(struct visit *v, size_t from, size_t to)
{
    struct str text = v->file->text;

    for (const char *hash; from < to && (hash = memchr(text.ptr + from, '#', to - from));) {
        size_t start = (size_t)(hash - text.ptr);

        from = lines_next(text, start);
        if (names_hidden(v, str_slice(text, start, from)))
            cutter_drop_comment(&v->cutter, start);
    }
}

/* Looks at the comments from *done up to the node's last scalar. */
static void visit_comments(struct visit *v, const struct yaml_node *node, size_t *done)
{
    struct str text = v->file->text;

    if (node->key)
        visit_comments(v, node->key, done);
    if (node->text.ptr) {
        bool is_block = node->end > node->start && strchr("|>", text.ptr[node->start]);

        /* A block scalar's first line may end in a comment. */
        visit_comments_between(v, *done, is_block ? lines_end(text, node->start) : node->start);
        *done = max_size(*done, node->end);
    }
    YAML_EACH(item, node)
        visit_comments(v, item, done);
}

void redact_yaml(const struct redaction *file, const struct yaml_node *root, struct buf *out)
{
    /* A file of bare text is one piece of prose. */
    if (hidden_names_in(file->names, NULL, HIDDEN_NO_CONTEXT, root->text)) {
        redact_note(file, root->line);
        return;
    }

    struct visit v = { file, cutter_start(root, file->text) };
    size_t done = 0;
    if (file->owner)
        visit_table(&v, v.cutter.root);
    else
        visit_fields(&v, v.cutter.root, "");
    /* An anchor or a tag may spell a name too. */
    if (v.cutter.has_marks) {
        v.cutter.afresh |= names_hidden(&v, file->text);
    } else {
        visit_comments(&v, root, &done);
        visit_comments_between(&v, done, file->text.len);
    }
    cutter_finish(&v.cutter, out);
}
