#include "agent/llm/embedder_reply.h"

#include <math.h>

static size_t length_of(const cJSON *list)
{
    return cJSON_IsArray(list) ? (size_t)cJSON_GetArraySize(list) : 0;
}

static bool read_vector(const cJSON *list, float *values, struct err *err)
{
    double squares = 0;

    JSON_EACH(number, list) {
        if (!cJSON_IsNumber(number))
            return err_set(err, ERR_MODEL, "a vector that holds something other than numbers");
        squares += number->valuedouble * number->valuedouble;
    }
    if (!isnormal(squares))
        return err_set(err, ERR_MODEL, "a vector of zeros or infinities");

    double length = sqrt(squares);
    JSON_EACH(number, list)
        *values++ = (float)(number->valuedouble / length);
    return true;
}

bool embedder_read_reply(struct arena *arena, const cJSON *reply, struct embeddings *embeddings,
                         struct err *err)
{
    const cJSON *data = json_get(reply, "data");
    size_t dimensions = length_of(json_get(json_first(data), "embedding")), position = 0;

    if (!cJSON_IsArray(data))
        return err_set(err, ERR_MODEL, "something other than a list of embeddings");
    if (length_of(data) != embeddings->count)
        return err_set(err, ERR_MODEL, "%zu vectors for %zu texts", length_of(data),
                       embeddings->count);
    if (dimensions == 0 || dimensions > EMBEDDER_MAX_DIMENSIONS)
        return err_set(err, ERR_MODEL, "a vector of %zu dimensions, where 1 to %d are allowed",
                       dimensions, EMBEDDER_MAX_DIMENSIONS);

    embeddings->dimensions = dimensions;
    embeddings->values = ARENA_NEW(arena, float, dimensions * embeddings->count);
    JSON_EACH(item, data) {
        const cJSON *vector = json_get(item, "embedding");

        /* Gemini leaves out an index of 0. */
        if (json_get_int(item, "index", (int64_t)position) != (int64_t)position)
            return err_set(err, ERR_MODEL, "vectors that are out of order");
        if (length_of(vector) != dimensions)
            return err_set(err, ERR_MODEL, "vectors of mixed sizes, %zu and %zu", dimensions,
                           length_of(vector));
        if (!read_vector(vector, embeddings->values + position++ * dimensions, err))
            return false;
    }
    return true;
}
