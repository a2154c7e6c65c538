/* MySQL's guard, and the remote one in that dialect. */
#include "agent/sql/mysql/tokens.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/support/trial.h"

/* Kind, table, name, detail. */
static const char schema[] =
    "d||shop|0\nf||scribble\n"
    "c|people|id\nc|people|name\nc|people|ssn\nc|people|city\nk|people||\"id\"\n"
    "c|visits|visit_id\nc|visits|id\nc|visits|place\nk|visits||\"visit_id\"\n"
    "c|logins|login_id\nc|logins|password_hash\nc|logins|h|left(`password_hash`,2)\n"
    "c|vault|id\nc|vault|contents\nc|unlisted|id\n"
    "c|names_view|id\nc|names_view|name\nv|names_view||select `id`,`name` from `shop`.`people`\n"
    "c|codes_view|code\nv|codes_view||select lcase(`ssn`) AS `code` from `shop`.`people`\n"
    "c|filtered_view|id\nv|filtered_view\n"
    "c|writing_view|n\nv|writing_view||select `shop`.`scribble`(1) AS `n`\n";

static struct db_rows *ask(struct str query)
{
    (void)query;
    return trial_rows(5, schema);
}

/* The same words, with a comment wherever anything parted them. */
static struct str respace(struct arena *arena, const struct my_tokens *tokens)
{
    struct buf text = { 0 };

    for (size_t i = 0; i < tokens->count; i++) {
        struct str before = my_token_at(tokens, i - 1)->written;

        if (i && before.ptr + before.len != tokens->items[i].written.ptr)
            buf_puts(&text, "/* '\"` */");
        buf_add(&text, tokens->items[i].written);
    }

    struct str kept = arena_copy(arena, buf_str(&text));
    buf_free(&text);
    return kept;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct trial trials[] = { { DB_MYSQL, &mysql_guard, ask }, { DB_MYSQL, &remote_guard } };
    struct arena arena = { 0 };
    struct my_tokens tokens;
    struct err err;

    for (struct trial *trial = trials; trial < trials + ARRAY_LEN(trials); trial++) {
        if (!trial->schema)
            trial_open(trial);

        struct str query = trial_judge_closely(trial, &arena, fuzz_input(data, size));
        if (!query.ptr)
            continue;

        bool is_read = my_tokens_read(&arena, query, &tokens, &err);
        assert(is_read);
        for (size_t i = 0; i < tokens.count; i++)
            assert(!my_token_in(&tokens, i, " ; @ into update delete lock "));
        assert(trial != trials || trial_judge(trial, &arena, respace(&arena, &tokens)).ptr);
    }
    arena_free(&arena);
    return 0;
}
