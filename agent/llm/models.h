/* What a model's name says about the requests it accepts. An unknown name gets the plainest
 * request. Private to this module. */
#pragma once

#include "base/str.h"

#define MODEL_DEFAULT_ANTHROPIC "claude-sonnet-5-6"
#define MODEL_DEFAULT_OPENAI "gpt-6.1-terra"
#define MODEL_DEFAULT_DEEPSEEK "deepseek-flash"

/* The Messages API has no default of its own. */
unsigned model_default_max_tokens(struct str model);
/* Always thinks, and signs its thinking together with everything before it. */
bool model_binds_thinking(struct str model);

/* An OpenAI model that refuses to be asked for encrypted reasoning. */
bool model_lacks_reasoning(struct str model);
/* Has no tools over Chat Completions. */
bool model_needs_responses(struct str model);
/* Has tools over Chat Completions only with its reasoning turned off. */
bool model_needs_effort_none(struct str model);
bool model_rejects_max_tokens(struct str model);

/* Wants reasoning_content on every assistant message. */
bool model_is_deepseek(struct str model);
/* Its chat template refuses a user message that does not follow an assistant's. */
bool model_needs_alternation(struct str model);
