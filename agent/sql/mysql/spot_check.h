/* Checks only the part of the schema that one verdict rests on, since the server has no cheap way
 * to check it all. See sql_guard. */
#pragma once

#include "agent/sql/mysql/live.h"
#include "agent/sql/mysql/statement.h"

struct my_spot_check {
    struct str *names; /* As written by the statement, or by a view that it reads. */
    size_t name_count;
    bool covers_functions;
};

/* Writes the job's look_up, unless all was seen since then. False if the verdict rests on too much
 * for that. */
MUST_USE bool my_spot_check_write(struct sql_job *job, const struct my_statement *statement,
                                  uint64_t since_ns, struct my_spot_check *check);
/* Whether the rows agree with the job's schema. If so, those parts count as seen at that time. */
MUST_USE bool my_spot_check_passes(struct sql_job *job, const struct my_spot_check *check,
                                   const struct db_rows *rows, uint64_t at_ns);
