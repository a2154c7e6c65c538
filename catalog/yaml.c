#include "catalog/yaml.h"

#include <ctype.h>
#include <yaml.h>

#include "base/map.h"
#include "base/utf8.h"

/* Below this many keys, comparing each pair beats hashing. */
#define FEW_KEYS 16
#define NODE_WEIGHT 16
#define NO_BREAK_SPACE "\xC2\xA0"

struct anchor {
    struct yaml_node node;
    size_t weight;
    size_t height;
};

struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    struct arena *arena;
    struct arena scratch;
    struct str name;
    struct str text;
    struct err *err;
    struct buf pending; /* The items of every list and map that is still open. */
    struct map anchors;
    struct yaml_document *document;
    size_t node_count;
    size_t weight;  /* Of all that has been read, with aliases expanded. */
    size_t deepest; /* Within the node being read. */
    bool in_anchor;
    /* libyaml counts characters; this pair converts its positions to bytes. */
    size_t character, byte;
};

bool yaml_fail(struct err *err, struct str name, const struct yaml_node *at, const char *format,
               ...)
{
    struct buf cause = { 0 };
    va_list args;

    va_start(args, format);
    buf_vprintf(&cause, format, args);
    va_end(args);
    err_set(err, ERR_INVALID, "%.*s:%u:%u: %s", STR_ARG(name), at->line, at->column,
            buf_cstr(&cause));
    buf_free(&cause);
    return false;
}

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

static size_t byte_offset(struct reader *r, yaml_mark_t mark)
{
    for (; r->character < mark.index && r->byte < r->text.len; r->character++) {
        while (++r->byte < r->text.len && continues_character(r->text.ptr[r->byte]))
            continue;
    }
    for (; r->character > mark.index; r->character--) {
        while (continues_character(r->text.ptr[--r->byte]))
            continue;
    }
    return r->byte;
}

static struct yaml_node position_of(struct str text, size_t offset)
{
    struct yaml_node at = { .line = 1, .column = 1 };

    for (size_t i = 0; i < offset && i < text.len; i++) {
        at.line += text.ptr[i] == '\n';
        at.column = text.ptr[i] == '\n' ? 1 : at.column + !continues_character(text.ptr[i]);
    }
    return at;
}

static bool explain_syntax(struct reader *r)
{
    const yaml_parser_t *parser = &r->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";

    if (parser->error == YAML_READER_ERROR) {
        struct yaml_node at = position_of(utf8_skip_bom(r->text), parser->problem_offset);

        yaml_fail(r->err, r->name, &at, "this is not UTF-8 text (%s)", problem);
        return err_hint(r->err, "Save the file as UTF-8.");
    }

    struct yaml_node at = { .line = (unsigned)parser->problem_mark.line + 1,
                            .column = (unsigned)parser->problem_mark.column + 1 };
    if (str_starts(str_from(r->text, byte_offset(r, parser->problem_mark)), STR("\t"))) {
        yaml_fail(r->err, r->name, &at, "a tab is used for indentation");
        return err_hint(r->err, "Indent with spaces.");
    }
    if (str_starts(str_from(r->text, byte_offset(r, parser->problem_mark)), STR("```"))) {
        yaml_fail(r->err, r->name, &at, "this is a Markdown fence, not YAML");
        return err_hint(r->err, "Remove the ``` lines.");
    }
    if (parser->context)
        yaml_fail(r->err, r->name, &at, "%s %s that starts on line %zu", problem, parser->context,
                  parser->context_mark.line + 1);
    else
        yaml_fail(r->err, r->name, &at, "%s", problem);
    if (str_contains(r->text, STR(":" NO_BREAK_SPACE)) ||
        str_contains(r->text, STR("\n" NO_BREAK_SPACE)))
        return err_hint(r->err, "The file has no-break spaces, as text copied from a web page may. "
                                "Replace them with plain ones.");
    return err_hint(r->err, "Check the indentation, and quote text that holds \": \" or starts "
                            "with punctuation.");
}

