#include "agent/sql/mysql/statement.h"

#include "agent/db/sqlite_tokens.h"
#include "agent/sql/mysql/functions.h"
#include "base/map.h"

#define NO_STAR SIZE_MAX
/* Names match loosely, so the guard holds each qualifier against each table in turn. */
#define MAX_TABLES 500

/* The text inside one pair of parentheses. */
struct level {
    size_t block; /* 0 within a function's arguments, where FROM leads to no table. */
    bool in_from;
    bool awaits_table;
    size_t idle_star; /* That of an EXISTS (SELECT * …), while nothing compares its columns. */
    size_t opened_at;
};

struct walk {
    struct arena *arena;
    struct my_statement *statement;
    const struct my_tokens *tokens;
    struct level *levels;
    size_t depth;
    size_t *closers; /* For each opening parenthesis. */
    struct map ctes;
    struct err *err;
};

static const struct {
    const char *words, *next; /* Next is NULL if anything may follow. */
    const char *fault, *remedy;
} refusals[] = {
    { " ; ", NULL, "only one statement can be run at a time", "Send each SELECT by itself." },
    { " into ", NULL, "INTO would write a file or set a variable",
      "Remove the INTO clause. To name a step of a query, use WITH." },
    { " for ", " update share ", "FOR UPDATE and FOR SHARE would lock rows",
      "Remove the locking clause." },
    { " lock ", NULL, "LOCK IN SHARE MODE would lock rows", "Remove the locking clause." },
    { " update delete ", NULL,
      "only a query that reads can be run, and this statement would change data",
      "Send one SELECT. It may start with WITH, if every part is a SELECT." },
    { " @ ", NULL, "variables cannot be read or set",
      "Use WITH to name a value, and a window function for a running total or a rank." },
    { " ? : ", NULL, "the statement has a parameter, and nothing supplies its value",
      "Write the value into the statement. To convert a type, use CAST(x AS type)." },
    { " next previous ", " value ", "sequences cannot be used",
      "Read the table's column instead." },
    { " procedure ", NULL, "a PROCEDURE clause cannot be run", "Remove it." },
};

static bool admit(struct walk *walk, size_t at)
{
    for (size_t i = 0; i < ARRAY_LEN(refusals); i++) {
        if (my_token_in(walk->tokens, at, refusals[i].words) &&
            (!refusals[i].next || my_token_in(walk->tokens, at + 1, refusals[i].next))) {
            err_set(walk->err, ERR_REFUSED, "%s", refusals[i].fault);
            err_hint(walk->err, "%s", refusals[i].remedy);
            return my_token_blame(walk->tokens, at, walk->err);
        }
    }
    return true;
}

static bool check_start(const struct my_tokens *tokens, struct err *err)
{
    size_t at = 0;

    while (my_token_is(tokens, at, "("))
        at++;
    if (my_token_in(tokens, at, " select with values table "))
        return true;
    if (!tokens->count)
        err_set(err, ERR_REFUSED, "there is no statement to run");
    else
        err_set(err, ERR_REFUSED, "only a query that reads can be run, and %s",
                my_token_in(tokens, at, " insert update delete replace truncate ")
                    ? "this statement would change data"
                    : "this is another kind of statement");
    return err_hint(err, "Send one SELECT. For structure, read the catalog or information_schema.");
}

static bool pair_parentheses(struct walk *walk)
{
    const struct my_tokens *tokens = walk->tokens;
    size_t at = 0, depth = 0;

    for (; at < tokens->count && (depth || !my_token_is(tokens, at, ")")); at++) {
        if (my_token_is(tokens, at, "("))
            walk->levels[++depth].opened_at = at;
        else if (my_token_is(tokens, at, ")"))
            walk->closers[walk->levels[depth--].opened_at] = at;
    }
    if (at == tokens->count && !depth)
        return true;
    err_set(walk->err, ERR_SQL, "syntax error: this parenthesis has no partner");
    return my_token_blame(tokens, depth ? walk->levels[depth].opened_at : at, walk->err);
}

/* "name AS (" or "name (columns) AS (", after WITH or a comma. */
static bool defines_cte(const struct walk *walk, size_t at)
{
    const struct my_tokens *tokens = walk->tokens;
    size_t as = my_token_is(tokens, at + 1, "(") ? walk->closers[at + 1] + 1 : at + 1;

    return my_token_is(tokens, as, "AS") && my_token_is(tokens, as + 1, "(") &&
           my_token_in(tokens, at - 1, " with recursive , ");
}

