#include "agent/sql/rules.h"

bool rules_hide_anything(const struct catalog *catalog)
{
    size_t count;
    const struct catalog_table *tables = catalog_tables(catalog, &count);

    for (size_t i = 0; i < count; i++) {
        if (tables[i].hidden)
            return true;
        for (size_t k = 0; k < tables[i].column_count; k++)
            if (tables[i].columns[k].out_of_reach)
                return true;
    }
    return false;
}

bool rules_show_on_purpose(const struct catalog_table *table, struct str column)
{
    const struct catalog_column *entry = table ? catalog_find_column(table, column) : NULL;

    return entry && entry->hidden == CATALOG_HIDDEN_NO;
}

bool rules_allow_function(const struct sql_config *config, struct str schema, struct str name)
{
    struct str entry, first, second;

    for (struct str rest = str_of(config->allowed_functions); str_next(&rest, ',', &entry);) {
        bool is_qualified = str_cut(str_trim(entry), '.', &first, &second);

        if (str_eq_nocase(is_qualified ? second : first, name) &&
            (!is_qualified || !schema.len || str_eq_nocase(first, schema)))
            return true;
    }
    return false;
}