static bool advance(struct reader *r)
{
    yaml_event_delete(&r->event);
    return yaml_parser_parse(&r->parser, &r->event) || explain_syntax(r);
}

static struct yaml_node node_here(struct reader *r)
{
    struct yaml_node node = { .line = (unsigned)r->event.start_mark.line + 1,
                              .column = (unsigned)r->event.start_mark.column + 1 };

    node.start = byte_offset(r, r->event.start_mark);
    node.end = byte_offset(r, r->event.end_mark);
    while (node.end > node.start && isspace((unsigned char)r->text.ptr[node.end - 1]))
        node.end--;
    return node;
}

bool yaml_spells_nothing(struct str text)
{
    return !text.len || str_is(text, "~") || str_is_nocase(text, "null");
}

static void read_scalar(struct reader *r, struct yaml_node *node)
{
    struct str text = { (const char *)r->event.data.scalar.value, r->event.data.scalar.length };
    bool nothing = r->event.data.scalar.plain_implicit && yaml_spells_nothing(text);

    node->kind = nothing ? YAML_NOTHING : YAML_SCALAR;
    node->text = arena_copy(r->arena, text);
    r->weight += text.len;
}

static bool reach_depth(struct reader *r, const struct yaml_node *node, size_t depth)
{
    r->deepest = max_size(r->deepest, depth);
    return depth <= YAML_MAX_DEPTH ||
           yaml_fail(r->err, r->name, node, "this is nested more than %d levels deep",
                     YAML_MAX_DEPTH);
}

static bool read_alias(struct reader *r, struct yaml_node *node, size_t depth)
{
    const char *name = (const char *)r->event.data.alias.anchor;
    const struct anchor *anchor = map_get(&r->anchors, str_of(name));

    if (!anchor)
        return yaml_fail(r->err, r->name, node, "*%s has no finished &%s above it", name, name);
    r->weight += anchor->weight;
    r->document->expansion += anchor->weight;
    if (r->document->expansion > YAML_MAX_EXPANSION)
        return yaml_fail(r->err, r->name, node, "aliases expand to more than the limit of %zu MiB",
                         YAML_MAX_EXPANSION / MIB);
    node->alias = true;
    node->kind = anchor->node.kind;
    node->flow = anchor->node.flow;
    node->text = anchor->node.text;
    node->items = anchor->node.items;
    node->count = anchor->node.count;
    return reach_depth(r, node, depth + anchor->height);
}

/* The list or map being read, whose items are the tail of reader.pending. */
struct open_node {
    size_t first;
    size_t count;
    struct map keys; /* Unused while there are few. */
};

static struct yaml_node *items_of(const struct reader *r, const struct open_node *open)
{
    return (struct yaml_node *)(r->pending.ptr + open->first);
}

static const struct yaml_node *find_key(struct reader *r, struct open_node *open, struct str key)
{
    const struct yaml_node *items = items_of(r, open);

    if (open->count < FEW_KEYS) {
        for (size_t i = 0; i < open->count; i++) {
            if (str_eq(items[i].key->text, key))
                return items[i].key;
        }
        return NULL;
    }
    for (size_t i = open->keys.count; i < open->count; i++)
        *map_at(&r->scratch, &open->keys, items[i].key->text) = (void *)items[i].key;
    return map_get(&open->keys, key);
}

static void add_item(struct reader *r, struct open_node *open, const struct yaml_node *item)
{
    buf_add(&r->pending, (struct str){ (const char *)item, sizeof(*item) });
    open->count++;
}

static bool merge_map(struct reader *r, struct open_node *open, const struct yaml_node *source)
{
    if (source->kind != YAML_MAP)
        return yaml_fail(r->err, r->name, source, "<< takes a map, or a list of maps");
    YAML_EACH(item, source) {
        struct yaml_node copy = *item;

        copy.merged = true;
        if (!find_key(r, open, item->key->text))
            add_item(r, open, &copy);
    }
    return true;
}

