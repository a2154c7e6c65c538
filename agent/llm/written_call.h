/* Tool calls that a model wrote as text: in tags, in a fence, or as bare JSON. Private to this
 * module. */
#pragma once

#include "agent/llm/draft.h"

/* The offset of the first thing that opens like a call, or the length. It is not certain if the
 * text ends too soon to tell. */
size_t written_call_find(struct str text, bool *certain);

/* Reads from a certain opening, in text that is complete, and returns the length of what it
 * opens. If that is a call, it joins the draft, or fails it by being unreadable. */
size_t written_call_take(struct draft *draft, struct str text, bool *was_call);
