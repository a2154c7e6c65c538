/* Semantic indexes: for each row of a source's table, its key and the vectors of its text. */
#pragma once

#include "agent/store/store.h"
#include "base/arena.h"

/* What an index covers. That of a catalog's tables has no schema, table or column. */
struct index_subject {
    struct str source, database, schema, table, column;
};

struct store_index {
    struct str id;
    struct index_subject subject;
    struct str key; /* Names the columns that its rows' keys come from. */
    struct str model;
    struct str probe;    /* That model's vector for a fixed text, a byte for each dimension. */
    struct str built_at; /* Empty until it is first whole. */
    struct str row_count;
};

struct store_index_row {
    struct str key;
    struct str digest; /* Of its text. */
    struct str vectors;
    size_t size; /* Of the vectors, even where they were not asked for. */
};

typedef void (*store_indexes_cb)(void *ctx, const struct store_index *indexes, size_t count,
                                 const struct err *err);

bool index_subject_eq(const struct index_subject *a, const struct index_subject *b);
/* SCHEMA.TABLE.COLUMN */
struct str index_subject_name(struct arena *arena, const struct index_subject *subject);
struct store_index store_index_copy(struct arena *arena, const struct store_index *index);

void store_list_indexes(struct store *store, store_indexes_cb done, void *ctx);
/* Calls back when an index is finished or dropped. End it with store_unwatch. */
struct store_watch *store_watch_indexes(struct store *store, loop_cb changed, void *ctx);

/* Adds an empty index, in place of any unfinished one of its subject. */
void store_add_index(struct store *store, const struct store_index *index, store_cb done,
                     void *ctx);
/* Adds or replaces the rows. One with no vectors is deleted. */
void store_put_index_rows(struct store *store, const struct store_index *index,
                          const struct store_index_row *rows, size_t count, store_cb done,
                          void *ctx);
/* Marks it whole, and drops the others of its subject. */
void store_finish_index(struct store *store, const struct store_index *index, store_cb done,
                        void *ctx);
/* ERR_NOT_FOUND if the subject has none. */
void store_drop_index(struct store *store, const struct index_subject *subject, store_cb done,
                      void *ctx);

struct index_reading {
    const struct store_index *index;
    bool with_vectors;
    void (*visit)(void *ctx, const struct store_index_row *row); /* On a thread of the store's. */
};

/* Visits every row, in many short jobs so that others run between them. */
void store_read_index(struct store *store, const struct index_reading *reading, store_cb done,
                      void *ctx);
