#include "agent/curate/sample_job.h"

#include "agent/curate/privacy.h"
#include "agent/db/dialect.h"
#include "base/utf8.h"

#define LONGEST_VALUE 64
/* For a table that was never analysed. */
#define ROWS_PER_PAGE 100

/* A row is a value with its count, a range, or, past the last column, the job's count of rows. */
enum {
    CELL_JOB,
    CELL_COLUMN,
    CELL_VALUE,
    CELL_MAX,
    CELL_COUNT
};

struct tally {
    struct str value;
    uint64_t count;
};

struct findings {
    struct tally tallies[SURVEY_MAX_VALUES + 1];
    size_t count;
    struct str max;
};

size_t sample_job_pages(const struct sample_job *job)
{
    return job->table->pages < 0 ? SAMPLE_MAX_PAGES : min_size(job->table->pages, SAMPLE_MAX_PAGES);
}

/* The share of pages to draw at random, aiming below the row limit, which would favour the first.
 */
static double share_to_read(const struct schema_table *table)
{
    if (table->pages <= 0)
        return 1;

    double pages = (double)table->pages;
    double rows = table->row_estimate > 0 ? (double)table->row_estimate : pages * ROWS_PER_PAGE;
    double by_pages = pages > SAMPLE_MAX_PAGES ? SAMPLE_MAX_PAGES / pages : 1;
    double by_rows = rows > SAMPLE_MAX_ROWS ? 0.75 * SAMPLE_MAX_ROWS / rows : 1;
    return by_pages < by_rows ? by_pages : by_rows;
}

static bool reads_table_itself(const struct sample_job *job, const struct schema_column *column)
{
    return column->class == SCHEMA_DATE && (job->exhaustive || column->leads_index);
}

static void write_table(struct buf *out, enum db_engine engine, const struct schema_table *table)
{
    if (engine != DB_MYSQL) {
        buf_add_quoted(out, table->schema.len ? table->schema : STR("main"), '"');
        buf_putc(out, '.');
    }
    buf_add_quoted(out, table->name, '"');
}

/* Takes the job's columns from first up to end. Text is compared byte by byte. */
static void write_sample(struct buf *out, enum db_engine engine, const struct sample_job *job,
                         size_t first, size_t end)
{
    static const char *const collations[] = {
        [DB_POSTGRES] = " COLLATE \"C\"",
        [DB_SQLITE] = "",
        [DB_MYSQL] = " COLLATE utf8mb4_bin",
    };
    double share = share_to_read(job->table);

    buf_puts(out, "(SELECT 1");
    for (size_t i = first; i < end; i++) {
        bool as_text = job->columns[i]->class != SCHEMA_DATE;

        buf_puts(out, as_text ? ", substr(CAST(" : ", ");
        buf_add_quoted(out, job->columns[i]->name, '"');
        if (as_text)
            buf_printf(out, " AS %s), 1, %d)%s", dialect_text_type(engine), LONGEST_VALUE + 1,
                       collations[engine]);
        buf_printf(out, " AS c%zu", i);
    }
    buf_puts(out, " FROM ");
    write_table(out, engine, job->table);
    if (share < 1)
        buf_printf(out, " TABLESAMPLE SYSTEM (%.9f) REPEATABLE (0)", 100 * share);
    buf_printf(out, " LIMIT %d) ", SAMPLE_MAX_ROWS + 1);
}

/* Names the sample, for one of its columns or, past the last, for none. MariaDB would work a CTE
 * out again at every mention, so there each gets its own column alone. */
static void write_source(struct buf *out, enum db_engine engine, const struct sample_job *job,
                         size_t i)
{
    if (engine == DB_MYSQL)
        write_sample(out, engine, job, i, min_size(i + 1, job->column_count));
    buf_putc(out, 's');
}

/* SQLite's stay as stored, which shows how to compare them. The others' are cut to days. */
static void write_bound(struct buf *out, enum db_engine engine, const struct sample_job *job,
                        size_t i, const char *function)
{
    bool from_table = reads_table_itself(job, job->columns[i]);

    buf_printf(out, "CAST((SELECT %s(%s(", engine == DB_SQLITE ? "" : "date", function);
    if (from_table)
        buf_add_quoted(out, job->columns[i]->name, '"');
    else
        buf_printf(out, "c%zu", i);
    buf_puts(out, ")) FROM ");
    if (from_table)
        write_table(out, engine, job->table);
    else
        write_source(out, engine, job, i);
    buf_printf(out, ") AS %s), ", dialect_text_type(engine));
}

