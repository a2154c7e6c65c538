#include "catalog/yaml_write.h"

#include <yaml.h>

static int add_output(void *out, unsigned char *bytes, size_t len)
{
    buf_add(out, (struct str){ (const char *)bytes, len });
    return 1;
}

/* What libyaml has read, it can fail to write only for lack of memory. */
static void emit(yaml_emitter_t *emitter, yaml_event_t *event, int was_made)
{
    if (!was_made || !yaml_emitter_emit(emitter, event))
        abort();
}

static yaml_scalar_style_t style_of(const struct yaml_node *node)
{
    if (node->kind == YAML_SCALAR && (yaml_spells_nothing(node->text) || str_is(node->text, "<<")))
        return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    return str_contains(node->text, STR("\n")) ? YAML_LITERAL_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE;
}

/* All in block style, since libyaml quotes an empty value that stands in brackets. */
static void write_node(yaml_emitter_t *emitter, const struct yaml_node *node)
{
    bool is_map = node->kind == YAML_MAP;
    yaml_event_t event;

    if (!is_map && node->kind != YAML_LIST) {
        emit(emitter, &event,
             yaml_scalar_event_initialize(
                 &event, NULL, NULL, (const yaml_char_t *)(node->text.len ? node->text.ptr : ""),
                 (int)node->text.len, true, true, style_of(node)));
        return;
    }
    emit(emitter, &event,
         is_map ? yaml_mapping_start_event_initialize(&event, NULL, NULL, true,
                                                      YAML_BLOCK_MAPPING_STYLE)
                : yaml_sequence_start_event_initialize(&event, NULL, NULL, true,
                                                       YAML_BLOCK_SEQUENCE_STYLE));
    YAML_EACH(item, node) {
        if (is_map)
            write_node(emitter, item->key);
        write_node(emitter, item);
    }
    emit(emitter, &event,
         is_map ? yaml_mapping_end_event_initialize(&event)
                : yaml_sequence_end_event_initialize(&event));
}

void yaml_write(struct buf *out, const struct yaml_node *root)
{
    yaml_emitter_t emitter;
    yaml_event_t event;

    if (!yaml_emitter_initialize(&emitter))
        abort();
    yaml_emitter_set_output(&emitter, add_output, out);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    emit(&emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(&emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true));
    write_node(&emitter, root);
    emit(&emitter, &event, yaml_document_end_event_initialize(&event, true));
    emit(&emitter, &event, yaml_stream_end_event_initialize(&event));
    yaml_emitter_delete(&emitter);
}
