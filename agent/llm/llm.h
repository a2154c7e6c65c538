/* One streamed exchange with a model, the same over every provider's protocol. */
#pragma once

#include "base/buf.h"
#include "base/err.h"
#include "base/loop.h"

struct llm;
struct llm_op;

/* The settings as the user gave them; NULL where unset. */
struct llm_vendor_settings {
    const char *api_key;
    const char *base_url;
    const char *model;
};

struct llm_settings {
    const char *provider; /* "anthropic", "openai" or "openai-compatible". */
    const char *model;
    struct llm_vendor_settings anthropic, openai, deepseek;
    /* 0 for the defaults. Messages call them ASSAY_MAX_OUTPUT_TOKENS and ASSAY_MODEL_TIMEOUT_MS. */
    unsigned max_output_tokens;
    unsigned stall_timeout_ms; /* The longest silence from the provider. */
};

/* False if the settings name no provider, key or URL. */
bool llm_configured(const struct llm_settings *settings);
/* Picks the provider and model, and checks the settings without connecting. Copies them. */
MUST_USE struct llm *llm_new(uv_loop_t *loop, const struct llm_settings *settings, struct err *err);
/* Call once every operation has called back. */
void llm_close(struct llm *llm);

const char *llm_provider(const struct llm *llm);
/* "default" where the server is left to choose. */
const char *llm_model(const struct llm *llm);
/* False if it is sent no key, password or other secret, as a local server seldom is. */
bool llm_has_key(const struct llm *llm);
/* Names the protocol, server and model, without secrets. A transcript may only be sent where the
 * identity is that of its writer. */
const char *llm_identity(const struct llm *llm);

struct llm_tool {
    const char *name;
    const char *description;
    const char *schema; /* JSON Schema of the input. */
};

struct llm_call {
    struct str id; /* Never empty. */
    struct str name;
    struct str input; /* As the model wrote it, so possibly malformed; "{}" if it wrote none. */
};

struct llm_tool_result {
    struct str call_id;
    struct str text;
    bool failed;
};

/* A transcript is the provider's own messages as JSON, separated by commas, without brackets. It
 * only ever grows, so that caches hit and signed reasoning stays valid. Two transcripts join with
 * a comma. These append to one. */
void llm_add_user(const struct llm *llm, struct buf *transcript, struct str text);
/* Words put in the model's mouth, such as an earlier answer. Not empty. */
void llm_add_assistant(const struct llm *llm, struct buf *transcript, struct str text);
/* One result for each call of the last reply, in order. */
void llm_add_results(const struct llm *llm, struct buf *transcript,
                     const struct llm_tool_result *results, size_t count);

/* A system prompt that many chats can hold at the price of one. It never changes. */
struct llm_system {
    struct buf text;
    struct buf json; /* The text as a JSON string. */
    uint64_t hash;
    size_t references;
};

/* Returns one reference, which may outlive the llm. */
struct llm_system *llm_share_system(struct llm *llm, struct str text);
void llm_system_unref(struct llm_system *system);

struct llm_request {
    struct str system;
    const struct llm_tool *tools;
    size_t tool_count;
    struct str transcript;
    bool must_answer; /* The tools stay listed, but the model is told not to call them. */
};

enum llm_stop {
    LLM_STOP_END,     /* Ended cleanly; run its calls, if it made any. */
    LLM_STOP_LENGTH,  /* Cut by the output limit; run no call. */
    LLM_STOP_REFUSAL, /* Declined or filtered; run no call. */
    LLM_STOP_PAUSE,   /* Send the transcript again to let it go on. */
};

struct llm_usage {
    uint64_t input_tokens; /* Cached ones included. */
    uint64_t cached_input_tokens;
    uint64_t output_tokens;
};

struct llm_reply {
    struct str text;
    const struct llm_call *calls;
    size_t call_count;
    enum llm_stop stop;
    struct str stop_detail; /* The provider's reason for a refusal, if it gave one. */
    struct llm_usage usage;
    /* The reply as transcript, which the provider will accept back even if an input is malformed.
     * Empty if the reply was. Each of its calls needs a result after it, run or not. */
    struct str transcript;
};

struct llm_handlers {
    /* Whole UTF-8 characters, never empty. None follows llm_cancel, which they may call. */
    void (*on_text)(void *ctx, struct str delta);
    void (*on_reasoning)(void *ctx, struct str delta);
    /* Errors, after any retries: ERR_TOO_LARGE if the request outgrew the model's context,
     * ERR_CANCELLED, and otherwise ERR_MODEL, with the remedy. retry_after_s is set if the fault
     * may pass by itself. */
    void (*on_done)(void *ctx, const struct llm_reply *reply, const struct err *err);
};

/* Copies what it needs of the request. The handlers must outlive the operation. */
struct llm_op *llm_start(struct llm *llm, const struct llm_request *request,
                         const struct llm_handlers *handlers, void *ctx);
void llm_cancel(struct llm_op *op);
