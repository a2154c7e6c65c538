/* What a dbt project says of its tables, the same whether it came from YAML or from a manifest. */
#pragma once

#include "agent/curate/report.h"
#include "base/map.h"
#include "catalog/yaml.h"

/* What a project's files may come to, once docs blocks, aliases and versions are expanded. */
#define DBT_MAX_TOTAL (256 * MIB)

enum dbt_kind {
    DBT_MODEL, /* Or a snapshot. */
    DBT_SEED,
    DBT_SOURCE,
};

struct dbt_column {
    struct str name;
    struct str description;
};

enum dbt_test_kind {
    DBT_UNIQUE,
    DBT_ACCEPTED_VALUES,
    DBT_RELATIONSHIP,
};

struct dbt_reference {
    struct str key;
    struct str name, version; /* Of a ref(); a source() has neither. */
};

struct dbt_test {
    enum dbt_test_kind kind;
    struct catalog_texts columns; /* Only a key has more than one. */
    struct catalog_texts values;
    struct dbt_reference to;
    struct str to_column;
};

struct dbt_node {
    enum dbt_kind kind;
    struct str origin; /* Its file and line, for messages. */
    struct str table;  /* Its name in the warehouse. */
    bool has_alias;
    struct str schema; /* Empty if unknown. */
    struct str description;
    struct dbt_column *columns;
    size_t column_count;
    struct dbt_test *tests;
    size_t test_count;
    size_t index; /* Among the project's nodes. */
};

/* Set the report, which gets the warnings, and leave the rest zeroed. */
struct dbt_project {
    struct report *report;
    struct dbt_node **nodes;
    size_t node_count;
    struct map keys;       /* From a key to its node. */
    struct map docs, vars; /* From a name to its struct str. */
    /* Whether dbt_project.yml lets some tests fail, or pass over rows. */
    bool has_lax_severity, has_lax_threshold, has_filtered_tests;
    size_t spent; /* Of DBT_MAX_TOTAL. */
    struct arena arena;
};

/* These two block. The first takes a folder, or one YAML file. */
MUST_USE bool dbt_read_files(struct dbt_project *project, const char *path, struct err *err);
MUST_USE bool dbt_read_manifest(struct dbt_project *project, const char *path, struct err *err);

/* Reads one file of properties: its models, seeds, snapshots and sources. */
MUST_USE bool dbt_read_properties(struct dbt_project *project, struct str path,
                                  const struct yaml_node *root, struct err *err);
/* Takes the root of dbt_project.yml. */
void dbt_read_test_defaults(struct dbt_project *project, const struct yaml_node *root);
/* Adds the test if it is of a kind that the catalog can use. The column and config are optional. */
void dbt_read_test(struct dbt_project *project, struct dbt_node *node, struct str name,
                   struct str column, const struct yaml_node *test, const struct yaml_node *config);

/* A key says how ref() or source() names a node, or is its id in a manifest. The package and
 * version may be empty. */
struct str dbt_ref_key(struct arena *arena, struct str package, struct str name,
                       struct str version);
struct str dbt_source_key(struct arena *arena, struct str source, struct str name);

/* Counts one more entry, of this many bytes. False once the project is past DBT_MAX_TOTAL. */
bool dbt_spend(struct dbt_project *project, size_t bytes);
struct dbt_node *dbt_add_node(struct dbt_project *project, enum dbt_kind kind, struct str origin);
/* The first node to be given a key keeps it. The key is borrowed. */
void dbt_add_key(struct dbt_project *project, struct str key, struct dbt_node *node);
PRINTF_LIKE(3, 4)
void dbt_warn(const struct dbt_project *project, struct str origin, const char *format, ...);
