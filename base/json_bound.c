#include "base/json_bound.h"

size_t json_count_values(struct str text)
{
    size_t count = 1;
    bool in_string = false;

    for (size_t at = 0; at < text.len; at++) {
        char byte = text.ptr[at];

        if (byte == '"')
            in_string = !in_string;
        else if (in_string)
            at += byte == '\\';
        else
            count += byte == ',' || byte == '[' || byte == '{';
    }
    return count;
}

const cJSON *json_parse_bounded(struct arena *arena, struct str text, struct err *err)
{
    /* Most texts are too short to be worth counting. */
    if (text.len < JSON_MAX_VALUES || json_count_values(text) <= JSON_MAX_VALUES)
        return json_parse(arena, text, err);
    err_set(err, ERR_TOO_LARGE, "the JSON holds more than %d values", JSON_MAX_VALUES);
    return NULL;
}
