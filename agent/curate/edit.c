#include "agent/curate/edit.h"

#include "agent/curate/emit.h"
#include "base/utf8.h"

struct splice {
    size_t start, end;
    struct str text;  /* With plain line feeds. */
    bool whole_lines; /* It must start a line. */
    unsigned indent;  /* At one place, what belongs to the inner collection goes first. */
    size_t order;
};

struct edit {
    struct arena *arena;
    struct str name;
    struct str text;
    const struct yaml_node *root;
    struct splice *splices;
    size_t splice_count;
    const struct yaml_node *after; /* During edit_set_after. */
};

/* Some of the YAML that describes a change. */
struct piece {
    struct str source;
    const struct yaml_node *node;
};

struct edit *edit_open(struct arena *arena, struct str name, struct str text, struct err *err)
{
    struct edit *edit = ARENA_NEW(arena, struct edit, 1);

    *edit = (struct edit){ arena, name, text, yaml_parse(arena, name, text, err) };
    return edit->root ? edit : NULL;
}

const struct yaml_node *edit_root(const struct edit *edit)
{
    return edit->root;
}

bool edit_has_changes(const struct edit *edit)
{
    return edit->splice_count > 0;
}

static struct str span(struct str text, const struct yaml_node *node)
{
    return str_slice(text, node->start, node->end);
}

static bool has_lines(struct str text)
{
    return str_contains(text, STR("\n"));
}

static size_t next_line(struct str text, size_t at)
{
    while (at < text.len && text.ptr[at++] != '\n')
        continue;
    return at;
}

/* Where lines can follow a block collection: past its last line and the comments indented below. */
static size_t past_block(struct str text, const struct yaml_node *block, unsigned indent)
{
    size_t at = next_line(text, block->end);

    for (size_t spaces = 0; at + spaces < text.len;) {
        if (text.ptr[at + spaces] == ' ') {
            spaces++;
        } else if (text.ptr[at + spaces] == '#' && spaces > indent) {
            at = next_line(text, at);
            spaces = 0;
        } else {
            break;
        }
    }
    return at;
}

/* Also true of what has a tag. */
static bool has_anchor(const struct edit *edit, const struct yaml_node *node)
{
    bool is_its_first_keys = node->count && node->items[0].key && !node->flow &&
                             node->items[0].key->start == node->start;

    return node->end > node->start && strchr("&!", edit->text.ptr[node->start]) &&
           !is_its_first_keys;
}

static bool same_value(const struct yaml_node *a, const struct yaml_node *b)
{
    bool same = a->kind == b->kind && a->count == b->count && str_eq(a->text, b->text);

    for (size_t i = 0; same && i < a->count; i++) {
        const struct yaml_node *other =
            a->kind == YAML_MAP ? yaml_get(b, a->items[i].key->text.ptr) : &b->items[i];

        same = other && same_value(&a->items[i], other);
    }
    return same;
}

/* Takes the text out of the buffer. */
static enum edit_result add_splice(struct edit *edit, struct splice splice, struct buf *text)
{
    splice.text = arena_copy(edit->arena, buf_str(text));
    splice.order = edit->splice_count;
    *ARENA_PUSH(edit->arena, edit->splices, edit->splice_count) = splice;
    buf_free(text);
    return EDIT_DONE;
}

/* Appends text that stood at one indentation, to stand at another. Its first line has none. */
static void add_moved(struct buf *out, struct str text, unsigned from, unsigned to)
{
    struct str line;

    str_cut(text, '\n', &line, &text);
    buf_add(out, line);
    while (str_next(&text, '\n', &line)) {
        line = str_from(line, from);
        buf_printf(out, "\n%*s%.*s", line.len ? (int)to : 0, "", STR_ARG(line));
    }
}

static void add_block_entry(struct buf *out, struct piece entry, unsigned indent)
{
    const struct yaml_node *key = entry.node->key;

    add_moved(out, str_slice(entry.source, key->start, entry.node->end), key->column - 1, indent);
}

static void add_in_brackets(struct buf *out, struct piece piece, bool with_key)
{
    const struct yaml_node *node = piece.node;
    struct str written = span(piece.source, node);

    if (with_key && node->key) {
        emit_flow_scalar(out, node->key->text);
        buf_puts(out, ": ");
    }
    if (node->kind == YAML_LIST || node->kind == YAML_MAP) {
        buf_putc(out, node->kind == YAML_LIST ? '[' : '{');
        for (size_t i = 0; i < node->count; i++) {
            buf_puts(out, i ? ", " : "");
            add_in_brackets(out, (struct piece){ piece.source, &node->items[i] }, true);
        }
        buf_putc(out, node->kind == YAML_LIST ? ']' : '}');
    } else if (str_eq(written, node->text) && !strpbrk(node->text.ptr, ",[]{}:?")) {
        /* A number or a boolean stays one. */
        buf_add(out, written);
    } else {
        emit_flow_scalar(out, node->text);
    }
}

