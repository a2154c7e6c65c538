/* Names the filter that most likely left a result empty. It runs no query, so it judges by form. */
#include <stdlib.h>

#include "agent/checks/grounding/review.h"

#define DATE_LEN (sizeof "2000-01-01" - 1)

/* From the least likely. */
enum suspicion {
    SUSPECT_NONE,
    SUSPECT_JOIN,
    SUSPECT_LISTED, /* It asks for a value that the catalog has. */
    SUSPECT_OTHER,
    SUSPECT_DATE,
    SUSPECT_TEXT,
    SUSPECT_RANGE,
    SUSPECT_UNKNOWN_VALUE,
    SUSPECT_CONTRADICTION,
    SUSPECT_NULL,
};

static const char *const reasons[] = {
    [SUSPECT_JOIN] = "Check that both sides have rows, and that they match.",
    [SUSPECT_LISTED] = "If it is what was asked, then none is the answer.",
    [SUSPECT_OTHER] = "If it is what was asked, then none is the answer.",
    [SUSPECT_DATE] = "Check which dates the data covers, and how they are written.",
    [SUSPECT_TEXT] = "Check how the value is spelt in the data, capitals included.",
    [SUSPECT_RANGE] = "It lies outside the range that the catalog gives for the column.",
    [SUSPECT_UNKNOWN_VALUE] = "The catalog does not list that value.",
    [SUSPECT_CONTRADICTION] = "Another filter needs a different value there: use IN or OR.",
    [SUSPECT_NULL] = "A comparison with NULL is never true: use IS NULL or IS NOT NULL.",
};

static bool is_zero(struct str cell)
{
    return cell.len && strspn(cell.ptr, "0.") == cell.len;
}

/* Whether the expression has an aggregate that takes every row. */
static bool sums_up_all(const cJSON *tree)
{
    if (shape_is_aggregate(tree))
        return !json_get(tree->child, "agg_filter") &&
               !json_get(json_first(json_get(tree->child, "args")), "CaseExpr");
    JSON_EACH(member, json_get(tree, "SubLink") ? NULL : tree)
        if (sums_up_all(member))
            return true;
    return false;
}

static enum review_matches read_totals(const struct review *review, const struct db_rows *rows)
{
    struct names_row outputs = review->query->names->result;
    enum review_matches matches = REVIEW_MATCHES_UNKNOWN;

    for (size_t i = 0; outputs.count == rows->column_count && i < outputs.count; i++) {
        const cJSON *expression = outputs.columns[i].expression;
        struct str cell = db_cell(rows, 0, i);
        bool bare = shape_is_aggregate(expression);

        if (!bare && !sums_up_all(expression))
            continue;
        if (cell.ptr && !is_zero(cell))
            return bare ? REVIEW_MATCHES_SOME : REVIEW_MATCHES_UNKNOWN;
        if (cell.ptr && bare && !str_in_list(" count total ", tree_function(expression->child)))
            return REVIEW_MATCHES_SOME;
        if (sums_up_all(expression) && matches != REVIEW_ONLY_NULLS)
            matches = cell.ptr ? REVIEW_ONLY_ZEROES : REVIEW_ONLY_NULLS;
    }
    return matches;
}

enum review_matches read_matches(const struct review *review, const struct db_rows *rows)
{
    const struct shape_block *block = review->shape.outermost;
    const cJSON *limit = json_get(review->query->select, "limitCount");

    /* LIMIT 0, or an OFFSET past the end, is its own explanation. */
    if (!rows || (!rows->row_count && ((json_get(limit, "A_Const") && !tree_count(limit)) ||
                                       tree_count(json_get(review->query->select, "limitOffset")))))
        return REVIEW_MATCHES_UNKNOWN;
    if (!rows->row_count)
        return REVIEW_NO_ROWS;
    if (!block || block->has_totals)
        return REVIEW_MATCHES_UNKNOWN;
    return block->aggregated && !block->groups.count ? read_totals(review, rows)
                                                     : REVIEW_MATCHES_SOME;
}

static bool is_date(struct str text)
{
    return text.len >= DATE_LEN && text.ptr[4] == '-' && text.ptr[7] == '-';
}

/* Orders two dates by their days, or two numbers. Gives 0 for anything else. */
static int compare(struct arena *arena, struct str a, struct str b)
{
    char *a_end, *b_end;

    if (is_date(a) && is_date(b))
        return str_cmp(str_slice(a, 0, DATE_LEN), str_slice(b, 0, DATE_LEN));

    double x = strtod(arena_copy(arena, a).ptr, &a_end);
    double y = strtod(arena_copy(arena, b).ptr, &b_end);
    return !a.len || !b.len || *a_end || *b_end ? 0 : (x > y) - (x < y);
}

