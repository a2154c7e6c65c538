/* What two runs of assay eval must share for their scores to go together. */
#pragma once

#include "agent/eval/questions.h"
#include "agent/turn/turn.h"
#include "cli/settings.h"

/* Appends a JSON object that holds no secret. The agent's source has its catalog. */
void eval_settings_write(struct buf *out, const struct settings *settings,
                         const struct agent *agent, const struct questions *questions);
