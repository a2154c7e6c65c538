/* Finds constants that a column's complete list of values lacks. */
#include "agent/checks/grounding/review.h"
#include "base/nearest.h"

#define MAX_LISTED 12
#define MAX_REPORTED 8
#define STEPS_PER_LIST 8
/* The engine accepts many spellings for a value of these types. */
#define LOOSE_TYPES \
    "bool date time interval numeric decimal real double float uuid json money inet []"

static const struct catalog_column *entry_of(const struct shape_comparison *comparison)
{
    return facts_entry_of(comparison->column->source->table, comparison->column->position);
}

static const struct catalog_values *complete_list(const struct catalog_column *entry)
{
    for (size_t i = 0; entry && i < entry->list_count; i++)
        if (entry->lists[i].complete && entry->lists[i].values.count)
            return &entry->lists[i];
    return NULL;
}

bool is_listed_value(struct review *review, const struct shape_comparison *comparison)
{
    struct str text = constant_text(review, comparison->constant);
    const struct catalog_column *entry = entry_of(comparison);
    const struct facts_table *table = comparison->column->source->table;
    bool any_case = review->query->ignores_case ||
                    facts_type_has(table, comparison->column->position, "citext");

    for (size_t i = 0; entry && i < entry->list_count; i++) {
        struct catalog_texts values = entry->lists[i].values;

        if (!shape_spend(&review->shape, STEPS_PER_LIST + values.count / 8))
            return true;
        /* char(n) pads its values. */
        for (size_t k = 0; k < values.count; k++)
            if (str_eq(values.items[k], text) || str_eq(str_trim(values.items[k]), text) ||
                (any_case && str_eq_nocase(values.items[k], text)))
                return true;
    }
    return false;
}

/* Testing for an empty string is a precaution, not a claim that there is one. */
bool is_unknown_value(struct review *review, const struct shape_comparison *comparison)
{
    const struct shape_value *column = comparison->column;
    struct str text = constant_text(review, comparison->constant);

    if (!text.len || json_get(comparison->constant, "fval") ||
        !str_in_list(" = <> ", comparison->op) || !complete_list(entry_of(comparison)))
        return false;
    return !is_listed_value(review, comparison) &&
           !facts_type_has(column->source->table, column->position, LOOSE_TYPES);
}

/* A row that met `column = value` shows that the list is out of date, and the query is right. */
static bool is_borne_out(const struct review *review, const struct shape_comparison *comparison)
{
    if (review->matches != REVIEW_MATCHES_SOME || !comparison->is_alone ||
        !str_is(comparison->op, "="))
        return false;
    for (size_t i = 0; i < review->shape.filter_count; i++)
        if (review->shape.filters[i].node == comparison->node)
            return review->shape.filters[i].is_outermost;
    return false;
}

static struct nearest find_nearest(struct review *review, struct str text,
                                   struct catalog_texts values)
{
    struct nearest nearest = { .wanted = text };

    for (size_t i = 0; i < values.count && shape_spend(&review->shape, 1 + text.len / 2); i++)
        nearest_offer(&nearest, values.items[i]);
    return nearest;
}

/* Rows show only the values that have occurred so far. One that is no misspelling, and stands
 * beside others that have, completes a set such as the days of the week. */
static bool is_yet_to_occur(struct review *review, const struct shape_comparison *comparison)
{
    const struct catalog_values *list = complete_list(entry_of(comparison));
    const struct shape *shape = &review->shape;
    struct str text = constant_text(review, comparison->constant);
    bool has_company = false;

    for (size_t i = 0; list->sampled && !has_company && i < shape->comparison_count &&
                       shape_spend(&review->shape, 1);
         i++)
        has_company = shape->comparisons[i].node == comparison->node &&
                      is_listed_value(review, &shape->comparisons[i]);
    if (!has_company)
        return false;

    struct nearest nearest = find_nearest(review, text, list->values);
    return !nearest.best.len || (nearest.distance > 1 && !str_contains(nearest.best, text) &&
                                 !str_contains(text, nearest.best));
}

static void write_advice(struct review *review, struct buf *out, struct str text,
                         struct catalog_texts values)
{
    struct nearest nearest = find_nearest(review, text, values);
    if (nearest.best.len) {
        buf_printf(out, " Did you mean %s?", show_text(review, nearest.best));
        return;
    }
    for (size_t i = 0; i < min_size(values.count, MAX_LISTED); i++)
        buf_printf(out, "%s%s", i ? ", " : " They are ", show_text(review, values.items[i]));
    if (values.count > MAX_LISTED)
        buf_printf(out, " and %zu more", values.count - MAX_LISTED);
    buf_putc(out, '.');
}

static void warn(struct review *review, const struct shape_comparison *comparison)
{
    const struct catalog_values *list = complete_list(entry_of(comparison));
    struct str text = constant_text(review, comparison->constant);
    struct buf message = { 0 };

    buf_printf(&message, "%s is not among the values that the catalog lists for %s, so it %s.",
               show_text(review, text), show_column(review, comparison->column),
               str_is(comparison->op, "=") ? "is unlikely to match any row"
                                           : "is unlikely to exclude any row");

    struct str plain = arena_copy(review->arena, buf_str(&message));
    write_advice(review, &message, text, list->values);

    struct grounding_warning *warning =
        review_warn(review, "unknown_value", arena_copy(review->arena, buf_str(&message)));
    if (warning && list->sampled)
        warning->without_values = plain;
    buf_free(&message);
}

void check_values(struct review *review)
{
    size_t found = 0;

    for (size_t i = 0; i < review->shape.comparison_count; i++) {
        const struct shape_comparison *comparison = &review->shape.comparisons[i];

        if (is_unknown_value(review, comparison) && !is_borne_out(review, comparison) &&
            !is_yet_to_occur(review, comparison) && ++found <= MAX_REPORTED)
            warn(review, comparison);
    }
    if (found > MAX_REPORTED)
        review_warn(review, "unknown_value",
                    arena_printf(review->arena, "%zu more of the query's values are not listed.",
                                 found - MAX_REPORTED));
}