static bool merge(struct reader *r, struct open_node *open, const struct yaml_node *source)
{
    if (source->kind != YAML_LIST)
        return merge_map(r, open, source);
    YAML_EACH(item, source) {
        if (!merge_map(r, open, item))
            return false;
    }
    return true;
}

static bool read_node(struct reader *r, struct yaml_node *node, size_t depth);

/* In quotes, it is a key like any other. */
static bool is_merge_key(const struct yaml_node *key)
{
    return key && str_is(key->text, "<<") && !key->alias && key->end - key->start == key->text.len;
}

static const struct yaml_node *read_key(struct reader *r, struct open_node *open,
                                        const struct yaml_node *merge_key, size_t depth)
{
    struct yaml_node *key = ARENA_NEW(r->arena, struct yaml_node, 1);

    if (!read_node(r, key, depth))
        return NULL;
    if (key->kind == YAML_LIST || key->kind == YAML_MAP) {
        yaml_fail(r->err, r->name, key, "a key must be text, not a list or a map");
        err_hint(r->err, "Quote text that starts with a bracket.");
        return NULL;
    }
    key->kind = YAML_SCALAR;

    const struct yaml_node *earlier = is_merge_key(key) ? merge_key : find_key(r, open, key->text);
    if (earlier) {
        yaml_fail(r->err, r->name, key, "duplicate key \"%s\", first used on line %u",
                  key->text.ptr, earlier->line);
        err_hint(r->err, "Remove or rename one of them.");
        return NULL;
    }
    return advance(r) ? key : NULL;
}

static bool read_items(struct reader *r, struct yaml_node *node, size_t depth)
{
    struct open_node open = { .first = r->pending.len };
    struct yaml_node merged = { 0 };

    for (;;) {
        const struct yaml_node *key = NULL;
        struct yaml_node item;

        if (!advance(r))
            return false;
        if (r->event.type == YAML_SEQUENCE_END_EVENT || r->event.type == YAML_MAPPING_END_EVENT)
            break;
        if (node->kind == YAML_MAP && !(key = read_key(r, &open, merged.key, depth + 1)))
            return false;
        if (!read_node(r, &item, depth + 1))
            return false;
        item.key = key;
        node->end = item.end;
        if (is_merge_key(key))
            merged = item;
        else
            add_item(r, &open, &item);
    }
    if (node->flow && r->event.end_mark.index > r->event.start_mark.index)
        node->end = byte_offset(r, r->event.end_mark);
    r->document->has_marks |= merged.key != NULL;
    if (merged.key && !merge(r, &open, &merged))
        return false;
    node->count = open.count;
    node->items = ARENA_NEW(r->arena, struct yaml_node, open.count);
    memcpy(node->items, items_of(r, &open), open.count * sizeof(*node));
    r->pending.len = open.first;
    return true;
}

struct marks {
    const yaml_char_t *anchor, *tag;
};

static struct marks marks_of(const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return (struct marks){ event->data.scalar.anchor, event->data.scalar.tag };
    case YAML_SEQUENCE_START_EVENT:
        return (struct marks){ event->data.sequence_start.anchor, event->data.sequence_start.tag };
    case YAML_MAPPING_START_EVENT:
        return (struct marks){ event->data.mapping_start.anchor, event->data.mapping_start.tag };
    default:
        return (struct marks){ 0 };
    }
}

static bool read_content(struct reader *r, struct yaml_node *node, size_t depth)
{
    switch (r->event.type) {
    case YAML_ALIAS_EVENT:
        return read_alias(r, node, depth);
    case YAML_SEQUENCE_START_EVENT:
        node->kind = YAML_LIST;
        node->flow = r->event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
        return read_items(r, node, depth);
    case YAML_MAPPING_START_EVENT:
        node->kind = YAML_MAP;
        node->flow = r->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
        return read_items(r, node, depth);
    default:
        read_scalar(r, node);
        return true;
    }
}

