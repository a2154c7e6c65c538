/* One tiny request, to see that the model answers. */
#pragma once

#include "agent/llm/llm.h"

typedef void (*greeting_cb)(void *ctx, const struct err *err);

/* Cancel it with llm_cancel. */
struct llm_op *greeting_start(struct llm *llm, greeting_cb done, void *ctx);
/* Says that there is no model, and how to get one. */
void greeting_explain_absence(enum err_code code, struct err *err);
