#include "agent/sql/mysql/hiding.h"

struct subject {
    const struct my_statement *statement;
    struct my_exposure *const *exposures;
    const struct my_exposure *table;
    struct err *err;
};

void my_offer_columns(const struct my_exposure *exposure, struct advice *advice)
{
    struct catalog_texts columns = exposure->live->columns;

    for (size_t i = 0; i < columns.count; i++)
        if (!exposure->hides[i] && !str_eq_nocase(columns.items[i], advice->wanted))
            advice_offer(advice, STR(""), columns.items[i]);
}

static bool blame(const struct subject *subject, size_t at)
{
    struct advice advice = { .ignore_case = true };

    my_offer_columns(subject->table, &advice);
    advice_give(&advice, "Columns", subject->err);
    return my_token_blame(&subject->statement->tokens, at, subject->err);
}

static bool may_denote(const struct subject *subject, struct str qualifier)
{
    for (size_t i = 0; i < subject->statement->table_count; i++)
        if (subject->exposures[i] == subject->table &&
            my_may_denote(qualifier, &subject->statement->tables[i]))
            return true;
    return false;
}

/* The very name of a column that is shown cannot mean another of the same table. */
static bool spells_hidden(const struct my_exposure *table, struct str name)
{
    struct catalog_texts columns = table->live->columns;
    bool found = false;

    for (size_t i = 0; i < columns.count && !found; i++)
        found = table->hides[i] && my_names_may_match(name, columns.items[i]);
    for (size_t i = 0; i < columns.count && found; i++)
        found = table->hides[i] || !str_eq(name, columns.items[i]);
    return found;
}

static bool is_table_name(const struct my_statement *statement, size_t at)
{
    for (size_t i = 0; i < statement->table_count; i++)
        if (statement->tables[i].at + (statement->tables[i].schema.len ? 2 : 0) == at)
            return true;
    return false;
}

static bool may_read_hidden(const struct subject *subject, size_t at)
{
    const struct my_tokens *tokens = &subject->statement->tokens;

    if (!spells_hidden(subject->table, tokens->items[at].text) ||
        my_token_is(tokens, at - 1, "AS") || my_token_in(tokens, at + 1, " . ( ") ||
        is_table_name(subject->statement, at))
        return false;
    /* A dot may also stand alone before a name, and so follow any keyword. */
    return !my_token_is(tokens, at - 1, ".") || my_token_at(tokens, at - 2)->kind != MY_NAME ||
           may_denote(subject, tokens->items[at - 2].text);
}

static bool check_names(const struct subject *subject)
{
    const struct my_tokens *tokens = &subject->statement->tokens;

    for (size_t at = 0; at < tokens->count; at++) {
        if (!my_token_names(tokens, at) || !may_read_hidden(subject, at))
            continue;
        refuse_column(subject->table->live->name, tokens->items[at].text, subject->err);
        if (subject->statement->table_count > 1)
            err_hint(subject->err, "If another table's column is meant, write it as alias.column.");
        return blame(subject, at);
    }
    return true;
}

bool my_check_columns(const struct my_statement *statement, struct my_exposure *const *exposures,
                      struct err *err)
{
    bool has_no_route = false;

    for (size_t i = 0; i < statement->table_count; i++) {
        struct subject subject = { statement, exposures, exposures[i], err };
        size_t first = 0, at;

        if (!exposures[i] || !exposures[i]->hides_any)
            continue;
        while (exposures[first] != exposures[i])
            first++;
        if (first == i && !check_names(&subject))
            return false;

        const char *route = has_no_route ? NULL : my_find_route(statement, &at);
        const struct my_star *star = my_find_star(statement, &statement->tables[i]);
        if (route || star) {
            refuse_route(exposures[i]->live->name, route ? route : "*", err);
            return blame(&subject, route ? at : star->at);
        }
        has_no_route = true;
    }
    return true;
}
