/* Records what an exchange gave. JSON in these tests is written with ' for ", and ~ for \". */
#pragma once

#include "agent/llm/llm.h"
#include "base/json.h"
#include "tests/unit/test.h"

struct outcome {
    struct arena arena;
    struct llm_op *op;
    bool cancel_at_text;
    struct buf text;
    struct buf reasoning;
    bool done;
    struct llm_reply reply; /* A deep copy. */
    struct err err;
    struct buf error_text; /* The message and the hint. */
};

extern const struct llm_handlers outcome_handlers;
/* Lists the tools "sql" and "ls". */
extern const struct llm_request sample_request;

/* Decodes a stream of this provider, as a first piece and then pieces of the other size. */
void outcome_decode(struct outcome *outcome, const char *provider, struct str stream, size_t first,
                    size_t others);
/* Decodes it whole, and checks that byte by byte and split at every byte it gives the same. */
void outcome_decode_every_way(struct outcome *outcome, const char *provider, struct str stream);
void outcome_free(struct outcome *outcome);

struct str unquote(struct arena *arena, const char *text);
/* Makes a data event of each line. */
struct str events_of(struct arena *arena, const char *lines);
const cJSON *parse(struct arena *arena, struct str json);
void assert_same_json(const cJSON *actual, const cJSON *expected);
/* Compares two transcripts. */
void assert_messages(struct str actual, const char *expected);
