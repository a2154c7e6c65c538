#include "agent/net/exact_json.h"

#include <ctype.h>

/* Moves past strings and all else to the next number; false at the end. */
static bool seek_number(struct str text, size_t *at)
{
    for (bool in_string = false; *at < text.len; ++*at) {
        char c = text.ptr[*at];

        if (c == '"')
            in_string = !in_string;
        else if (in_string)
            *at += c == '\\';
        else if (c == '-' || isdigit((unsigned char)c))
            return true;
    }
    return false;
}

/* Of what the parser takes for a number. It forgives 01, 1. and -.5, which JSON does not. */
static bool is_well_formed(const char *number)
{
    const char *digits = number + (number[0] == '-'), *point = strchr(number, '.');

    return isdigit((unsigned char)digits[0]) &&
           !(digits[0] == '0' && isdigit((unsigned char)digits[1])) &&
           (!point || isdigit((unsigned char)point[1]));
}

/* The tree holds the numbers in the order of the text. The parser has bounded its depth. */
static bool keep_digits(struct arena *arena, cJSON *node, struct str text, size_t *at)
{
    if (cJSON_IsNumber(node) && seek_number(text, at)) {
        size_t start = *at;

        while (*at < text.len && strchr("+-.eE0123456789", text.ptr[*at]))
            ++*at;
        struct str number = arena_copy(arena, str_slice(text, start, *at));

        if (!is_well_formed(number.ptr))
            return false;
        node->type = cJSON_Raw;
        node->valuestring = (char *)number.ptr;
    }
    for (cJSON *child = node->child; child; child = child->next) {
        if (!keep_digits(arena, child, text, at))
            return false;
    }
    return true;
}

const cJSON *exact_json_parse(struct arena *arena, struct str text, struct err *err)
{
    cJSON *root = (cJSON *)json_parse_bounded(arena, text, err);

    if (!root || keep_digits(arena, root, text, &(size_t){ 0 }))
        return root;
    err_set(err, ERR_INVALID, "the JSON holds a malformed number");
    return NULL;
}
