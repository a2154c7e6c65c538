#include "agent/sql/mysql/cost.h"

#define PERCENT 100

/* Empty where the server has no such column. */
static struct str cell(const struct db_rows *plan, size_t row, const char *column)
{
    for (size_t i = 0; i < plan->column_count; i++)
        if (str_is(plan->columns[i].name, column))
            return db_cell(plan, row, i);
    return STR("");
}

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
        struct str type = cell(plan, row, "select_type");
        bool repeats = str_starts(type, STR("DEPENDENT")) || str_starts(type, STR("UNCACHEABLE"));

        if (str_starts(type, STR("RECURSIVE")) ||
            str_contains(cell(plan, row, "Extra"), STR("Recursive")))
            return -1;
        if (row == 0 || !str_eq(cell(plan, row, "id"), cell(plan, row - 1, "id")))
            loops = repeats ? widest : 1;
        loops *= number(cell(plan, row, "rows"), 1);
        visited += loops;
        loops *= number(cell(plan, row, "filtered"), PERCENT) / PERCENT;
        if (!repeats && loops > widest)
            widest = loops;
    }
    return plan->cut == DB_WHOLE ? visited : -1;
}
