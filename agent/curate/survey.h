/* What is known of a live database: its structure, the joins that its names suggest, and a bounded
 * look at its values. Every way of writing or checking a catalog starts with one. */
#pragma once

#include "agent/db/schema.h"

#define SURVEY_MAX_VALUES 200

enum sample_kind {
    SAMPLE_NONE, /* Not taken, empty, or not fit to show. */
    SAMPLE_VALUES,
    SAMPLE_MANY, /* More than SURVEY_MAX_VALUES. */
    SAMPLE_RANGE,
};

struct sample {
    enum sample_kind kind;
    bool complete;      /* Every row was seen. */
    struct str *values; /* The commonest first. */
    size_t value_count;
    uint64_t rows; /* Those that had a value. */
    struct str min, max;
};

struct survey_column {
    bool hidden;
    bool wanted; /* To be sampled, where that is safe. */
    struct sample sample;
};

struct survey_table {
    bool hidden;
    bool wanted;        /* To have its rows counted, where the engine keeps no estimate. */
    bool recount;       /* Even where it keeps one. */
    struct str failure; /* Why sampling it failed, if it did. */
};

struct survey {
    struct schema *schema;
    struct survey_table *tables;
    struct survey_column *columns;
    bool has_many_schemas;
    struct arena arena;
};

static inline struct survey_table *survey_table(const struct survey *survey,
                                                const struct schema_table *table)
{
    return &survey->tables[table - survey->schema->tables];
}

static inline struct survey_column *survey_column(const struct survey *survey,
                                                  const struct schema_column *column)
{
    return &survey->columns[column->number];
}

/* Counts sampling's parts. Called on the loop. */
typedef void (*survey_progress_cb)(void *ctx, size_t done, size_t total);

/* choose and use run off the loop, and may block. */
struct survey_plan {
    /* Marks what is wanted. Columns that look secret are already marked hidden. */
    bool (*choose)(void *ctx, struct survey *survey, struct err *err);
    /* The survey is freed afterwards. */
    bool (*use)(void *ctx, struct survey *survey, struct err *err);
    void (*done)(void *ctx, const struct err *err);
    void *ctx;
    unsigned sampling_budget_ms; /* For all tables together; 0 for none. */
    survey_progress_cb progress; /* Optional. */
    void *progress_ctx;
};

struct survey_op;

struct survey_op *survey_start(uv_loop_t *loop, struct db *db, const struct survey_plan *plan);
void survey_cancel(struct survey_op *op);

/* Wants the column if a new entry for it would show a sample. */
void survey_want_column(struct survey *survey, const struct schema_table *table,
                        const struct schema_column *column);
/* A choose for a whole new catalog. Fails if there is no table. */
bool survey_want_all(void *ctx, struct survey *survey, struct err *err);

bool survey_hides_any(const struct survey *survey, struct schema_columns columns);
bool survey_shows_join(const struct survey *survey, const struct schema_join *join);
/* How the catalog refers to the table: with its schema, unless there is only the default one. */
struct str survey_table_name(const struct survey *survey, struct arena *arena,
                             const struct schema_table *table);
