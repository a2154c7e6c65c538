#include "agent/curate/edit.h"

#include "agent/curate/edit_check.h"
#include "agent/curate/emit.h"
#include "base/utf8.h"
#include "catalog/lines.h"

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
    struct edit_change *changes; /* One for each splice, in the order that they were made. */
    size_t change_count;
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

struct str edit_original(const struct edit *edit)
{
    return edit->text;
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

/* Where lines can follow a node: past its last line, and past the comments and white space below
 * that are indented further, which a new block of text would take for its own. */
static size_t past_block(struct str text, const struct yaml_node *block, unsigned indent)
{
    size_t past = lines_next(text, block->end);

    for (size_t at = past; at < text.len; at = lines_next(text, at)) {
        struct str line = str_slice(text, at, lines_end(text, at)), content = str_trim(line);
        size_t spaces = content.len ? (size_t)(content.ptr - line.ptr) : line.len;

        if (content.len && (content.ptr[0] != '#' || spaces <= indent))
            break;
        if (spaces > indent)
            past = lines_next(text, at);
    }
    return past;
}

/* Whether a change inside it would show elsewhere too, or has no place to go, as in `[a: b]`. */
static bool is_closed(const struct edit *edit, const struct yaml_node *node)
{
    bool is_bare_pair =
        node->flow && node->count && node->items[0].key &&
        (edit->text.ptr[node->start] != '{' || node->items[0].key->start == node->start);

    return node->alias || node->marked || node->shared || is_bare_pair;
}

static bool holds_marks(const struct yaml_node *node)
{
    bool found = node->marked || (node->key && node->key->marked);

    YAML_EACH(item, node->alias ? NULL : node)
        found = found || (!item->merged && holds_marks(item));
    return found;
}

/* Takes the text out of the buffer. */
static enum edit_result add_splice(struct edit *edit, struct splice splice, struct buf *text,
                                   struct edit_change change)
{
    splice.text = arena_copy(edit->arena, buf_str(text));
    splice.order = edit->splice_count;
    *ARENA_PUSH(edit->arena, edit->splices, edit->splice_count) = splice;
    *ARENA_PUSH(edit->arena, edit->changes, edit->change_count) = change;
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
                                           struct piece piece, struct edit_change change)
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
                      &text, change);
}

/* Whether a blank line parts the collection's first two items. */
static bool is_spaced(const struct edit *edit, const struct yaml_node *list)
{
    if (list->count < 2)
        return false;
    for (size_t at = list->items[0].end;
         (at = lines_next(edit->text, at)) < list->items[1].start;) {
        if (lines_end(edit->text, at) == at)
            return true;
    }
    return false;
}

/* Adds an entry to a map, or an item to a list. It may override an entry that `<<` brought. */
static enum edit_result append(struct edit *edit, const struct yaml_node *parent,
                               struct piece piece, const struct yaml_node *inherited)
{
    struct edit_change change = { inherited ? inherited : parent, piece.node, !inherited };

    if (is_closed(edit, parent))
        return EDIT_REFUSED;
    if (parent->flow)
        return append_in_brackets(edit, parent, piece, change);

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
    return add_splice(edit, splice, &text, change);
}

/* Between an entry's key and the end of its value. */
static bool may_hold_comment(const struct edit *edit, const struct yaml_node *value)
{
    struct str text = str_slice(edit->text, value->key->end, value->end);
    struct str first_line = str_slice(text, 0, lines_end(text, 0));
    bool rest_is_prose = value->kind == YAML_SCALAR && value->line == value->key->line;
    bool is_block = value->end > value->start && strchr("|>", edit->text.ptr[value->start]);

    return (is_block || first_line.len < text.len) &&
           str_contains(rest_is_prose ? first_line : text, STR("#"));
}

