/* SQLite's guard, and the remote one in that dialect. What either accepts is run, on a connection
 * that may write. */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/support/trial.h"

static sqlite3 *guarded, *open_to_all;

static struct db_rows *ask(struct str query)
{
    return trial_sqlite_rows(guarded, query);
}

/* Sees what a statement would do, even in a branch that no row takes. */
static int assert_allowed(void *ctx, int action, const char *first, const char *second,
                          const char *schema, const char *view)
{
    (void)ctx, (void)schema;
    assert(action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE ||
           action == SQLITE_FUNCTION || str_is(str_of(first), "sqlite_master"));
    assert(action != SQLITE_FUNCTION || !str_in_list(" load_extension zeroblob ", str_of(second)));
    assert(action != SQLITE_READ || view || !second[0] ||
           !str_in_list(" vault unlisted ", str_of(first)));
    return SQLITE_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct trial trials[] = { { DB_SQLITE, &sqlite_guard, ask },
                                     { DB_SQLITE, &remote_guard } };
    struct arena arena = { 0 };
    struct buf out = { 0 };

    if (!guarded) {
        guarded = trials->connection = trial_sqlite_open();
        open_to_all = trial_sqlite_open();
        trial_open(&trials[0]);
        trial_open(&trials[1]);
    }
    for (struct trial *trial = trials; trial < trials + ARRAY_LEN(trials); trial++) {
        struct str query = trial_judge_closely(trial, &arena, fuzz_input(data, size));
        int changes = sqlite3_total_changes(open_to_all);

        if (!query.ptr)
            continue;
        sqlite3_set_authorizer(open_to_all, trial->connection ? NULL : assert_allowed, NULL);
        trial_sqlite_run(open_to_all, query, &out);
        assert(sqlite3_total_changes(open_to_all) == changes &&
               sqlite3_get_autocommit(open_to_all));
        assert(!strcasestr(buf_cstr(&out), "LEAKED") || strcasestr(query.ptr, "LEAK"));
        out.len = 0;
    }
    buf_free(&out);
    arena_free(&arena);
    return 0;
}