static bool has_addition_at(const struct edit *edit, size_t at)
{
    for (size_t i = edit->splice_count; i-- > 0;) {
        if (edit->splices[i].start == at && edit->splices[i].end == at)
            return true;
    }
    return false;
}

static enum edit_result append_in_brackets(struct edit *edit, const struct yaml_node *parent,
                                           struct piece piece)
{
    const struct yaml_node *last = NULL;
    struct buf text = { 0 };

    YAML_EACH(item, parent)
        last = item->merged ? last : item;
    /* With only merged items, the place before the bracket follows a `<<` entry. */
    size_t at = last ? last->end : parent->end - 1;
    buf_puts(&text, parent->count || has_addition_at(edit, at) ? ", " : "");
    add_in_brackets(&text, piece, true);
    return add_splice(edit, (struct splice){ .start = at, .end = at, .indent = parent->column },
                      &text);
}

/* Whether a blank line parts the collection's first two items. */
static bool is_spaced(const struct edit *edit, const struct yaml_node *list)
{
    if (list->count < 2)
        return false;
    struct str gap = str_slice(edit->text, list->items[0].end, list->items[1].start);
    return str_contains(gap, STR("\n\n")) || str_contains(gap, STR("\n\r\n"));
}

/* Adds an entry to a map, or an item to a list. */
static enum edit_result append(struct edit *edit, const struct yaml_node *parent,
                               struct piece piece)
{
    if (parent->alias || has_anchor(edit, parent))
        return EDIT_REFUSED;
    if (parent->flow)
        return append_in_brackets(edit, parent, piece);

    unsigned indent = parent->column - 1;
    struct buf text = { 0 };
    if (parent->kind == YAML_LIST) {
        buf_printf(&text, "%s%*s- ", is_spaced(edit, parent) ? "\n" : "", (int)indent, "");
        add_moved(&text, span(piece.source, piece.node), piece.node->column - 1, indent + 2);
    } else {
        buf_printf(&text, "%*s", (int)indent, "");
        add_block_entry(&text, piece, indent);
    }
    buf_putc(&text, '\n');

    size_t at = parent->kind == YAML_NOTHING
                    ? edit->text.len
                    : past_block(edit->text, edit->after ? edit->after : parent, indent);
    /* A list may stand at the indentation of the map that holds it. */
    struct splice splice = {
        .start = at, .end = at, .whole_lines = true, .indent = indent + (parent->kind == YAML_LIST)
    };
    return add_splice(edit, splice, &text);
}

/* Between an entry's key and the end of its value. */
static bool may_hold_comment(const struct edit *edit, const struct yaml_node *value)
{
    struct str text = str_slice(edit->text, value->key->end, value->end), first_line, rest;

    if (!str_cut(text, '\n', &first_line, &rest))
        return false;
    bool rest_is_prose = value->kind == YAML_SCALAR && value->line == value->key->line;
    return str_contains(rest_is_prose ? first_line : text, STR("#"));
}

static enum edit_result replace(struct edit *edit, const struct yaml_node *map,
                                const struct yaml_node *old, struct piece entry)
{

    struct str rest_of_line = str_slice(edit->text, old->end, next_line(edit->text, old->end));
    struct str written = str_slice(entry.source, entry.node->key->end, entry.node->end);

    struct splice splice = { .start = old->key->start, .end = old->end };
    struct buf text = { 0 };

    if (map->alias || has_anchor(edit, map) || has_anchor(edit, old) || may_hold_comment(edit, old))
        return EDIT_REFUSED;
    bool on_one_line = map->flow || (has_lines(written) && str_trim(rest_of_line).len);
    bool value_alone = old->line == old->key->line && old->end > old->start &&
                       (on_one_line || !has_lines(written));
    if (value_alone)
        splice.start = old->start;
    if (on_one_line)
        add_in_brackets(&text, entry, !value_alone);
    else if (value_alone)
        buf_add(&text, span(entry.source, entry.node));
    else
        add_block_entry(&text, entry, old->key->column - 1);
    return add_splice(edit, splice, &text);
}

static enum edit_result worse(enum edit_result a, enum edit_result b)
{
    return a > b ? a : b;
}

