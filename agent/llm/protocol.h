/* What differs between the providers' APIs. Private to this module. */
#pragma once

#include "agent/llm/draft.h"
#include "agent/llm/endpoint.h"
#include "base/json.h"
#include "base/json_write.h"

struct protocol {
    const char *provider; /* Its name in ASSAY_PROVIDER. */
    const char *path;     /* Below the base URL and its version. */

    /* These append to a transcript. Results may be blank; other text is not. */
    void (*add_user)(struct buf *out, struct str text);
    void (*add_assistant)(struct buf *out, const struct endpoint *endpoint, struct str text);
    void (*add_results)(struct buf *out, const struct llm_tool_result *results, size_t count);
    /* Appends the members of the body, other than model and stream. */
    void (*write_request)(struct buf *out, const struct endpoint *endpoint,
                          const struct llm_request *request, struct str system_json);
    /* Optional: notes what reading the reply will need from the body, which is not kept. */
    void (*note_request)(struct draft *draft, struct str body);

    /* Gets every event that is JSON and has no top-level error. */
    void (*read_event)(struct draft *draft, const cJSON *event);
    /* Optional: called once the stream has ended cleanly, before the calls are settled. */
    void (*read_end)(struct draft *draft);
    /* Appends the reply as transcript, or nothing if it has neither words nor calls. */
    void (*write_reply)(struct buf *out, const struct endpoint *endpoint,
                        const struct draft *draft);
};

extern const struct protocol anthropic_protocol;
extern const struct protocol responses_protocol;
extern const struct protocol completions_protocol;

/* Starts an object that is the next element of an array, with its first member. */
void protocol_open(struct buf *out, const char *key, const char *value);
/* Appends {"role": ROLE, "content": TEXT}. */
void protocol_add_message(struct buf *out, const char *role, struct str text);
/* Appends the members that describe a tool. */
void protocol_put_tool(struct buf *out, const struct llm_tool *tool, const char *schema_key);
/* Providers refuse a blank message or result. */
struct str protocol_not_blank(struct str text);
