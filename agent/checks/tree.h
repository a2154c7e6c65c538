/* Reads libpg_query's JSON parse tree, in which a node is an object with one member: its type. */
#pragma once

#include "base/json.h"

/* Empty for anything but a node. */
static inline struct str tree_type(const cJSON *node)
{
    return str_of(json_first(node) ? node->child->string : NULL);
}

/* The text of a String node; ptr is NULL for any other. */
static inline struct str tree_string(const cJSON *node)
{
    return json_get_str(json_get(node, "String"), "sval");
}

/* The element this far from a list's end, where 0 is the last; or NULL. */
static inline const cJSON *tree_from_end(const cJSON *list, int back)
{
    return cJSON_GetArrayItem(list, cJSON_GetArraySize(list) - 1 - back);
}

static inline bool tree_flag(const cJSON *fields, const char *key)
{
    return cJSON_IsTrue(json_get(fields, key));
}

/* In bytes from the start of the text; negative if the parser made the node up. */
static inline int tree_location(const cJSON *fields)
{
    return (int)json_get_int(fields, "location", 0);
}

/* A FuncCall's name, without its schema. */
static inline struct str tree_function(const cJSON *call)
{
    return tree_string(tree_from_end(json_get(call, "funcname"), 0));
}

/* An A_Expr's operator. That of IN is =, of NOT IN <>, and of BETWEEN the keywords. */
static inline struct str tree_operator(const cJSON *fields)
{
    return tree_string(tree_from_end(json_get(fields, "name"), 0));
}

/* The items of a List node. */
static inline const cJSON *tree_items(const cJSON *node)
{
    return json_get(json_get(node, "List"), "items");
}

/* The value of a positive integer constant; 0 for any other node. */
static inline int64_t tree_count(const cJSON *node)
{
    return json_get_int(json_get(json_get(node, "A_Const"), "ival"), "ival", 0);
}

/* The name that PostgreSQL gives a select-list expression with no alias; empty if unsure. */
struct str tree_column_name(const cJSON *expression);