static enum edit_result replace(struct edit *edit, const struct yaml_node *map,
                                const struct yaml_node *old, struct piece entry)
{
    unsigned indent = old->key->column - 1;
    struct str tail = str_slice(edit->text, old->end, past_block(edit->text, old, indent));
    struct str written = str_slice(entry.source, entry.node->key->end, entry.node->end);
    struct splice splice = { .start = old->key->start, .end = old->end };
    struct buf text = { 0 };

    if (is_closed(edit, map) || holds_marks(old) || may_hold_comment(edit, old))
        return EDIT_REFUSED;
    /* A block of text would take in whatever follows the old value. */
    bool on_one_line = map->flow || (has_lines(written) &&
                                     (lines_end(tail, 0) > 0 || lines_next(tail, 0) < tail.len));
    bool value_alone = old->line == old->key->line && old->end > old->start &&
                       (on_one_line || !has_lines(written));
    if (value_alone)
        splice.start = old->start;
    if (on_one_line)
        add_in_brackets(&text, entry, !value_alone);
    else if (value_alone)
        buf_add(&text, span(entry.source, entry.node));
    else
        add_block_entry(&text, entry, indent);
    return add_splice(edit, splice, &text, (struct edit_change){ old, entry.node });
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
        return append(edit, map, entry, NULL);
    bool is_empty = !old->count && !yaml_str(old).len;
    if (!keep || is_empty) {
        if (edit_same_value(old, entry.node))
            return EDIT_SAME;
        return old->merged ? append(edit, map, entry, old) : replace(edit, map, old, entry);
    }
    if (old->kind == YAML_SCALAR && entry.node->kind == YAML_SCALAR)
        return EDIT_SAME;
    if (old->kind != entry.node->kind || old->merged || is_closed(edit, map))
        return EDIT_REFUSED;
    if (old->kind == YAML_MAP)
        return change_map(edit, old, entry, keep);
    YAML_EACH(item, entry.node)
        result = worse(result, append(edit, old, (struct piece){ entry.source, item }, NULL));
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

/* Takes back the splices from this one on, if any part of the change was refused. */
static enum edit_result all_or_nothing(struct edit *edit, size_t first, enum edit_result result)
{
    if (result == EDIT_REFUSED)
        edit->splice_count = edit->change_count = first;
    return result;
}

static struct piece read_entries(struct edit *edit, struct str entries)
{
    struct err unused;

    return (struct piece){ entries, yaml_parse(edit->arena, edit->name, entries, &unused) };
}

static enum edit_result change(struct edit *edit, const struct yaml_node *map, struct str entries,
                               bool keep)
{
    struct piece parsed = read_entries(edit, entries);
    size_t first = edit->splice_count;
    bool takes_entries =
        yaml_is(map, YAML_MAP) || (map == edit->root && yaml_is(map, YAML_NOTHING));

    if (!parsed.node || !takes_entries)
        return EDIT_REFUSED;
    return all_or_nothing(edit, first, change_map(edit, map, parsed, keep));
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

static void add_to_brackets(struct buf *out, struct piece entry)
{
    buf_puts(out, str_ends(buf_str(out), STR("{")) ? "" : ", ");
    add_in_brackets(out, entry, true);
}

enum edit_result edit_set_part(struct edit *edit, const struct yaml_node *map, struct str entry,
                               bool (*is_ours)(const struct yaml_node *item))
{
    const struct yaml_node *fresh = yaml_next(read_entries(edit, entry).node, NULL);
    const struct yaml_node *old = fresh ? yaml_get(map, fresh->key->text.ptr) : NULL;
    struct buf part = { 0 }, whole = { 0 };

    if (!yaml_is(old, YAML_MAP) || !yaml_is(fresh, YAML_MAP))
        return edit_set(edit, map, entry);
    buf_putc(&part, '{');
    YAML_EACH(item, fresh) {
        const struct yaml_node *held = yaml_get(old, item->key->text.ptr);

        if (!held || is_ours(held))
            add_to_brackets(&part, (struct piece){ entry, item });
    }

    /* No item can be taken out of a map, so where one has to go, the map is written anew. */
    bool anew = old->merged || old->alias;
    emit_scalar(&whole, old->key->text);
    buf_printf(&whole, ": %s", buf_cstr(&part));
    YAML_EACH(item, old) {
        if (!is_ours(item))
            add_to_brackets(&whole, (struct piece){ edit->text, item });
        else
            anew |= !yaml_get(fresh, item->key->text.ptr);
    }
    buf_putc(anew ? &whole : &part, '}');

    enum edit_result result = edit_set(edit, anew ? map : old, buf_str(anew ? &whole : &part));
    buf_free(&part);
    buf_free(&whole);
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

/* The first line's, unless that is one that only YAML knows. */
static struct str line_break_of(struct str text)
{
    struct str first = str_slice(text, lines_end(text, 0), lines_next(text, 0));

    return str_starts(first, STR("\r")) ? first : STR("\n");
}

static void write_spliced(struct edit *edit, struct buf *out)
{
    struct str line_break = line_break_of(edit->text);
    size_t start = out->len, copied = 0;

    if (edit->splice_count)
        qsort(edit->splices, edit->splice_count, sizeof(*edit->splices), in_text_order);
    for (size_t i = 0; i < edit->splice_count; i++) {
        const struct splice *splice = &edit->splices[i];
        struct str line, rest = splice->text;

        buf_add(out, str_slice(edit->text, copied, splice->start));
        struct str so_far = utf8_skip_bom(str_from(buf_str(out), start));
        if (splice->whole_lines && lines_start(so_far, so_far.len) < so_far.len)
            buf_add(out, line_break);
        while (str_cut(rest, '\n', &line, &rest)) {
            buf_add(out, line);
            buf_add(out, line_break);
        }
        buf_add(out, line);
        copied = splice->end;
    }
    buf_add(out, str_from(edit->text, copied));
}

bool edit_write(struct edit *edit, struct buf *out, struct err *err)
{
    struct arena scratch = { 0 };
    size_t start = out->len;

    write_spliced(edit, out);

    const struct yaml_node *read =
        yaml_parse(&scratch, edit->name, str_from(buf_str(out), start), err);
    bool ok = read && edit_check(edit->root, read, edit->changes, edit->change_count);
    arena_free(&scratch);
    if (ok)
        return true;
    err_set(err, ERR_CATALOG, "%.*s cannot be changed without breaking it (%s)",
            STR_ARG(edit->name), read ? "it would say something else" : err->message);
    return err_hint(err, "Make the change by hand; `assay catalog check` lists what differs.");
}
