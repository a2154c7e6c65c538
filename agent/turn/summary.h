/* How a turn ended, and what the checks made of its answer. */
#pragma once

#include "agent/checks/figures.h"
#include "agent/llm/llm.h"
#include "base/map.h"
#include "catalog/catalog.h"

enum turn_status {
    TURN_COMPLETE,
    TURN_AWAITING_APPROVAL,
    TURN_STOPPED,
    TURN_FAILED,
};

enum turn_mode {
    TURN_BY_MODEL,
    TURN_BY_VERIFIED_QUERY,
    TURN_UNANSWERED,
    TURN_ASKED_BACK,
};

enum turn_confidence {
    CONFIDENCE_NONE, /* The answer rests on no result. */
    CONFIDENCE_LOW,
    CONFIDENCE_MEDIUM,
    CONFIDENCE_HIGH,
};

/* What the model said of its queries. */
struct turn_notes {
    struct catalog_texts assumptions;
    struct catalog_texts caveats;
    struct map known_assumptions, known_caveats; /* So that each is listed once. */
};

struct turn_warning {
    unsigned result; /* 0 for a query that has not run. */
    struct str code;
    struct str message;
};

struct turn_warnings {
    struct turn_warning *items;
    size_t count;
};

struct turn_approval {
    struct str id;
    struct str call_id;
    struct str sql;
    struct catalog_texts tables;
    struct turn_notes notes;
    struct turn_warnings warnings;
    double rows, cost; /* The planner's estimates; negative if it gave none. */
};

struct turn_summary {
    enum turn_status status;
    enum turn_mode mode;
    struct err err; /* If stopped or failed. */
    struct str time_zone;
    unsigned rounds;
    struct llm_usage usage;
    /* What the user might say next: the nearest verified questions, or the model's choices. */
    struct catalog_texts suggestions;

    struct str answer;  /* The last step's text. */
    struct str written; /* The same with its references unfilled. */
    struct figure *figures;
    size_t figure_count;
    struct turn_warnings warnings; /* Of the results that the answer rests on. */
    struct turn_notes notes;
    enum turn_confidence confidence;
    const struct catalog_query *verified; /* If the answer rests on a verified query. */

    struct turn_approval *approvals;
    size_t approval_count;
};

static inline bool turn_summary_ok(const struct turn_summary *summary)
{
    return summary->status == TURN_COMPLETE || summary->status == TURN_AWAITING_APPROVAL;
}

size_t turn_summary_count_unsupported(const struct turn_summary *summary);
const char *turn_status_name(enum turn_status status);
const char *turn_confidence_name(enum turn_confidence confidence);
/* Appends its members to an open JSON object: a message's metadata, or an answer. */
void turn_summary_put(struct buf *out, const struct turn_summary *summary);
void turn_summary_write_metadata(struct buf *out, const struct turn_summary *summary);
