/* Which functions may run, however they are reached. */
#pragma once

#include "agent/sql/guard.h"
#include "agent/sql/postgres/live.h"
#include "agent/sql/postgres/statement.h"

/* How code is reached, which decides how much is asked of it. */
enum code_route {
    CODE_CALLED,
    /* Behind a built-in operator's or type's name, where it is seldom what the name means. An
     * immutable function is taken at its word that it reads no table. */
    CODE_OVERLOADED,
    CODE_IN_VIEW,     /* The same, and the view's author may read server settings. */
    CODE_STORED_VIEW, /* It ran when a materialised view was filled, and does not run now. */
};

struct code_fault {
    const struct live_object *function; /* NULL if there is no fault. */
    bool opaque;                        /* It could read hidden data. Otherwise it has effects. */
};

/* The first refused function that the object is or may run. */
struct code_fault code_find_fault(const struct sql_job *job, struct live_object *object,
                                  enum code_route route);
/* Refuses something, such as a view of this name, for the function it runs. Returns false. */
bool code_refuse(struct code_fault fault, const char *kind, struct str name, struct err *err);

MUST_USE bool code_check(const struct sql_job *job, const struct mention *mention, struct err *err);
/* Whether the name may stand for code that the database's users wrote, and so may rewrite. */
bool code_is_users(const struct live *live, const struct mention *mention);