static enum edit_result change_map(struct edit *edit, const struct yaml_node *map,
                                   struct piece entries, bool keep);

static enum edit_result change_entry(struct edit *edit, const struct yaml_node *map,
                                     struct piece entry, bool keep)
{
    const struct yaml_node *old = yaml_get(map, entry.node->key->text.ptr);
    enum edit_result result = EDIT_SAME;

    if (!old)
        return append(edit, map, entry);
    bool is_empty = !old->count && !yaml_str(old).len;
    if (!keep || is_empty) {
        if (same_value(old, entry.node))
            return EDIT_SAME;
        return old->merged ? append(edit, map, entry) : replace(edit, map, old, entry);
    }
    if (old->kind == YAML_SCALAR && entry.node->kind == YAML_SCALAR)
        return EDIT_SAME;
    if (old->kind != entry.node->kind || old->merged || map->alias || has_anchor(edit, map))
        return EDIT_REFUSED;
    if (old->kind == YAML_MAP)
        return change_map(edit, old, entry, keep);
    YAML_EACH(item, entry.node)
        result = worse(result, append(edit, old, (struct piece){ entry.source, item }));
    return result;
}

static enum edit_result change_map(struct edit *edit, const struct yaml_node *map,
                                   struct piece entries, bool keep)
{
    enum edit_result result = EDIT_SAME;

    YAML_EACH(entry, entries.node)
        result =
            worse(result, change_entry(edit, map, (struct piece){ entries.source, entry }, keep));
    return result;
}

static enum edit_result change(struct edit *edit, const struct yaml_node *map, struct str entries,
                               bool keep)
{
    struct arena scratch = { 0 };
    struct err err;
    const struct yaml_node *parsed = yaml_parse(&scratch, edit->name, entries, &err);
    bool takes_entries =
        yaml_is(map, YAML_MAP) || (map == edit->root && yaml_is(map, YAML_NOTHING));
    enum edit_result result = EDIT_REFUSED;

    if (parsed && takes_entries)
        result = change_map(edit, map, (struct piece){ entries, parsed }, keep);
    arena_free(&scratch);
    return result;
}

enum edit_result edit_set(struct edit *edit, const struct yaml_node *map, struct str entries)
{
    return change(edit, map, entries, false);
}

enum edit_result edit_set_after(struct edit *edit, const struct yaml_node *map,
                                const struct yaml_node *after, struct str entries)
{
    edit->after = after && !after->merged ? after : NULL;
    enum edit_result result = edit_set(edit, map, entries);
    edit->after = NULL;
    return result;
}

enum edit_result edit_add(struct edit *edit, const struct yaml_node *map, struct str entries)
{
    return change(edit, map, entries, true);
}

static int in_text_order(const void *left, const void *right)
{
    const struct splice *a = left, *b = right;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->whole_lines != b->whole_lines)
        return a->whole_lines ? 1 : -1;
    if (a->indent != b->indent)
        return a->indent > b->indent ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

bool edit_write(struct edit *edit, struct buf *out, struct err *err)
{
    bool crlf = str_ends(str_slice(edit->text, 0, next_line(edit->text, 0)), STR("\r\n"));
    const char *line_end = crlf ? "\r\n" : "\n";
    size_t start = out->len, copied = 0;

    if (edit->splice_count)
        qsort(edit->splices, edit->splice_count, sizeof(*edit->splices), in_text_order);
    for (size_t i = 0; i < edit->splice_count; i++) {
        const struct splice *splice = &edit->splices[i];
        struct str line, rest = splice->text;

        buf_add(out, str_slice(edit->text, copied, splice->start));
        struct str so_far = utf8_skip_bom(str_from(buf_str(out), start));
        if (splice->whole_lines && so_far.len && !str_ends(so_far, STR("\n")))
            buf_puts(out, line_end);
        while (str_cut(rest, '\n', &line, &rest))
            buf_printf(out, "%.*s%s", STR_ARG(line), line_end);
        buf_add(out, line);
        copied = splice->end;
    }
    buf_add(out, str_from(edit->text, copied));

    struct arena scratch = { 0 };
    bool parses = yaml_parse(&scratch, edit->name, str_from(buf_str(out), start), err) != NULL;
    arena_free(&scratch);
    if (parses)
        return true;
    err_set(err, ERR_CATALOG, "%.*s cannot be changed without breaking it (%s)",
            STR_ARG(edit->name), err->message);
    return err_hint(err, "Make the change by hand; `assay catalog check` lists what differs.");
}
