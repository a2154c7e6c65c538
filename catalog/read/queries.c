#include <ctype.h>

#include "base/json_write.h"
#include "catalog/read/reading.h"

static void write_chart_text(struct reading *r, struct buf *json, const struct yaml_node *chart,
                             const char *key)
{
    struct str text = field_text(r, chart, key);

    if (text.len)
        json_put_str(json, key, text);
}

static struct str read_chart(struct reading *r, const struct yaml_node *chart, struct str question)
{
    struct str type = field_required(r, chart, "chartType");
    struct str title = field_text(r, chart, "title");
    struct catalog_texts y = field_texts(r, chart, "y");
    struct buf json = { 0 };

    if (!str_in_list(" bar line area pie scatter metric ", type))
        reading_fail(r, chart, "chartType must be bar, line, area, pie, scatter or metric");
    if (!y.count)
        reading_fail(r, chart, "a chart needs \"y\": a column of the result, or a list of them");
    if (!str_is(type, "metric"))
        (void)field_required(r, chart, "x");
    buf_putc(&json, '{');
    json_put_str(&json, "chartType", type);
    json_put_str(&json, "title", title.len ? title : question);
    write_chart_text(r, &json, chart, "x");
    json_key(&json, "y");
    buf_putc(&json, '[');
    for (size_t i = 0; i < y.count; i++) {
        json_comma(&json);
        json_write_str(&json, y.items[i]);
    }
    buf_putc(&json, ']');
    write_chart_text(r, &json, chart, "series");
    if (field_flag(r, chart, "stacked", false))
        json_put_bool(&json, "stacked", true);
    buf_putc(&json, '}');

    struct str copy = arena_copy(r->arena, buf_str(&json));
    buf_free(&json);
    return copy;
}

void read_query(struct reading *r, const struct yaml_node *root)
{
    struct catalog_query query = { .path = r->path, .chart = STR("") };
    struct catalog_texts also_asked = field_texts(r, root, "also_asked");
    const struct yaml_node *chart = yaml_get(root, "chart");

    query.question = arena_copy(r->arena, str_trim(field_required(r, root, "question")));
    query.sql = arena_copy(r->arena, str_trim(field_required(r, root, "sql")));
    if (r->failed)
        return;
    query.line = yaml_get(root, "sql")->line;
    query.also_asked = also_asked.items;
    query.also_asked_count = also_asked.count;
    if (reading_expect(r, chart, YAML_MAP, "chart"))
        query.chart = read_chart(r, chart, query.question);
    *ARENA_PUSH(r->arena, r->catalog->queries, r->catalog->query_count) = query;
}

/* Measures and dimensions keep fragments under the same key. */
static bool is_statement(struct str sql)
{
    struct str line;

    while (str_next(&sql, '\n', &line)) {
        size_t len = 0;

        line = str_trim(line);
        if (!line.len || str_starts(line, STR("--")))
            continue;
        while (len < line.len && (isalnum((unsigned char)line.ptr[len]) || line.ptr[len] == '_'))
            len++;
        line.len = len;
        return str_is_nocase(line, "select") || str_is_nocase(line, "with");
    }
    return false;
}

void read_examples(struct reading *r, const struct yaml_node *node)
{
    YAML_EACH(item, node) {
        if (item->key && str_in_list(" sql sql_pattern ", item->key->text) &&
            is_statement(yaml_str(item))) {
            struct str name = yaml_get_str(node, "name");

            *ARENA_PUSH(r->arena, r->catalog->examples, r->catalog->example_count) =
                (struct catalog_example){
                    .place = reading_place(r, item),
                    .name = arena_copy(r->arena, !name.len && node->key ? node->key->text : name),
                    .sql = arena_copy(r->arena, str_trim(item->text)),
                };
        }
        read_examples(r, item);
    }
}
