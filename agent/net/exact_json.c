#include "agent/net/exact_json.h"

/* Moves past strings and all else to the next of these characters; false at the end. */
static bool seek(struct str text, size_t *at, const char *wanted)
{
    for (bool in_string = false; *at < text.len; ++*at) {
        char c = text.ptr[*at];

        if (c == '"')
            in_string = !in_string;
        else if (in_string)
            *at += c == '\\';
        else if (c && strchr(wanted, c))
            return true;
    }
    return false;
}

/* The tree holds the numbers in the order of the text. The parser has bounded its depth. */
static void keep_digits(struct arena *arena, cJSON *node, struct str text, size_t *at)
{
    if (cJSON_IsNumber(node) && seek(text, at, "-0123456789")) {
        size_t start = *at;

        while (*at < text.len && strchr("+-.eE0123456789", text.ptr[*at]))
            ++*at;
        node->type = cJSON_Raw;
        node->valuestring = (char *)arena_copy(arena, str_slice(text, start, *at)).ptr;
    }
    for (cJSON *child = node->child; child; child = child->next)
        keep_digits(arena, child, text, at);
}

const cJSON *exact_json_parse(struct arena *arena, struct str text, struct err *err)
{
    /* A node takes forty times the memory of the shortest value. */
    for (size_t at = 0, count = 0; seek(text, &at, ",[{"); at++) {
        if (++count > EXACT_JSON_MAX_VALUES) {
            err_set(err, ERR_TOO_LARGE, "the JSON holds more than %d values",
                    EXACT_JSON_MAX_VALUES);
            return NULL;
        }
    }

    cJSON *root = (cJSON *)json_parse(arena, text, err);
    if (root)
        keep_digits(arena, root, text, &(size_t){ 0 });
    return root;
}
