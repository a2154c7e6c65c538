#include "agent/sql/postgres/statement.h"

#include <pg_query.h>

#include "agent/checks/tree.h"

#define SAMPLING_METHODS " bernoulli system system_rows system_time "
/* The scanner reads such a run again for each operator that it takes off it. */
#define MAX_OPERATOR_RUN 2000

struct walk {
    struct arena *arena;
    struct statement *statement;
    struct err *err;
};

static void mention(struct walk *walk, enum mention_kind kind, struct str schema, struct str name,
                    const cJSON *fields)
{
    struct statement *statement = walk->statement;

    if (name.len)
        *ARENA_PUSH(walk->arena, statement->mentions, statement->mention_count) =
            (struct mention){ kind, schema, name, (int)json_get_int(fields, "location", -1) };
}

static void mention_list(struct walk *walk, enum mention_kind kind, const cJSON *fields,
                         const char *key)
{
    const cJSON *parts = json_get(fields, key);

    mention(walk, kind, tree_string(tree_from_end(parts, 1)), tree_string(tree_from_end(parts, 0)),
            fields);
}

/* For syntax that stands for operators which the tree does not spell out. */
static void imply_operators(struct walk *walk, const cJSON *fields, struct str names)
{
    struct str name;

    while (str_next(&names, ' ', &name))
        mention(walk, MENTION_OPERATOR, STR(""), name, fields);
}

static void collect(struct walk *walk, struct str key, const cJSON *fields)
{
    if (str_is(key, "FuncCall")) {
        mention_list(walk, MENTION_FUNCTION, fields, "funcname");
    } else if (str_is(key, "typeName") || str_is(key, "TypeName")) {
        mention_list(walk, MENTION_TYPE, fields, "names");
    } else if (str_is(key, "A_Expr")) {
        if (str_contains(json_get_str(fields, "kind"), STR("BETWEEN")))
            imply_operators(walk, fields, STR("< <= > >="));
        else
            mention_list(walk, MENTION_OPERATOR, fields, "name");
    } else if (str_is(key, "SubLink") && json_get(fields, "operName")) {
        mention_list(walk, MENTION_OPERATOR, fields, "operName");
    } else if (str_is(key, "SortBy")) {
        mention_list(walk, MENTION_OPERATOR, fields, "useOp");
    } else if (str_is(key, "A_Indirection")) {
        JSON_EACH(step, json_get(fields, "indirection"))
            mention(walk, MENTION_FIELD, STR(""), tree_string(step), fields);
    } else if (str_is(key, "testexpr") || str_is(key, "JoinExpr") || str_is(key, "CaseExpr")) {
        imply_operators(walk, fields, STR("="));
    }
}

static bool refuse_kind(struct str type, struct err *err)
{
    err_set(err, ERR_REFUSED, "only a query that reads can be run, and %s",
            str_in_list(" InsertStmt UpdateStmt DeleteStmt MergeStmt TruncateStmt ", type)
                ? "this statement would change data"
                : "this is another kind of statement");
    return err_hint(err, "Send one SELECT. It may start with WITH, if every part is a SELECT.");
}

static bool admit(struct walk *walk, struct str key, const cJSON *fields)
{
    struct err *err = walk->err;

    if (str_ends(key, STR("Stmt")) && !str_is(key, "SelectStmt"))
        return refuse_kind(key, err);
    if (str_is(key, "intoClause")) {
        err_set(err, ERR_REFUSED, "SELECT INTO would create a table");
        return err_hint(err, "Remove the INTO clause. To name a step of a query, use WITH.");
    }
    if (str_is(key, "lockingClause")) {
        err_set(err, ERR_REFUSED, "FOR UPDATE and FOR SHARE would lock rows");
        return err_hint(err, "Remove the locking clause.");
    }
    if (str_is(key, "ParamRef")) {
        err_set(err, ERR_REFUSED, "the statement has a parameter, and nothing supplies its value");
        return err_hint(err, "Write the value into the statement.");
    }
    if (str_is(key, "RangeTableSample") &&
        !str_in_list(SAMPLING_METHODS, tree_string(tree_from_end(json_get(fields, "method"), 0)))) {
        err_set(err, ERR_REFUSED, "this TABLESAMPLE method is not allowed");
        return err_hint(err, "Use BERNOULLI or SYSTEM.");
    }
    return true;
}

/* Visits every key, since some nodes, such as the arms of a UNION, do not name their type. */
static bool visit(struct walk *walk, const cJSON *tree)
{
    JSON_EACH(member, tree) {
        if (!(member->type & (cJSON_Object | cJSON_Array)))
            continue;

        struct str key = str_of(member->string);
        if (str_is(key, "ColumnRef") || str_is(key, "A_Const") || str_is(key, "String"))
            continue;
        if (key.len) {
            if (!admit(walk, key, member))
                return false;
            collect(walk, key, member);
        }
        if (!visit(walk, member))
            return false;
    }
    return true;
}

static bool check_operators(struct str text, struct err *err)
{
    for (const char *at = text.ptr; *at; at += *at != '\0') {
        size_t len = strspn(at, "+-*/<>=~!@#%^&|`?");

        if (len > MAX_OPERATOR_RUN) {
            err_set(err, ERR_TOO_LARGE, "the statement has more than %d operator signs in a row",
                    MAX_OPERATOR_RUN);
            return err_hint(err, "Shorten the run. For a long string of them, use repeat().");
        }
        at += len;
    }
    return true;
}

static const cJSON *parse(struct arena *arena, struct str text, struct err *err)
{
    PgQueryParseResult parsed = pg_query_parse(text.ptr);
    const cJSON *root = NULL;

    if (parsed.error) {
        err_set(err, ERR_SQL, "%s", parsed.error->message);
        err->position = parsed.error->cursorpos;
    } else if (!(root = json_parse(arena, str_of(parsed.parse_tree), err))) {
        err_set(err, ERR_TOO_LARGE, "the statement is nested too deeply to be checked");
        err_hint(err, "Flatten it: use WITH for subqueries, and VALUES or IN for long chains.");
    }
    pg_query_free_parse_result(parsed);
    return root;
}

bool statement_parse(struct arena *arena, struct str text, struct statement *statement,
                     struct err *err)
{
    const cJSON *root = check_operators(text, err) ? parse(arena, text, err) : NULL;
    const cJSON *first = json_first(json_get(root, "stmts"));

    if (!root)
        return false;
    if (!first) {
        err_set(err, ERR_REFUSED, "there is no statement to run");
        return err_hint(err, "Send one SELECT.");
    }
    if (first->next) {
        err_set(err, ERR_REFUSED, "only one statement can be run at a time");
        return err_hint(err, "Send each SELECT by itself.");
    }

    size_t start = (size_t)json_get_int(first, "stmt_location", 0);
    size_t len = (size_t)json_get_int(first, "stmt_len", 0);
    *statement = (struct statement){
        .query = str_slice(text, start, len ? start + len : text.len),
        .select = json_get(json_get(first, "stmt"), "SelectStmt"),
    };
    return visit(&(struct walk){ arena, statement, err }, first);
}
