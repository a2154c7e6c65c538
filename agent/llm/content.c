#include "agent/llm/content.h"

#include "agent/llm/written_call.h"

#define THINK_OPEN STR("<think>")
#define THINK_CLOSE STR("</think>")
/* After more white space than this, a tag no longer leads. */
#define MAX_LEADING_SPACE 256

/* Each step takes what it can from the front of the pending text, and returns how much. */

static size_t leading_space(struct str text)
{
    struct str trimmed = str_trim(text);

    return trimmed.len ? (size_t)(trimmed.ptr - text.ptr) : text.len;
}

static size_t step_start(struct draft *draft, struct str text)
{
    size_t space = leading_space(text);
    struct str rest = str_from(text, space);

    if (str_starts(rest, THINK_OPEN)) {
        draft->chat.state = CONTENT_THINKING;
        if (!draft->chat.reasoning_form)
            draft->chat.reasoning_form = REASONING_TAGS;
        return space + THINK_OPEN.len;
    }
    if (!str_starts(THINK_OPEN, rest) || space > MAX_LEADING_SPACE)
        draft->chat.state = CONTENT_PROSE;
    return 0;
}

static void think(struct draft *draft, struct str text)
{
    buf_add(&draft->chat.reasoning, text);
    /* A model whose thinking is turned off still writes the tags, around blank lines. */
    if (!draft->chat.has_thought)
        text = str_from(text, leading_space(text));
    draft->chat.has_thought |= text.len > 0;
    draft_think(draft, text);
}

static size_t step_thinking(struct draft *draft, struct str text)
{
    size_t at = 0;

    while (at < text.len && !str_starts(THINK_CLOSE, str_slice(text, at, at + THINK_CLOSE.len)))
        at++;
    think(draft, str_slice(text, 0, at));
    if (text.len - at < THINK_CLOSE.len)
        return at;
    draft->chat.state = CONTENT_AFTER_THINKING;
    return at + THINK_CLOSE.len;
}

static size_t step_after_thinking(struct draft *draft, struct str text)
{
    size_t space = leading_space(text);

    if (space < text.len)
        draft->chat.state = CONTENT_PROSE;
    return space;
}

static size_t step_prose(struct draft *draft, struct str text)
{
    bool certain = false;
    size_t at = draft->tool_count ? written_call_find(text, &certain) : text.len;

    draft_say(draft, str_slice(text, 0, at));
    if (certain)
        draft->chat.state = CONTENT_HELD;
    return at;
}

static size_t step(struct draft *draft, struct str text)
{
    switch (draft->chat.state) {
    case CONTENT_START:
        return step_start(draft, text);
    case CONTENT_THINKING:
        return step_thinking(draft, text);
    case CONTENT_AFTER_THINKING:
        return step_after_thinking(draft, text);
    case CONTENT_PROSE:
        return step_prose(draft, text);
    default:
        return 0;
    }
}

void content_add(struct draft *draft, struct str delta)
{
    struct buf *pending = &draft->chat.pending;
    enum content_state before;

    if (!delta.len)
        return;
    draft_append(draft, pending, delta);
    do {
        before = draft->chat.state;
        buf_drop(pending, step(draft, buf_str(pending)));
    } while (draft->chat.state != before);
}

static void release_held(struct draft *draft, struct str rest)
{
    while (rest.len && !draft->fault) {
        bool certain;
        size_t at = written_call_find(rest, &certain);

        if (!certain)
            at = rest.len;
        draft_say(draft, str_slice(rest, 0, at));
        rest = str_from(rest, at);
        if (!certain)
            break;

        bool was_call;
        size_t length = written_call_take(draft, rest, &was_call);
        if (was_call)
            length += leading_space(str_from(rest, length));
        else
            draft_say(draft, str_slice(rest, 0, length));
        rest = str_from(rest, length);
    }
}

void content_finish(struct draft *draft)
{
    struct str rest = buf_str(&draft->chat.pending);

    if (draft->chat.state == CONTENT_THINKING)
        think(draft, rest);
    else if (draft->chat.state == CONTENT_HELD)
        release_held(draft, rest);
    else if (str_trim(rest).len)
        draft_say(draft, rest);
}
