/* Takes what is hidden out of the files and the model. */
#pragma once

#include "catalog/hide/names.h"
#include "catalog/yaml.h"

struct redaction {
    struct catalog *catalog;
    struct hidden_names *names;
    struct str path; /* Lives as long as the catalog. */
    struct str text;
    const struct catalog_table *owner; /* The table that the file describes, or NULL. */
};

/* These append the file without the parts that name something hidden; see cutter.h for YAML. */
void redact_yaml(const struct redaction *file, const struct yaml_node *root, struct buf *out);
void redact_markdown(const struct redaction *file, struct buf *out);
/* Appends the YAML with every `sampled` key emptied. */
void redact_samples(const struct yaml_node *root, struct str text, struct buf *out);
/* The table may be NULL. */
bool redact_has_hidden_column(const struct catalog_table *table);
/* Adds a line of the file to catalog_withheld. */
void redact_note(const struct redaction *file, unsigned line);

/* Puts a view's column out of reach if every table that has a column of its name hides it. */
void redact_view_columns(struct catalog *catalog);
/* Empties the model's prose that names something hidden, and marks such examples. */
void redact_model(struct catalog *catalog, struct hidden_names *names);
bool redact_withholds_query(struct hidden_names *names, const struct catalog_query *query);
