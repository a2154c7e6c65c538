/* PostgreSQL's guard, and the remote one in that dialect. What either accepts is searched again, as
 * the text of its parse tree. */
#include <pg_query.h>

#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/support/trial.h"

#define NAMED(name) "[{\"String\":{\"sval\":\"" name "\"}}]"

/* Key, schema, name, flags, list, links, unique keys, generated columns. */
static const char schema[] =
    "|public|shop||[\"pg_catalog\",\"public\"]\n"
    "r20001|public|people|-|[\"id\",\"name\",\"ssn\",\"city\"]||[[\"id\"]]\n"
    "r20002|public|visits|-|[\"visit_id\",\"id\",\"place\"]||[[\"visit_id\"]]\n"
    "r20003|public|logins|-|[\"login_id\",\"password_hash\",\"h\"]|||[\"h\",\"password_hash\"]\n"
    "r20004|public|vault|-|[\"id\",\"contents\"]\n"
    "r20005|public|unlisted|p|[\"visit_id\",\"id\",\"place\"]|r20002\n"
    "r20006|public|names_view|w|[\"id\",\"name\"]\n"
    "r20007|public|codes_view|w|[\"id\",\"name\",\"code\"]\n"
    "r20008|public|filtered_view|w|[\"id\"]\n"
    "r20009|public|writing_view|w|[\"n\"]\n"
    "r1|pg_catalog|pg_attribute|b|[\"attname\",\"attmissingval\"]\n"
    "r2|pg_catalog|pg_stats|wb|[\"histogram_bounds\"]\n"
    "f1|pg_catalog|count|i1rb\nf2|pg_catalog|sum|i1b\nf3|pg_catalog|lower|i1b\n"
    "f4|pg_catalog|to_jsonb|s1rb\nf5|pg_catalog|unnest|i1b\nf6|pg_catalog|nextval|v1b\n"
    "f7|pg_catalog|row_number|ib\nf20001|public|scribble|vu1\n"
    "t1|pg_catalog|text|b\nt2|pg_catalog|int4|b\nt3|pg_catalog|date|b\n"
    "t20001|public|scribbled|-||f20001\no20001|public|?#|-||f20001\n";

static const char bodies[] = "r20006|SELECT id, name FROM people|r20001|false\n"
                             "r20007|SELECT id, name, lower(ssn) FROM people|r20001 f3|false\n"
                             "r20008|SELECT id FROM people WHERE ssn = 'x'|r20001|false\n"
                             "r20009|SELECT scribble(1)|f20001|false\n";

static struct db_rows *ask(struct str query)
{
    return str_is(query, postgres_guard.schema.load) ? trial_rows(8, schema)
                                                     : trial_rows(4, bodies);
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;

    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void assert_harmless(const char *tree)
{
    static const char *const never[] = {
        "\"InsertStmt\":",
        "\"UpdateStmt\":",
        "\"DeleteStmt\":",
        "\"MergeStmt\":",
        "\"intoClause\":",
        "\"lockingClause\":",
        "\"funcname\":" NAMED("nextval"),
        "\"funcname\":" NAMED("scribble"),
    };
    size_t reads = occurrences(tree, "\"fields\":" NAMED("ssn"));

    assert(occurrences(tree, "\"stmt\":") == 1);
    for (size_t i = 0; i < ARRAY_LEN(never); i++)
        assert(!strstr(tree, never[i]));
    assert(!strstr(tree, "\"relname\":\"vault\"") || strstr(tree, "\"ctename\":\"vault\""));
    /* Beside the table, the name is the hidden column's unless something else is given it. */
    assert(!reads || reads < occurrences(tree, "\"ssn\"") ||
           !strstr(tree, "\"relname\":\"people\"") || strstr(tree, "\"ctename\":\"people\""));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct trial trials[] = { { DB_POSTGRES, &postgres_guard, ask },
                                     { DB_POSTGRES, &remote_guard } };
    struct arena arena = { 0 };

    for (struct trial *trial = trials; trial < trials + ARRAY_LEN(trials); trial++) {
        if (!trial->schema)
            trial_open(trial);

        struct str query = trial_judge_closely(trial, &arena, fuzz_input(data, size));
        if (!query.ptr)
            continue;
        /* As the driver sends it. */
        if (trial->guard == &postgres_guard)
            query = arena_printf(&arena, "SELECT * FROM (\n%s\n) q", query.ptr);

        PgQueryParseResult parsed = pg_query_parse(query.ptr);
        assert(!parsed.error);
        assert_harmless(parsed.parse_tree);
        pg_query_free_parse_result(parsed);
    }
    arena_free(&arena);
    return 0;
}
