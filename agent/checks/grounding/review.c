#include "agent/checks/grounding/review.h"

struct grounding_warning *review_warn(struct review *review, const char *code, struct str message)
{
    struct grounding_warnings *warnings = &review->warnings;

    if (!shape_spend(&review->shape, message.len + warnings->count))
        return NULL;
    for (size_t i = 0; i < warnings->count; i++)
        if (str_eq(warnings->items[i].message, message))
            return NULL;

    struct grounding_warning *warning = ARENA_PUSH(review->arena, warnings->items, warnings->count);
    *warning = (struct grounding_warning){ code, message };
    return warning;
}

static struct grounding_warnings not_checked(struct arena *arena, const char *why)
{
    struct grounding_warning *warning = ARENA_NEW(arena, struct grounding_warning, 1);

    warning->code = "not_checked";
    warning->message = arena_printf(
        arena, "The query's joins, values and totals were not checked, because it %s.", why);
    return (struct grounding_warnings){ warning, 1 };
}

struct grounding_warnings grounding_check(struct arena *arena, const struct grounding_query *query,
                                          const struct db_rows *rows)
{
    static void (*const checks[])(struct review *) = { check_fan_out, check_joins, check_values,
                                                       check_empty };
    struct review review = { arena, query };

    if (!query->select)
        return not_checked(arena, "uses syntax that the checks cannot read");
    shape_build(arena, query, &review.shape);
    review.matches = read_matches(&review, rows);
    for (size_t i = 0; i < ARRAY_LEN(checks) && shape_spend(&review.shape, 0); i++)
        checks[i](&review);
    return shape_spend(&review.shape, 0) ? review.warnings : not_checked(arena, "is too complex");
}
