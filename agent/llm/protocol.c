#include "agent/llm/protocol.h"

void protocol_open(struct buf *out, const char *key, const char *value)
{
    json_comma(out);
    buf_putc(out, '{');
    json_put_text(out, key, value);
}

void protocol_add_message(struct buf *out, const char *role, struct str text)
{
    protocol_open(out, "role", role);
    json_put_str(out, "content", text);
    buf_putc(out, '}');
}

void protocol_put_tool(struct buf *out, const struct llm_tool *tool, const char *schema_key)
{
    json_put_text(out, "name", tool->name);
    json_put_text(out, "description", tool->description);
    json_put_raw(out, schema_key, str_of(tool->schema));
}

struct str protocol_not_blank(struct str text)
{
    return str_trim(text).len ? text : STR("(empty)");
}
