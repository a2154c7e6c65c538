/* A database with its gateway and its current catalog. The database may be down at any time,
 * start-up included, so what depends on it is fetched when first needed. */
#pragma once

#include "agent/source/files.h"
#include "agent/sql/gateway.h"

struct source;
struct source_op;

enum source_origin {
    SOURCE_FOLDER,
    SOURCE_GENERATED,
    SOURCE_DEMO,
};

struct source_config {
    const char *name;
    struct db_config db;
    struct sql_config sql;
    enum source_origin origin;
    struct catalog *catalog; /* NULL if it is to be generated, or loaded when first needed. */
    const char *folder;      /* Where a SOURCE_FOLDER's catalog lies. */
    bool without_samples;    /* Its catalog holds no value that was read from the rows. */
    struct store *store;     /* Where edits to its catalog are kept; may be NULL. */
    bool is_unnamed;         /* Its name stands for whichever database is given. */
    const char *url_name;    /* What errors should say in place of DATABASE_URL; may be NULL. */
};

/* What the database said of itself; see db_describe. */
struct source_facts {
    struct str version;
    struct str time_zone;
    struct str default_schema;
    struct str excess_rights;
    long utc_offset;
};

MUST_USE struct source *source_open(uv_loop_t *loop, const struct source_config *config,
                                    struct err *err);
/* Call once every operation has called back, and before the store closes. */
void source_close(struct source *source);
/* Lets go of the database. The source stays valid, but its queries and file requests fail. */
void source_revoke(struct source *source);

/* The same source for users who have this PostgreSQL role. It shares the pool, but no cache, and
 * its catalog holds no sampled value. It is closed with the source. */
MUST_USE struct source *source_as_role(struct source *source, struct str role, struct err *err);

/* Keeps the catalog current from now on: a folder and the store's edits are watched, and a
 * generated catalog that is used when older than refresh_ms is generated again in the background.
 * Call it first, on a source that has a store. It blocks while it looks through a folder. */
MUST_USE bool source_watch(struct source *source, unsigned refresh_ms, struct err *err);

const char *source_name(const struct source *source);
enum source_origin source_origin(const struct source *source);
struct db *source_db(const struct source *source);
struct sql_gateway *source_gateway(const struct source *source);
const struct db_limits *source_limits(const struct source *source);
/* NULL until source_prepare has got them. Both last until the loop next runs, unless the catalog is
 * referenced. */
struct catalog *source_catalog(const struct source *source);
const struct source_facts *source_facts(const struct source *source);

/* Where a name with no schema is looked for; the engine's usual one until the database has said. */
struct str source_default_schema(const struct source *source);
/* Counts the catalog's revisions, from 1. */
unsigned source_revision(const struct source *source);
/* The changes to a watched folder that are not in force. They last until the loop next runs. */
const struct problems *source_problems(const struct source *source);
/* The edits in the store that are yet to be deployed. */
size_t source_edit_count(const struct source *source);

/* A database that takes longer to answer a test is not waited for. */
#define SOURCE_PATIENCE_MS 2000
/* Whether the last test took longer than that, or the present one has. */
bool source_is_slow(const struct source *source);
/* The outcome of the last test, or ERR_TIMEOUT if the present one is overdue. Does not wait. */
bool source_check_health(const struct source *source, struct err *err);
/* Has the error name this source's URL, where it speaks of DATABASE_URL. */
void source_name_url(const char *url_name, struct err *err);

enum source_need {
    SOURCE_NEEDS_CATALOG,
    SOURCE_NEEDS_FACTS, /* The catalog, and facts a few seconds old at most. */
    SOURCE_NEEDS_PROOF, /* The catalog, and facts from the database now. */
};

typedef void (*source_cb)(void *ctx, const struct err *err);

/* Calls back once what is needed is there. Concurrent callers share the work. */
struct source_op *source_prepare(struct source *source, enum source_need need, source_cb done,
                                 void *ctx);
/* Runs a statement through the gateway, under the current catalog. */
struct source_op *source_query(struct source *source, struct str sql, sql_cb done, void *ctx);
/* The same through sql_stream, and so not for a remote source. */
struct source_op *source_stream(struct source *source, struct str sql,
                                const struct sql_stream *stream, sql_cb done, void *ctx);
void source_resume(struct source_op *op);
void source_cancel(struct source_op *op);
/* The same, as a loop_cb. */
void source_cancel_cb(void *op);

/* Lists, reads, writes or deletes a catalog file. A watched folder is read from the disk, so a
 * broken file comes as it stands. A change needs source_watch: the whole catalog is validated
 * first, the change goes to the folder or else to the store and is audited, and the callback
 * follows once it is in force. It cannot be cancelled. */
void source_file(struct source *source, const struct file_request *request, file_cb done,
                 void *ctx);