static void add_call(struct walk *walk, size_t at)
{
    const struct my_tokens *tokens = walk->tokens;
    struct my_statement *statement = walk->statement;
    struct my_mention call = { .name = tokens->items[at].text, .at = at };

    if (my_token_is(tokens, at - 1, ".")) {
        call.at = at - 2;
        call.schema = my_token_names(tokens, at - 2) ? tokens->items[at - 2].text : STR(".");
    } else if (my_token_in(tokens, at - 1, " as ) ") || my_token_in(tokens, at, my_syntax_words)) {
        /* A type, an alias with its columns, or a keyword: no expression starts after those two. */
        return;
    }
    *ARENA_PUSH(walk->arena, statement->calls, statement->call_count) = call;
}

static void add_star(struct walk *walk, struct str qualifier, size_t block, size_t at)
{
    struct my_statement *statement = walk->statement;

    *ARENA_PUSH(walk->arena, statement->stars, statement->star_count) =
        (struct my_star){ qualifier, block, at };
}

/* A product is followed by neither a comma nor FROM. */
static void read_star(struct walk *walk, struct level *level, size_t at)
{
    const struct my_tokens *tokens = walk->tokens;

    if (my_token_is(tokens, at - 1, "."))
        add_star(walk, my_token_at(tokens, at - 2)->text, level->block, at);
    else if (my_token_is(tokens, at + 1, "FROM") && my_token_is(tokens, at - 1, "SELECT") &&
             level->opened_at == at - 2 && my_token_is(tokens, at - 3, "EXISTS"))
        level->idle_star = at;
    else if (my_token_in(tokens, at + 1, " from , "))
        add_star(walk, STR(""), level->block, at);
}

static bool add_table(struct walk *walk, const struct level *level, size_t at)
{
    const struct my_tokens *tokens = walk->tokens;
    struct my_statement *statement = walk->statement;
    struct my_mention table = { .at = at, .block = level->block };

    if (my_token_is(tokens, at + 1, ".")) {
        table.schema = tokens->items[at].text;
        at += 2;
    }
    if (!my_token_names(tokens, table.at) || !my_token_names(tokens, at)) {
        err_set(walk->err, ERR_SQL, "syntax error: a table's name should stand here");
        return my_token_blame(tokens, at, walk->err);
    }
    table.name = tokens->items[at].text;
    table.alias = my_token_at(tokens, at + (my_token_in(tokens, at + 1, " as = ") ? 2 : 1))->text;
    table.alias_unknown =
        my_token_in(tokens, at + 1, " partition for ") ||
        (my_token_is(tokens, table.at - 1, "(") && my_token_is(tokens, at + 1, ")"));
    *ARENA_PUSH(walk->arena, statement->tables, statement->table_count) = table;
    return true;
}

/* Parentheses, a subquery, JSON_TABLE and DUAL may stand where a table does. */
static bool is_no_table(const struct my_tokens *tokens, size_t at)
{
    return my_token_in(tokens, at, " ( select with values table dual ") ||
           (my_token_in(tokens, at, " lateral json_table ") && my_token_is(tokens, at + 1, "("));
}

/* Only words that no server takes for a name there may end a FROM clause, or the tables after them
 * would be missed. After FOR they are part of an index hint. */
static bool ends_from(const struct my_tokens *tokens, size_t at)
{
    if (my_token_in(tokens, at, " group order "))
        return my_token_is(tokens, at + 1, "BY") && !my_token_is(tokens, at - 1, "FOR");
    if (my_token_is(tokens, at, "WINDOW"))
        return my_token_is(tokens, at + 2, "AS") && my_token_is(tokens, at + 3, "(");
    return my_token_in(tokens, at, " where having limit union ");
}

static void follow_clauses(struct walk *walk, struct level *level, size_t at)
{
    const struct my_tokens *tokens = walk->tokens;

    if (level->idle_star != NO_STAR &&
        my_token_in(tokens, at, " group order having union intersect except ")) {
        add_star(walk, STR(""), level->block, level->idle_star);
        level->idle_star = NO_STAR;
    }
    if (my_token_in(tokens, at, " select table ")) {
        level->block = ++walk->statement->block_count;
        level->in_from = false;
        level->awaits_table = my_token_is(tokens, at, "TABLE");
        if (level->awaits_table)
            add_star(walk, STR(""), level->block, at);
    } else if (my_token_is(tokens, at, "FROM") && level->block &&
               !my_token_is(tokens, at - 1, "DISTINCT")) {
        level->in_from = level->awaits_table = true;
    } else if (level->in_from && my_token_in(tokens, at, " , join straight_join ")) {
        level->awaits_table = !my_token_is(tokens, at - 1, "FOR");
    } else if (level->in_from && ends_from(tokens, at)) {
        level->in_from = false;
    }
}

