/* Runs the figure checker for the measurement. Each line of input is
 *     {"results": [{"sql", "cut", "columns": [{"name", "type", "number"}], "rows"}],
 *      "question", "answers": [...]}
 * and gets a line with each answer's figures and the time that checking it took. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "agent/checks/figures.h"
#include "base/json.h"
#include "base/json_write.h"

static struct figure_evidence read_result(struct arena *arena, const cJSON *result, unsigned number)
{
    struct db_rows *rows = ARENA_NEW(arena, struct db_rows, 1);
    size_t cell_count = 0;

    JSON_EACH(column, json_get(result, "columns"))
        *ARENA_PUSH(arena, rows->columns, rows->column_count) =
            (struct db_column){ json_get_str(column, "name"), json_get_str(column, "type"),
                                cJSON_IsTrue(json_get(column, "number")) ? DB_KIND_NUMBER
                                                                         : DB_KIND_TEXT };
    JSON_EACH(row, json_get(result, "rows")) {
        rows->row_count++;
        JSON_EACH(cell, row)
            *ARENA_PUSH(arena, rows->cells, cell_count) = json_str(cell);
    }
    rows->cut = cJSON_IsTrue(json_get(result, "cut")) ? DB_CUT_AT_ROWS : DB_WHOLE;
    return (struct figure_evidence){ number, json_get_str(result, "sql"), rows };
}

static int64_t cpu_nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void check_job(struct arena *arena, const cJSON *job, struct buf *out)
{
    struct figure_evidence *evidence = NULL;
    size_t count = 0;

    JSON_EACH(result, json_get(job, "results")) {
        struct figure_evidence read = read_result(arena, result, (unsigned)count + 1);

        *ARENA_PUSH(arena, evidence, count) = read;
    }
    buf_putc(out, '[');
    JSON_EACH(answer, json_get(job, "answers")) {
        struct figure *figures;
        int64_t start = cpu_nanoseconds();
        size_t found = figures_check(arena, json_str(answer), json_get_str(job, "question"),
                                     evidence, count, &figures);
        int64_t spent = cpu_nanoseconds() - start;

        json_comma(out);
        buf_putc(out, '{');
        json_put_int(out, "nanoseconds", spent);
        json_put_raw(out, "figures", STR("["));
        for (size_t i = 0; i < found; i++) {
            json_comma(out);
            buf_putc(out, '{');
            json_put_str(out, "text", figures[i].text);
            json_put_int(out, "offset", (int64_t)figures[i].offset);
            json_put_bool(out, "supported", figures[i].supported);
            json_put_str(out, "how", figures[i].how);
            buf_putc(out, '}');
        }
        buf_puts(out, "]}");
    }
    buf_putc(out, ']');
}

int main(void)
{
    char *line = NULL;
    size_t capacity = 0;
    int status = EXIT_SUCCESS;

    while (status == EXIT_SUCCESS && getline(&line, &capacity, stdin) > 0) {
        struct arena arena = { 0 };
        struct buf out = { 0 };
        struct err err = { 0 };
        const cJSON *job = json_parse(&arena, str_of(line), &err);

        if (job) {
            check_job(&arena, job, &out);
            puts(buf_cstr(&out));
        } else {
            fprintf(stderr, "check-figures: %s\n", err.message);
            status = EXIT_FAILURE;
        }
        buf_free(&out);
        arena_free(&arena);
    }
    free(line);
    return status;
}
