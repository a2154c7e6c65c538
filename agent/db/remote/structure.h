/* Writes what the server's tools say of a table as the rows that remote.h promises. Pure. */
#pragma once

#include "agent/db/collector.h"
#include "agent/db/remote/listing.h"

struct remote_subject {
    const struct remote_listing *listing;
    const struct remote_table *table;
    size_t position;                        /* Among those that were asked about. */
    const struct remote_payload *described; /* NULL for remote_write_table. */
    struct arena *scratch;
};

/* False if the description cannot be read. */
typedef bool (*remote_writer)(struct collector *out, const struct remote_subject *subject);

bool remote_write_table(struct collector *out, const struct remote_subject *subject);
bool remote_write_columns(struct collector *out, const struct remote_subject *subject);
bool remote_write_indexes(struct collector *out, const struct remote_subject *subject);
bool remote_write_foreign_keys(struct collector *out, const struct remote_subject *subject);
bool remote_write_about(struct collector *out, const struct remote_subject *subject);

/* Adds a row, unless the rows have been cut. */
void remote_write_row(struct collector *out, const struct str *cells, size_t count);
