#include "agent/sql/mysql/cost.h"

#define PERCENT 100

static double number(struct str text, double otherwise)
{
    return text.len ? strtod(text.ptr, NULL) : otherwise;
}

/* The steps of one SELECT are nested loops. The plan does not say which SELECT a dependent one
 * belongs to, so it is charged to the widest before it. */
double my_cost_estimate(const struct db_rows *plan)
{
    double visited = 0, loops = 1, widest = 1;

    for (size_t row = 0; row < plan->row_count; row++) {
        struct str type = db_named_cell(plan, row, "select_type");
        bool repeats = str_starts(type, STR("DEPENDENT")) || str_starts(type, STR("UNCACHEABLE"));

        if (str_starts(type, STR("RECURSIVE")) ||
            str_contains(db_named_cell(plan, row, "Extra"), STR("Recursive")))
            return -1;
        if (row == 0 || !str_eq(db_named_cell(plan, row, "id"), db_named_cell(plan, row - 1, "id")))
            loops = repeats ? widest : 1;
        loops *= number(db_named_cell(plan, row, "rows"), 1);
        visited += loops;
        loops *= number(db_named_cell(plan, row, "filtered"), PERCENT) / PERCENT;
        if (!repeats && loops > widest)
            widest = loops;
    }
    return plan->cut == DB_WHOLE ? visited : -1;
}
