/* What db_describe says of a server and an account. */
#pragma once

#include "base/str.h"

/* Leaves the excess rights NULL: information_schema does not show what roles bring. */
extern const char my_describe_sql[];

/* How far an account can go beyond reading, from the least up. */
enum my_excess {
    MY_EXCESS_NONE,
    MY_EXCESS_OTHER,
    MY_EXCESS_WRITES,
    MY_EXCESS_FILES,
    MY_EXCESS_ALL,
};

/* Takes a row of SHOW GRANTS. */
enum my_excess my_excess_of_grant(struct str grant);
/* NULL for none. */
const char *my_excess_phrase(enum my_excess excess);
