/* The SQLite helper's replies. The first byte chooses the kind of request; then each message has
 * one byte of length before it. */
#include "agent/db/sqlite/replies.h"
#include "tests/fuzz/fuzz.h"

#define MAX_ROWS 6
#define MAX_BYTES 40

/* Only their presence counts. */
static void ignore_chunk(void *ctx, const struct db_rows *rows)
{
    (void)ctx;
    (void)rows;
}

static bool refuse(void *ctx, const struct db_read *reads, size_t count, struct err *err)
{
    (void)ctx;
    (void)reads;
    return err_set(err, ERR_REFUSED, "%zu reads", count);
}

static bool is_terminated(struct str text)
{
    return text.ptr && text.ptr[text.len] == '\0';
}

/* Gives how many there are. */
static size_t check_rows(const struct db_rows *rows, bool in_chunks)
{
    size_t bytes = 0;

    assert(rows->column_count);
    for (size_t column = 0; column < rows->column_count; column++) {
        assert(is_terminated(rows->columns[column].name));
        assert(is_terminated(rows->columns[column].type));
        assert(rows->columns[column].kind <= DB_KIND_BOOLEAN);
    }
    for (size_t i = 0; i < rows->row_count * rows->column_count; i++) {
        struct str cell = rows->cells[i];

        if (in_chunks && i % rows->column_count == 0)
            bytes = 0;
        if (!cell.ptr)
            continue;
        assert(is_terminated(cell));
        if (rows->columns[i % rows->column_count].kind == DB_KIND_BOOLEAN)
            assert(str_is(cell, "true") || str_is(cell, "false"));
        else
            bytes += cell.len;
        assert(bytes <= MAX_BYTES);
    }
    return rows->row_count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = fuzz_input(data, size);
    unsigned kind = fuzz_choose(&input, 8);
    bool in_chunks = kind & 1, vets = kind & 2, resumes = kind & 4;
    struct db_request request = { .limits = { MAX_ROWS, MAX_BYTES },
                                  .vet = vets ? refuse : NULL,
                                  .on_chunk = in_chunks ? ignore_chunk : NULL };
    struct sqlite_replies replies;
    enum sqlite_news news = NEWS_UNFINISHED;
    size_t row_count = 0;

    sqlite_replies_start(&replies, &request);
    while (input.len && news != NEWS_OVER && news != NEWS_MALFORMED) {
        size_t length = fuzz_choose(&input, 256);
        /* A copy, since nothing may point into a message once it has been read. */
        char *message = str_dup(str_slice(input, 0, length));
        bool is_lent = news == NEWS_CHUNK && !resumes;

        news = sqlite_replies_read(
            &replies, &(struct wire_reader){ { message, min_size(length, input.len) } });
        free(message);
        input = str_from(input, length);
        assert(!is_lent || news == NEWS_MALFORMED);
        assert((news != NEWS_READS || vets) && (news != NEWS_CHUNK || in_chunks));
        for (size_t i = 0; news == NEWS_READS && i < replies.read_count; i++)
            assert(is_terminated(replies.reads[i].table) && is_terminated(replies.reads[i].column));
        if (news == NEWS_CHUNK)
            row_count += check_rows(collector_chunk(&replies.collector), true);
        if (news == NEWS_CHUNK && resumes)
            sqlite_replies_resume(&replies);
    }
    sqlite_replies_free(&replies);
    if (news == NEWS_OVER && replies.rows)
        row_count += check_rows(replies.rows, in_chunks);
    else if (news == NEWS_OVER)
        assert(replies.err.code != ERR_NONE && err_code_name(replies.err.code));
    assert(row_count <= MAX_ROWS);
    db_rows_unref(replies.rows);
    return 0;
}
