#include "agent/llm/redact.h"

#include <ctype.h>

#include "base/utf8.h"

#define MAX_QUOTE 400
/* A run of a secret that is this long is hidden wherever it stands. A shorter secret is hidden
 * only as a whole word, or a placeholder key such as "x" would riddle the message. */
#define TELLING_RUN 10

static bool is_alnum_at(struct str text, size_t at)
{
    return at < text.len && isalnum((unsigned char)text.ptr[at]);
}

/* The length of the piece of the secret that starts at this offset, or 0. */
static size_t secret_at(struct str text, size_t at, struct str secret)
{
    struct str rest = str_from(text, at);
    size_t length = TELLING_RUN;

    if (secret.len < TELLING_RUN) {
        bool alone = !(at && is_alnum_at(text, at - 1)) && !is_alnum_at(rest, secret.len);

        return alone && str_starts(rest, secret) ? secret.len : 0;
    }
    while (length <= rest.len && str_contains(secret, str_slice(rest, 0, length)))
        length++;
    return length > TELLING_RUN ? length - 1 : 0;
}

/* Providers quote a wrong key with only its middle starred out. */
static size_t starred_word_at(struct str text, size_t at)
{
    struct str word, rest;

    if (at && text.ptr[at - 1] != ' ')
        return 0;
    str_cut(str_from(text, at), ' ', &word, &rest);
    return str_contains(word, STR("***")) ? word.len : 0;
}

void redact_add(struct buf *out, const struct endpoint *endpoint, struct str text)
{
    struct buf clean = { 0 };

    text = str_trim(text);
    /* One character past the limit is enough to earn the ellipsis. */
    for (size_t at = 0; at < text.len && clean.len <= MAX_QUOTE;) {
        size_t hidden = starred_word_at(text, at);
        size_t length = utf8_char_len(str_from(text, at));

        for (size_t i = 0; i < endpoint->secret_count; i++)
            hidden = max_size(hidden, secret_at(text, at, endpoint->secrets[i]));
        if (hidden)
            buf_puts(&clean, "[hidden]");
        else if (!length || iscntrl((unsigned char)text.ptr[at]))
            buf_putc(&clean, ' ');
        else
            buf_add(&clean, str_slice(text, at, at + length));
        at += hidden ? hidden : max_size(length, 1);
    }
    utf8_add_shortened(out, buf_str(&clean), MAX_QUOTE);
    buf_free(&clean);
}