/* Reads the node that starts at the current event, and stops at its last event. */
static bool read_node(struct reader *r, struct yaml_node *node, size_t depth)
{
    struct marks marks = marks_of(&r->event);
    struct str name = str_of((const char *)marks.anchor);
    size_t weight_before = r->weight, deepest_before = r->deepest;
    bool was_in_anchor = r->in_anchor;

    if (name.len)
        name = arena_copy(&r->scratch, name);
    *node = node_here(r);
    node->marked = marks.anchor || marks.tag;
    node->shared = r->in_anchor = was_in_anchor || marks.anchor;
    r->document->has_marks |= node->marked;
    r->weight += NODE_WEIGHT;
    r->deepest = 0;
    if (++r->node_count > YAML_MAX_NODES)
        return yaml_fail(r->err, r->name, node,
                         "the file has more than the limit of %d keys and values", YAML_MAX_NODES);
    if (!reach_depth(r, node, depth) || !read_content(r, node, depth))
        return false;
    r->in_anchor = was_in_anchor;
    if (name.len) {
        struct anchor *anchor = ARENA_NEW(&r->scratch, struct anchor, 1);

        *anchor = (struct anchor){ *node, r->weight - weight_before, r->deepest - depth };
        *map_at(&r->scratch, &r->anchors, name) = anchor;
    }
    r->deepest = max_size(r->deepest, deepest_before);
    return true;
}

/* Empty documents, as a trailing `---` makes, are passed over. */
static bool read_stream(struct reader *r, struct yaml_node *root)
{
    while (advance(r)) {
        struct yaml_node document;

        if (r->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (r->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        r->document->has_marks |= r->event.data.document_start.tag_directives.start != NULL;
        if (!advance(r) || !read_node(r, &document, 1))
            return false;
        if (document.kind == YAML_NOTHING)
            continue;
        if (root->kind != YAML_NOTHING) {
            yaml_fail(r->err, r->name, &document, "a second document starts here");
            return err_hint(r->err, "Give it a file of its own, or remove the --- above it.");
        }
        *root = document;
    }
    return false;
}

const struct yaml_node *yaml_parse(struct arena *arena, struct str name, struct str text,
                                   struct err *err)
{
    struct yaml_document *document = ARENA_NEW(arena, struct yaml_document, 1);
    struct yaml_node *root = &document->root;
    struct str body = utf8_skip_bom(text);
    struct reader r = {
        .arena = arena, .name = name, .text = text, .err = err, .document = document
    };

    r.byte = text.len - body.len;
    root->line = root->column = 1;
    if (text.len > YAML_MAX_BYTES) {
        yaml_fail(err, name, root, "the file is larger than the limit of %zu MiB",
                  YAML_MAX_BYTES / MIB);
        return NULL;
    }
    if (!body.len)
        return root;
    if (!yaml_parser_initialize(&r.parser))
        abort();
    yaml_parser_set_encoding(&r.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&r.parser, (const unsigned char *)body.ptr, body.len);
    (void)buf_reserve(&r.pending, FEW_KEYS * sizeof(*root));

    bool ok = read_stream(&r, root);
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    buf_free(&r.pending);
    arena_free(&r.scratch);
    return ok ? root : NULL;
}

const struct yaml_document *yaml_document_of(const struct yaml_node *root)
{
    return CONTAINER_OF(root, struct yaml_document, root);
}

const struct yaml_node *yaml_get(const struct yaml_node *map, const char *key)
{
    struct str wanted = str_of(key);

    YAML_EACH(item, yaml_is(map, YAML_MAP) ? map : NULL) {
        if (str_eq(item->key->text, wanted))
            return item;
    }
    return NULL;
}

struct str yaml_str(const struct yaml_node *node)
{
    return yaml_is(node, YAML_SCALAR) ? node->text : (struct str){ 0 };
}

struct str yaml_get_str(const struct yaml_node *map, const char *key)
{
    return yaml_str(yaml_get(map, key));
}

bool yaml_to_bool(const struct yaml_node *node, bool *value)
{
    static const char *const words[] = { "false", "true", "no", "yes", "off", "on", "0", "1" };

    for (size_t i = 0; i < ARRAY_LEN(words); i++) {
        if (str_is_nocase(yaml_str(node), words[i])) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}