static bool visit(struct walk *walk, size_t at)
{
    const struct my_tokens *tokens = walk->tokens;
    struct level *level = &walk->levels[walk->depth];
    bool is_item = level->awaits_table;

    level->awaits_table = false;
    if (!admit(walk, at) || (is_item && !is_no_table(tokens, at) && !add_table(walk, level, at)))
        return false;
    if (is_item && my_token_in(tokens, at, " with values "))
        level->in_from = level->opened_at != at - 1;

    if (my_token_is(tokens, at, "(")) {
        walk->levels[++walk->depth] =
            (struct level){ is_item ? level->block : 0, is_item, is_item, NO_STAR, at };
    } else if (my_token_is(tokens, at, ")")) {
        walk->depth--;
    } else if (my_token_is(tokens, at, "*")) {
        read_star(walk, level, at);
    } else {
        if (my_token_names(tokens, at) && defines_cte(walk, at))
            *map_at(walk->arena, &walk->ctes, tokens_fold(walk->arena, tokens->items[at].text)) =
                walk;
        else if (my_token_names(tokens, at) && my_token_is(tokens, at + 1, "("))
            add_call(walk, at);
        follow_clauses(walk, level, at);
    }
    return true;
}

bool my_statement_read(struct arena *arena, struct str text, struct my_statement *statement,
                       struct err *err)
{
    struct my_tokens *tokens = &statement->tokens;
    struct walk walk = { arena, statement, tokens, .err = err };

    *statement = (struct my_statement){ 0 };
    if (!my_tokens_read(arena, text, tokens, err))
        return false;
    while (my_token_is(tokens, tokens->count - 1, ";"))
        tokens->count--;
    walk.levels = ARENA_NEW(arena, struct level, tokens->count + 1);
    walk.levels->idle_star = NO_STAR;
    walk.closers = ARENA_NEW(arena, size_t, tokens->count);
    if (!check_start(tokens, err) || !pair_parentheses(&walk))
        return false;
    for (size_t at = 0; at < tokens->count; at++)
        if (!visit(&walk, at))
            return false;

    struct str last = tokens->items[tokens->count - 1].written;
    statement->query = str_slice(text, 0, (size_t)(last.ptr - text.ptr) + last.len);
    for (size_t i = 0; walk.ctes.count && i < statement->table_count; i++) {
        struct my_mention *table = &statement->tables[i];

        table->may_be_cte =
            !table->schema.len && map_get(&walk.ctes, tokens_fold(arena, table->name));
    }
    return true;
}

bool my_statement_check_size(const struct my_statement *statement, struct err *err)
{
    if (statement->table_count <= MAX_TABLES)
        return true;
    err_set(err, ERR_TOO_LARGE, "the statement names tables more than %d times", MAX_TABLES);
    return err_hint(err, "Use GROUP BY or CASE in place of many UNIONs, or split the statement.");
}

bool my_may_denote(struct str qualifier, const struct my_mention *table)
{
    return table->alias_unknown || my_names_may_match(qualifier, table->name) ||
           my_names_may_match(qualifier, table->alias);
}

const struct my_star *my_find_star(const struct my_statement *statement,
                                   const struct my_mention *table)
{
    for (size_t i = 0; i < statement->star_count; i++) {
        const struct my_star *star = &statement->stars[i];

        if (star->qualifier.len ? my_may_denote(star->qualifier, table)
                                : star->block == table->block)
            return star;
    }
    return NULL;
}

const char *my_find_route(const struct my_statement *statement, size_t *at)
{
    const struct my_tokens *tokens = &statement->tokens;

    for (*at = 0; *at < tokens->count; ++*at) {
        if (my_token_is(tokens, *at, "NATURAL"))
            return "a NATURAL join";
        if (my_token_in(tokens, *at, " use force ignore ") &&
            my_token_in(tokens, *at + 1, " index key "))
            return "an index hint";
        if (my_token_is(tokens, *at, "PARTITION") && my_token_is(tokens, *at + 1, "("))
            return "a choice of partitions";
        if (my_token_names(tokens, *at) &&
            my_names_may_match(tokens->items[*at].text, STR("_rowid")))
            return "_rowid";
    }
    return NULL;
}