static void write_job(struct buf *out, enum db_engine engine, const struct sample_job *job,
                      size_t position)
{
    if (!job->exhaustive && engine != DB_MYSQL) {
        buf_puts(out, "WITH s AS MATERIALIZED ");
        write_sample(out, engine, job, 0, job->column_count);
    }
    buf_printf(out, "SELECT %zu AS job, %zu AS col, '' AS low, '' AS high, count(*) AS n FROM ",
               position, job->column_count);
    if (job->exhaustive)
        write_table(out, engine, job->table);
    else
        write_source(out, engine, job, job->column_count);
    for (size_t i = 0; i < job->column_count; i++) {
        buf_printf(out, " UNION ALL SELECT %zu, %zu, ", position, i);
        if (job->columns[i]->class == SCHEMA_DATE) {
            write_bound(out, engine, job, i, "min");
            write_bound(out, engine, job, i, "max");
            buf_putc(out, '0');
        } else {
            buf_printf(out, "v, '', n FROM (SELECT c%zu AS v, count(*) AS n FROM ", i);
            write_source(out, engine, job, i);
            buf_printf(out, " WHERE c%zu IS NOT NULL GROUP BY 1 LIMIT %d) g", i,
                       SURVEY_MAX_VALUES + 1);
        }
    }
}

void sample_jobs_write_sql(struct buf *out, enum db_engine engine, struct sample_job *const *jobs,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buf_puts(out, i ? " UNION ALL SELECT * FROM (" : "SELECT * FROM (");
        write_job(out, engine, jobs[i], i);
        buf_puts(out, ") j");
    }
}

static uint64_t number_at(const struct db_rows *rows, size_t row, size_t cell)
{
    uint64_t value;

    return str_to_u64(db_cell(rows, row, cell), &value) ? value : 0;
}

static int commonest_first(const void *left, const void *right)
{
    const struct tally *a = left, *b = right;

    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return str_cmp(a->value, b->value);
}

static bool fit_to_show(struct str value)
{
    return utf8_count(value) <= LONGEST_VALUE && !privacy_forbids_value(value);
}

static struct sample read_values(struct arena *arena, struct findings *found)
{
    struct sample sample = { .kind = found->count ? SAMPLE_VALUES : SAMPLE_NONE };

    if (found->count > SURVEY_MAX_VALUES)
        return (struct sample){ .kind = SAMPLE_MANY };
    qsort(found->tallies, found->count, sizeof(*found->tallies), commonest_first);
    sample.values = ARENA_NEW(arena, struct str, found->count);
    for (size_t i = 0; i < found->count; i++) {
        if (!fit_to_show(found->tallies[i].value))
            return (struct sample){ .kind = SAMPLE_NONE };
        sample.values[sample.value_count++] = arena_copy(arena, found->tallies[i].value);
        sample.rows += found->tallies[i].count;
    }
    return sample;
}

/* A column of SQLite's can hold anything, whatever its type. */
static bool looks_like_date(struct str value)
{
    static const char spelling[] = "0123456789-+:./ TZ";

    return value.len <= LONGEST_VALUE &&
           (strspn(value.ptr, spelling) == value.len || str_ends(value, STR("infinity")));
}

static struct sample read_range(struct arena *arena, const struct findings *found)
{
    struct str min = found->tallies[0].value;

    if (!min.ptr || !found->max.ptr || !looks_like_date(min) || !looks_like_date(found->max))
        return (struct sample){ .kind = SAMPLE_NONE };
    return (struct sample){ .kind = SAMPLE_RANGE,
                            .min = arena_copy(arena, min),
                            .max = arena_copy(arena, found->max) };
}

bool sample_job_read(const struct sample_job *job, size_t position, const struct db_rows *rows,
                     struct survey *survey)
{
    struct findings *found = mem_zalloc((job->column_count + 1) * sizeof(*found));

    /* The server is not trusted to answer the query that it was sent. */
    for (size_t row = 0; row < rows->row_count; row++) {
        uint64_t index = number_at(rows, row, CELL_COLUMN);

        if (number_at(rows, row, CELL_JOB) != position || index > job->column_count ||
            !db_cell(rows, row, CELL_VALUE).ptr || found[index].count > SURVEY_MAX_VALUES)
            continue;
        struct findings *column = &found[index];
        column->max = db_cell(rows, row, CELL_MAX);
        column->tallies[column->count++] =
            (struct tally){ db_cell(rows, row, CELL_VALUE), number_at(rows, row, CELL_COUNT) };
    }

    uint64_t rows_seen = found[job->column_count].tallies[0].count;
    bool within_limit = job->exhaustive || rows_seen <= SAMPLE_MAX_ROWS;
    bool saw_all = within_limit && share_to_read(job->table) == 1 && !job->table->row_security;
    if (saw_all)
        job->table->row_estimate = (int64_t)rows_seen;
    for (size_t i = 0; i < job->column_count; i++) {
        const struct schema_column *column = job->columns[i];
        struct sample *sample = &survey_column(survey, column)->sample;
        bool exact = reads_table_itself(job, column);

        /* The dates of the first rows alone would mislead. */
        if (column->class != SCHEMA_DATE)
            *sample = read_values(&survey->arena, &found[i]);
        else if (exact || within_limit)
            *sample = read_range(&survey->arena, &found[i]);
        sample->complete = saw_all || (exact && !job->table->row_security);
    }
    free(found);
    return within_limit;
}
