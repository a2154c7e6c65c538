/* Turns a catalog's files into its model. The first error sticks and later ones are dropped, so a
 * reader runs to its end and the loader looks once. */
#pragma once

#include "catalog/revision.h"
#include "catalog/yaml.h"

/* A table as some other file spells it, looked up once every table is known. */
struct table_reference {
    struct str schema;      /* If given apart from the name. */
    struct str name;        /* May be `schema.table`. */
    struct str near_schema; /* Tried first for a bare name. */
};

struct pending_relationship {
    struct catalog_relationship relationship;
    struct table_reference from, to;
    bool from_table_file;
};

struct pending_values {
    struct table_reference table;
    struct str column;
    struct catalog_values values;
};

struct reading {
    struct catalog *catalog;
    struct arena *arena; /* The catalog's. */
    struct arena scratch;
    struct str path; /* Of the file being read; it lives as long as the catalog. */
    struct err *err;
    bool failed;

    struct pending_relationship *relationships;
    size_t relationship_count;
    struct pending_values *value_lists;
    size_t value_list_count;
    struct map bare_names; /* From a table's folded name to a struct namesakes. */
};

/* fields.c. A missing key gives an empty value, and one of the wrong shape an error. Text is copied
 * into the catalog. */

PRINTF_LIKE(3, 4)
void reading_fail(struct reading *r, const struct yaml_node *at, const char *format, ...);
struct catalog_place reading_place(const struct reading *r, const struct yaml_node *at);
/* Whether the node is of this kind. Nothing at all is no error. What is for the message. */
bool reading_expect(struct reading *r, const struct yaml_node *node, enum yaml_kind kind,
                    const char *what);
struct str field_text(struct reading *r, const struct yaml_node *map, const char *key);
struct str field_required(struct reading *r, const struct yaml_node *map, const char *key);
/* Of a table or schema: untrimmed, and of a bounded length. */
struct str field_name(struct reading *r, const struct yaml_node *map, const char *key,
                      bool required);
/* One text or a list of them. */
struct catalog_texts field_texts(struct reading *r, const struct yaml_node *map, const char *key);
bool field_flag(struct reading *r, const struct yaml_node *map, const char *key, bool otherwise);
/* -1 if absent. */
int64_t field_count(struct reading *r, const struct yaml_node *map, const char *key);
/* A list of maps, or NULL. */
const struct yaml_node *field_records(struct reading *r, const struct yaml_node *map,
                                      const char *key);

/* hidden_keys.c: a `hidden` that would do nothing is an error. */

enum catalog_hidden read_hidden(struct reading *r, const struct yaml_node *map);
void refuse_misplaced_hidden(struct reading *r, const struct yaml_node *root, bool is_table);

/* tables.c */

/* Returns the table's index. */
size_t read_table(struct reading *r, const struct yaml_node *root, bool in_views);

/* references.c */

#define NO_TABLE SIZE_MAX

/* Call once, after the last table's file. */
void references_index(struct reading *r);
/* The table's index, or NO_TABLE. */
size_t references_find(struct reading *r, const struct table_reference *reference,
                       struct catalog_place place);
size_t references_find_or_add(struct reading *r, const struct table_reference *reference,
                              struct catalog_place place);

/* relationships.c */

void read_relationships(struct reading *r, const struct yaml_node *root);
void read_foreign_keys(struct reading *r, const struct yaml_node *root,
                       const struct catalog_table *table);
void resolve_relationships(struct reading *r);

/* values.c */

void read_column_values(struct reading *r, const struct yaml_node *map,
                        struct catalog_column *column);
void read_enums(struct reading *r, const struct yaml_node *node);
void resolve_enums(struct reading *r);

/* queries.c */

void read_query(struct reading *r, const struct yaml_node *root);
void read_examples(struct reading *r, const struct yaml_node *node);

/* glossary.c */

void read_glossary(struct catalog *catalog, struct str path, struct str text);
