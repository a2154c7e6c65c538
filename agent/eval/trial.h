/* One question's gold queries, its turn, and its score. */
#pragma once

#include "agent/eval/questions.h"
#include "agent/eval/score.h"
#include "agent/turn/turn.h"

struct trial;

/* An error is no verdict on the model: the database or the provider is out of reach, say. */
typedef void (*trial_cb)(void *ctx, const struct score *score, const struct err *err);

/* The agent has a model and needs no approval. The model is shown the given catalog. All three are
 * borrowed until the callback. */
struct trial *trial_start(const struct agent *agent, const struct question *question,
                          struct catalog *catalog, trial_cb done, void *ctx);
void trial_cancel(struct trial *trial);
