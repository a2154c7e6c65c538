/* One bounded read of some of a table's columns: its SQL, and what its rows mean. */
#pragma once

#include "agent/curate/survey.h"

#define SAMPLE_MAX_ROWS 30000
#define SAMPLE_MAX_PAGES 512
#define SAMPLE_MAX_COLUMNS 32

struct sample_job {
    struct schema_table *table;
    const struct schema_column *columns[SAMPLE_MAX_COLUMNS];
    size_t column_count;
    /* Reads every row, for the count and the date ranges alone. */
    bool exhaustive;
    /* Has a query to itself, so that a failure is its own. */
    bool alone;
};

/* What it reads, at most SAMPLE_MAX_PAGES. */
size_t sample_job_pages(const struct sample_job *job);
void sample_jobs_write_sql(struct buf *out, enum db_engine engine, struct sample_job *const *jobs,
                           size_t count);
/* Stores what the job at this position of a query found. False if it ran into SAMPLE_MAX_ROWS. */
bool sample_job_read(const struct sample_job *job, size_t position, const struct db_rows *rows,
                     struct survey *survey);
