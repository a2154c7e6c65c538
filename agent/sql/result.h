/* What the gateway returns. Shared by reference, on the loop's thread. */
#pragma once

#include "agent/db/rows.h"
#include "base/json.h"

struct sql_warning {
    const char *code;
    struct str message;
    struct str without_values; /* Set if the message quotes rows: the same, but for those. */
};

static inline struct str sql_warning_text(const struct sql_warning *warning, bool is_private)
{
    return is_private && warning->without_values.len ? warning->without_values : warning->message;
}

struct sql_result {
    struct str sql; /* As it was submitted. */
    struct db_rows *rows;
    double ms;
    struct sql_warning *warnings; /* A cut result has one with the code "truncated". */
    size_t warning_count;
    struct arena arena;
    unsigned references;
};

struct sql_result *sql_result_ref(struct sql_result *result);
void sql_result_unref(struct sql_result *result);

/* Appends the API's form of a result, with the id "r" followed by number. */
void sql_result_write_json(struct buf *out, const struct sql_result *result, unsigned number);
/* Appends its member "warnings". */
void sql_result_put_warnings(struct buf *out, const struct sql_result *result, bool is_private);
/* Reads that form back, with one reference. NULL if it is not a result. */
MUST_USE struct sql_result *sql_result_read_json(const cJSON *json, unsigned *number);
