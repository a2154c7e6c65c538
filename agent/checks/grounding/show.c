/* Writes parts of a query back as SQL, closely enough for a reader to find them. */
#include <ctype.h>

#include "agent/checks/grounding/review.h"
#include "base/utf8.h"

#define MAX_SHOWN 120
#define ELLIPSIS "…"

struct writer {
    const struct review *review;
    struct buf out;
};

static const struct {
    const char *kind, *op, *written;
} spellings[] = {
    { "AEXPR_IN", "=", "IN" },
    { "AEXPR_IN", "<>", "NOT IN" },
    { "AEXPR_LIKE", "~~", "LIKE" },
    { "AEXPR_LIKE", "!~~", "NOT LIKE" },
    { "AEXPR_ILIKE", "~~*", "ILIKE" },
    { "AEXPR_ILIKE", "!~~*", "NOT ILIKE" },
    { "AEXPR_OP_ANY", "=", "= ANY" },
    { "AEXPR_DISTINCT", "=", "IS DISTINCT FROM" },
    { "AEXPR_NOT_DISTINCT", "=", "IS NOT DISTINCT FROM" },
};

/* The tree of libpg_query 15 drops the value of an integer below 1, so it is read from the text. */
struct str constant_text(const struct review *review, const cJSON *constant)
{
    struct str text = str_from(review->query->text, (size_t)tree_location(constant));
    size_t len = 0;

    if (json_get(constant, "sval"))
        return json_get_str(json_get(constant, "sval"), "sval").ptr
                   ? json_get_str(json_get(constant, "sval"), "sval")
                   : STR("");
    if (!json_get(constant, "ival"))
        return json_get_str(json_get(constant, "fval"), "fval");
    while (len < text.len && (isdigit((unsigned char)text.ptr[len]) || (!len && *text.ptr == '-')))
        len++;
    return str_slice(text, 0, len);
}

static void write_node(struct writer *writer, const cJSON *node);

static void write_list(struct writer *writer, const char *before, const cJSON *list,
                       const char *between, const char *after)
{
    buf_puts(&writer->out, before);
    JSON_EACH(item, list) {
        write_node(writer, item);
        buf_puts(&writer->out, item->next ? between : "");
    }
    buf_puts(&writer->out, after);
}

static void write_operand(struct writer *writer, const cJSON *node)
{
    bool nested = json_get(node, "A_Expr");

    buf_puts(&writer->out, nested ? "(" : "");
    write_node(writer, node);
    buf_puts(&writer->out, nested ? ")" : "");
}

static void write_operation(struct writer *writer, const cJSON *fields)
{
    struct str kind = json_get_str(fields, "kind"), op = tree_operator(fields);
    const cJSON *left = json_get(fields, "lexpr"), *right = json_get(fields, "rexpr");

    if (str_is(kind, "AEXPR_NULLIF")) {
        buf_puts(&writer->out, "nullif(");
        write_node(writer, left);
        buf_puts(&writer->out, ", " ELLIPSIS ")");
        return;
    }
    for (size_t i = 0; i < ARRAY_LEN(spellings); i++)
        if (str_is(kind, spellings[i].kind) && str_is(op, spellings[i].op))
            op = str_of(spellings[i].written);
    write_operand(writer, left);
    buf_printf(&writer->out, left ? " %.*s " : "%.*s", STR_ARG(op));
    if (str_contains(kind, STR("BETWEEN")))
        write_list(writer, "", tree_items(right), " AND ", "");
    else
        write_operand(writer, right);
}

static void write_constant(struct writer *writer, const cJSON *fields)
{
    struct str text = constant_text(writer->review, fields);
    const cJSON *boolean = json_get(fields, "boolval");

    if (json_get(fields, "sval"))
        buf_add_quoted(&writer->out, text, '\'');
    else if (boolean)
        buf_puts(&writer->out, tree_flag(boolean, "boolval") ? "true" : "false");
    else
        buf_add(&writer->out, text.ptr ? text : STR("NULL"));
}

static void write_case(struct writer *writer, const cJSON *fields)
{
    buf_puts(&writer->out, "CASE " ELLIPSIS " THEN ");
    write_node(writer, json_get(json_get(fields, "args")->child->child, "result"));
    buf_puts(&writer->out, " " ELLIPSIS " END");
}

