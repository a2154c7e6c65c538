/* A PostgreSQL database's relations, functions, types and operators, by name and by key. A key is
 * r, f, t or o and an OID; links are keys separated by spaces. */
#pragma once

#include "agent/checks/names.h"
#include "agent/sql/schema_cache.h"

enum live_kind {
    LIVE_RELATION,
    LIVE_FUNCTION,
    LIVE_TYPE,
    LIVE_OPERATOR, /* Only those that users have added. */
    LIVE_KINDS,
};

/* The letters are those that the load query writes. */
enum live_flag {
    LIVE_BUILT_IN = 'b',
    LIVE_VIEW = 'w', /* Plain or materialised. */
    LIVE_MATERIALISED = 'm',
    LIVE_PARTITION = 'p',
    LIVE_IMMUTABLE = 'i',
    LIVE_VOLATILE = 'v',
    LIVE_USER_DEFINED = 'u', /* A function, but no aggregate, that no extension owns. */
    LIVE_UNARY = '1',        /* It can be called with one argument. */
    LIVE_TAKES_ROW = 'r',
};

/* A view's body. It is fetched when a statement first needs it, since that takes locks. */
struct live_body {
    struct str links;    /* What it reads and runs. */
    const cJSON *select; /* NULL if it cannot be parsed. */
    bool returns_sets;   /* A result column can multiply its rows. */
};

struct live_object {
    struct names_relation relation; /* A relation's columns. */
    enum live_kind kind;
    struct str key, schema, name, flags;
    struct str links;       /* A relation's parents; for the rest, the code that it may run. */
    struct str unique_keys; /* A relation's, as sql_schema_describe takes them. */
    struct str *generated;  /* In pairs: a generated column, and one that it is computed from. */
    size_t generated_count;
    struct live_object **children;
    size_t child_count;
    const struct live_body *body;
    struct live_object *namesake; /* The next of this kind and name. */
    uint64_t visit;               /* The last search that reached it. */
};

struct live {
    struct str database;
    struct catalog_naming naming;
    struct str *path; /* The effective search path. */
    size_t path_count;
    struct live_object *objects;
    size_t object_count;
    struct map by_key;
    struct map by_name[LIVE_KINDS];
    uint64_t visits;
};

void live_write_check(struct buf *sql, struct str last_mark);
extern const char live_load_sql[];
void *live_build(struct arena *arena, const struct db_rows *rows);

/* Writes the query for the bodies of these views, given as OIDs with commas between, and of all
 * the views below them. Its rows go through the next two. */
void live_write_bodies_sql(struct buf *sql, struct str oids);
void *live_study_bodies(struct arena *arena, const struct db_rows *rows);
void live_learn_bodies(struct sql_schema *schema, void *studied);

static inline bool live_is(const struct live_object *object, enum live_flag flag)
{
    return memchr(object->flags.ptr, (int)flag, object->flags.len) != NULL;
}

static inline struct live_object *live_of(const struct names_table *table)
{
    return (struct live_object *)table->relation;
}

/* Whether the name, qualified by the schema or by nothing, could mean this object. */
bool live_in_reach(const struct live *live, const struct live_object *object, struct str schema);
/* The one that the engine would take; or NULL. */
struct live_object *live_find(const struct live *live, enum live_kind kind, struct str schema,
                              struct str name);
/* A names_lookup, whose ctx is a struct live. */
struct names_relation *live_lookup(void *ctx, struct str schema, struct str name);