static bool is_out_of_range(struct review *review, const struct shape_comparison *comparison,
                            const struct catalog_column *entry)
{
    struct str text = constant_text(review, comparison->constant);

    for (size_t i = 0; entry && i < entry->list_count; i++)
        if ((str_in_list(" = > >= ", comparison->op) &&
             compare(review->arena, text, entry->lists[i].max) > 0) ||
            (str_in_list(" = < <= ", comparison->op) &&
             compare(review->arena, text, entry->lists[i].min) < 0))
            return true;
    return false;
}

static bool is_filter(struct review *review, const cJSON *node)
{
    for (size_t i = 0; i < review->shape.filter_count; i++)
        if (review->shape.filters[i].node == node)
            return true;
    return false;
}

static bool is_contradicted(struct review *review, const struct shape_comparison *comparison)
{
    for (const struct shape_comparison *other = review->shape.comparisons;
         other < comparison && shape_spend(&review->shape, 2); other++)
        if (other->column == comparison->column && other->is_alone && str_is(other->op, "=") &&
            !str_eq(constant_text(review, other->constant),
                    constant_text(review, comparison->constant)) &&
            is_filter(review, other->node))
            return true;
    return false;
}

static enum suspicion suspect_comparison(struct review *review,
                                         const struct shape_comparison *comparison)
{
    const struct shape_value *column = comparison->column;
    const struct catalog_column *entry = facts_entry_of(column->source->table, column->position);
    bool equals = str_is(comparison->op, "=");

    if (tree_flag(comparison->constant, "isnull") && (comparison->is_alone || !equals))
        return SUSPECT_NULL;
    if (equals && comparison->is_alone && is_contradicted(review, comparison))
        return SUSPECT_CONTRADICTION;
    if (equals && is_unknown_value(review, comparison))
        return SUSPECT_UNKNOWN_VALUE;
    if (comparison->is_alone && is_out_of_range(review, comparison, entry))
        return SUSPECT_RANGE;
    return equals && is_listed_value(review, comparison) ? SUSPECT_LISTED : SUSPECT_NONE;
}

static bool involves_date(const struct shape_value *value, bool look_inside)
{
    for (size_t i = 0; look_inside && i < value->inputs.count; i++)
        if (involves_date(value->inputs.items[i], false))
            return true;
    return value->is_column && facts_type_has(value->source->table, value->position, "date time");
}

/* Whether it looks for given text, by =, IN or a pattern. */
static bool seeks_text(const cJSON *node)
{
    const cJSON *fields = json_get(node, "A_Expr"), *right = json_get(fields, "rexpr");

    if (str_is(json_get_str(json_get(node, "BoolExpr"), "boolop"), "OR_EXPR"))
        return seeks_text(json_first(json_get(node->child, "args")));
    if (tree_items(right))
        right = tree_items(right)->child;
    if (json_get(right, "FuncCall"))
        right = json_first(json_get(right->child, "args"));
    return str_in_list(" = == ~~ ~~* ~ ~* ", tree_operator(fields)) &&
           json_get(json_get(right, "A_Const"), "sval");
}

static enum suspicion suspect(struct review *review, const struct shape_filter *filter)
{
    enum suspicion most = SUSPECT_NONE;

    if (filter->is_join)
        return SUSPECT_JOIN;
    for (size_t i = 0; i < review->shape.comparison_count; i++) {
        const struct shape_comparison *comparison = &review->shape.comparisons[i];
        enum suspicion each = comparison->node == filter->node
                                  ? suspect_comparison(review, comparison)
                                  : SUSPECT_NONE;

        most = each > most ? each : most;
    }
    if (most != SUSPECT_NONE)
        return most;
    for (size_t i = 0; i < filter->values.count && !json_get(filter->node, "NullTest"); i++)
        if (involves_date(filter->values.items[i], true))
            return SUSPECT_DATE;
    return seeks_text(filter->node) ? SUSPECT_TEXT : SUSPECT_OTHER;
}

void check_empty(struct review *review)
{
    struct shape *shape = &review->shape;
    const struct shape_filter *likeliest = NULL;
    enum suspicion most = SUSPECT_NONE;

    if (review->matches < REVIEW_NO_ROWS)
        return;
    for (size_t i = 0; i < shape->filter_count; i++) {
        if (!shape_spend(shape, shape->comparison_count / 8))
            return;

        enum suspicion each = suspect(review, &shape->filters[i]);
        if (each > most) {
            most = each;
            likeliest = &shape->filters[i];
        }
    }
    /* A count of 0 is an answer like any other, unless something casts doubt on it. */
    if (!likeliest || (review->matches == REVIEW_ONLY_ZEROES && most < SUSPECT_DATE))
        return;
    review_warn(review, "empty_result",
                arena_printf(review->arena, "%s The likeliest cause is the %s %s. %s",
                             review->matches == REVIEW_NO_ROWS
                                 ? "No rows matched."
                                 : "The aggregate found nothing to work on.",
                             likeliest->is_join ? "join on" : "filter",
                             show_expression(review, likeliest->node), reasons[most]));
}
