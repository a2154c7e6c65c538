/* A reply while it arrives, in a form that every protocol fills. Private to this module. */
#pragma once

#include "agent/llm/llm.h"
#include "agent/llm/nesting.h"
#include "base/json.h"
#include "base/map.h"

#define DRAFT_MAX_BYTES (8 * MIB)
#define DRAFT_MAX_PARTS 1024
#define NO_INDEX (-1)

enum part_kind {
    PART_TEXT,
    PART_THINKING,
    PART_CALL,
    PART_OPAQUE, /* Goes back as it came. */
};

struct part {
    enum part_kind kind;
    int64_t index;   /* The provider's own numbering. */
    struct buf body; /* The text, the thinking or the call's input. */
    struct buf signature;
    struct buf opaque; /* JSON to echo; which, depends on the protocol. */
    struct str id;
    struct str name;
    struct str item_id; /* Responses names an item apart from its call. */
    struct nesting nesting;

    /* Of a call, once settled. */
    struct str valid_input; /* An object, whatever the model wrote. */
    bool mended;            /* Its id or input is not as it came. */
};

enum draft_fault {
    DRAFT_OK,
    DRAFT_REPORTED, /* By the provider, in report. */
    DRAFT_MALFORMED,
    DRAFT_TOO_LARGE,
    DRAFT_UNREADABLE_CALL,
};

/* Where Chat Completions content stands; see content.h. */
enum content_state {
    CONTENT_START,
    CONTENT_THINKING,
    CONTENT_AFTER_THINKING,
    CONTENT_PROSE,
    CONTENT_HELD,
};

/* How reasoning came over Chat Completions, and so how it goes back. */
enum reasoning_form {
    REASONING_NONE,
    REASONING_CONTENT_FIELD,
    REASONING_FIELD,
    REASONING_PARTS,
    REASONING_TAGS,
};

struct draft {
    const struct llm_handlers *handlers; /* NULL once cancelled. */
    void *ctx;
    const struct str *tool_names;
    size_t tool_count;
    bool must_answer;

    struct arena arena;
    struct arena scratch; /* Reset at each event. */
    size_t size;

    struct buf text;
    struct part **parts;
    size_t part_count;
    enum llm_stop stop;
    struct buf stop_detail;
    struct llm_usage usage;
    bool complete; /* The stream may end here. */
    bool ended;    /* Nothing more is read. */
    enum draft_fault fault;
    struct buf report;

    struct {
        uint64_t fresh, written, read;
    } anthropic_input;

    struct {
        enum content_state state;
        struct buf pending;
        bool has_thought;
        struct buf reasoning;
        enum reasoning_form reasoning_form;
        struct buf extra_content;
        struct map earlier_ids; /* Of the calls in the request, as escaped there. */
    } chat;
};

void draft_free(struct draft *draft);

static inline bool draft_has_begun(const struct draft *draft)
{
    return draft->size || draft->part_count;
}

/* Forgets how a draft that has not begun ended. */
void draft_restart(struct draft *draft);

/* Ends the draft. The first fault stands. */
void draft_fail(struct draft *draft, enum draft_fault fault);
/* Ends it with the provider's own error: an object, or a string. */
void draft_report(struct draft *draft, const cJSON *error);

/* These count towards the reply's limits, and fail the draft past them. */
struct part *draft_add_part(struct draft *draft, enum part_kind kind, int64_t index);
void draft_append(struct draft *draft, struct buf *to, struct str text);
void draft_set_json(struct draft *draft, struct buf *to, const cJSON *node);
struct str draft_copy(struct draft *draft, struct str text);
/* The tree lives in scratch. NULL, with no fault, if the text is not JSON. */
const cJSON *draft_parse(struct draft *draft, struct str text);
/* Adds a piece of a call's input, or the whole of it if it is not a string. */
void draft_add_input(struct draft *draft, struct part *call, const cJSON *input);

/* The newest part with this index, or NULL. */
struct part *draft_find(const struct draft *draft, int64_t index);
/* The number of parts up to the last call or words. Providers refuse reasoning that leads to
 * nothing. */
size_t draft_parts_to_echo(const struct draft *draft);

/* These pass a delta, which may be empty, to the handlers. The caller has counted it. */
void draft_say(struct draft *draft, struct str text);
void draft_think(struct draft *draft, struct str text);

/* Leaves the count as it is unless usage has the key, with a value that a reply could have. */
void draft_read_count(uint64_t *count, const cJSON *usage, const char *key);