static void write_logic(struct writer *writer, const cJSON *fields)
{
    struct str op = json_get_str(fields, "boolop");
    const cJSON *operands = json_get(fields, "args");

    if (str_is(op, "NOT_EXPR"))
        write_list(writer, "NOT ", operands, "", "");
    else
        write_list(writer, "(", operands, str_is(op, "OR_EXPR") ? " OR " : " AND ", ")");
}

static void write_subquery(struct writer *writer, const cJSON *fields)
{
    const cJSON *tested = json_get(fields, "testexpr");
    bool exists = str_is(json_get_str(fields, "subLinkType"), "EXISTS_SUBLINK");

    write_node(writer, tested);
    buf_puts(&writer->out, exists ? "EXISTS " : "");
    if (tested)
        buf_puts(&writer->out, json_get(fields, "operName") ? " " ELLIPSIS " " : " IN ");
    buf_puts(&writer->out, "(SELECT " ELLIPSIS ")");
}

static void write_node(struct writer *writer, const cJSON *node)
{
    struct buf *out = &writer->out;
    struct str type = tree_type(node);
    const cJSON *fields = json_first(node), *arguments = json_get(fields, "args");

    if (!node || out->len > MAX_SHOWN)
        return;
    if (str_is(type, "String")) {
        struct str name = tree_string(node);

        if (strpbrk(name.ptr, " -.()/%"))
            buf_add_quoted(out, name, '"');
        else
            buf_add(out, name);
    } else if (str_is(type, "A_Star")) {
        buf_putc(out, '*');
    } else if (str_is(type, "ColumnRef")) {
        write_list(writer, "", json_get(fields, "fields"), ".", "");
    } else if (str_is(type, "A_Const")) {
        write_constant(writer, fields);
    } else if (str_is(type, "A_Expr")) {
        write_operation(writer, fields);
    } else if (str_is(type, "FuncCall") || str_is(type, "CoalesceExpr")) {
        buf_add(out, tree_column_name(node));
        write_list(writer, "(", arguments, ", ", tree_flag(fields, "agg_star") ? "*)" : ")");
        if (json_get(fields, "agg_filter"))
            buf_puts(out, " FILTER (" ELLIPSIS ")");
    } else if (str_is(type, "TypeCast")) {
        const cJSON *target = tree_from_end(json_get(json_get(fields, "typeName"), "names"), 0);

        buf_puts(out, str_is(tree_string(target), "interval") ? "INTERVAL " : "");
        write_node(writer, json_get(fields, "arg"));
    } else if (str_is(type, "List")) {
        write_list(writer, "(", tree_items(node), ", ", ")");
    } else if (str_is(type, "NullTest")) {
        write_node(writer, json_get(fields, "arg"));
        buf_puts(out, str_is(json_get_str(fields, "nulltesttype"), "IS_NULL") ? " IS NULL"
                                                                              : " IS NOT NULL");
    } else if (str_is(type, "SQLValueFunction")) {
        buf_add(out, str_from(json_get_str(fields, "op"), strlen("SVFOP_")));
    } else if (str_is(type, "BoolExpr")) {
        write_logic(writer, fields);
    } else if (str_is(type, "CaseExpr")) {
        write_case(writer, fields);
    } else if (str_is(type, "SubLink")) {
        write_subquery(writer, fields);
    } else {
        buf_puts(out, ELLIPSIS);
    }
}

static const char *keep(struct writer *writer)
{
    struct buf shown = { 0 };

    utf8_add_shortened(&shown, buf_str(&writer->out), MAX_SHOWN);

    struct str kept = arena_copy(writer->review->arena, buf_str(&shown));
    buf_free(&shown);
    buf_free(&writer->out);
    return kept.ptr;
}

const char *show_expression(const struct review *review, const cJSON *node)
{
    struct writer writer = { review };

    write_node(&writer, node);
    return keep(&writer);
}

const char *show_text(const struct review *review, struct str text)
{
    struct writer writer = { review };

    buf_add_quoted(&writer.out, text, '\'');
    return keep(&writer);
}

const char *show_column(const struct review *review, const struct shape_value *column)
{
    const struct facts_table *table = column->source->table;

    return arena_printf(review->arena, "%.*s.%.*s", STR_ARG(table->entry->name),
                        STR_ARG(table->columns[column->position]))
        .ptr;
}
