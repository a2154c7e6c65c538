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

/* In any of the statement's scopes. */
static bool may_denote(const struct subject *subject, struct str qualifier)
{
    for (size_t i = 0; i < subject->statement->table_count; i++) {
        const struct my_mention *mention = &subject->statement->tables[i];

        if (subject->exposures[i] == subject->table &&
            (mention->alias_unknown || my_names_may_match(qualifier, mention->name) ||
             my_names_may_match(qualifier, mention->alias)))
            return true;
    }
    return false;
}

static bool takes_table(const struct subject *subject, const struct my_star *star)
{
    if (star->qualifier.len)
        return may_denote(subject, star->qualifier);
    for (size_t i = 0; i < subject->statement->table_count; i++)
        if (subject->exposures[i] == subject->table &&
            subject->statement->tables[i].block == star->block)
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

/* A way to a column, or to its order, that does not name it; or NULL. */
static const char *find_route(const struct my_tokens *tokens, size_t at)
{
    if (my_token_is(tokens, at, "NATURAL"))
        return "a NATURAL join";
    if (my_token_in(tokens, at, " use force ignore ") && my_token_in(tokens, at + 1, " index key "))
        return "an index hint";
    return my_names_may_match(tokens->items[at].text, STR("_rowid")) ? "_rowid" : NULL;
}

static bool check_table(const struct subject *subject)
{
    const struct my_statement *statement = subject->statement;
    const struct my_tokens *tokens = &statement->tokens;
    struct str table = subject->table->live->name;

    for (size_t at = 0; at < tokens->count; at++) {
        if (!my_token_names(tokens, at))
            continue;
        if (find_route(tokens, at)) {
            refuse_route(table, find_route(tokens, at), subject->err);
            return blame(subject, at);
        }
        if (may_read_hidden(subject, at)) {
            refuse_column(table, tokens->items[at].text, subject->err);
            if (statement->table_count > 1)
                err_hint(subject->err,
                         "If another table's column is meant, write it as alias.column.");
            return blame(subject, at);
        }
    }
    for (const struct my_star *star = statement->stars;
         star < statement->stars + statement->star_count; star++) {
        if (takes_table(subject, star)) {
            refuse_route(table, "*", subject->err);
            return blame(subject, star->at);
        }
    }
    return true;
}

bool my_check_columns(const struct my_statement *statement, struct my_exposure *const *exposures,
                      struct err *err)
{
    for (size_t i = 0; i < statement->table_count; i++) {
        size_t first = 0;

        if (!exposures[i] || !exposures[i]->hides_any)
            continue;
        while (exposures[first] != exposures[i])
            first++;
        if (first == i &&
            !check_table(&(struct subject){ statement, exposures, exposures[i], err }))
            return false;
    }
    return true;
}
