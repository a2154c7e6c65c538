#include "cli/consent.h"

#include <stdio.h>

#include "cli/command.h"
#include "cli/verdict.h"

struct consent_request {
    struct str id;
    struct str description;
};

void consent_note(struct consent *consent, const struct turn_summary *summary)
{
    struct buf text = { 0 };

    consent->requests = NULL;
    consent->count = 0;
    for (size_t i = 0; i < summary->approval_count; i++, text.len = 0) {
        verdict_write_approval(&text, &summary->approvals[i]);
        *ARENA_PUSH(&consent->arena, consent->requests, consent->count) = (struct consent_request){
            arena_copy(&consent->arena, summary->approvals[i].id),
            arena_copy(&consent->arena, buf_str(&text)),
        };
    }
    buf_free(&text);
}

/* ptr is NULL at the end of the input. */
static struct str read_line(struct consent *consent)
{
    struct buf line = { 0 };
    struct str kept = { 0 };

    for (int c = 0; c != '\n' && consent->bytes_read <= COMMAND_MAX_INPUT && (c = getchar()) != EOF;
         consent->bytes_read++)
        buf_putc(&line, (char)c);
    if (line.len)
        kept = arena_copy(&consent->arena, buf_str(&line));
    buf_free(&line);
    return kept;
}

static struct str read_statement(struct consent *consent)
{
    struct buf sql = { 0 };

    fputs("Type the statement, and end with an empty line:\n", stderr);
    for (struct str line; str_trim(line = read_line(consent)).len;)
        buf_add(&sql, line);
    struct str kept = arena_copy(&consent->arena, str_trim(buf_str(&sql)));
    buf_free(&sql);
    return kept;
}

static bool decide(struct consent *consent, struct turn_decision *decision)
{
    for (;;) {
        fputs("Run it? [y]es, [n]o or [e]dit: ", stderr);

        struct str line = read_line(consent), word = str_trim(line);
        if (!line.ptr)
            return false;
        if (str_is_nocase(word, "n") || str_is_nocase(word, "no"))
            return true;
        if (str_is_nocase(word, "e") || str_is_nocase(word, "edit"))
            decision->sql = read_statement(consent);
        if (consent->bytes_read > COMMAND_MAX_INPUT)
            return false;
        decision->approved =
            decision->sql.len || str_is_nocase(word, "y") || str_is_nocase(word, "yes");
        if (decision->approved)
            return true;
        decision->sql.ptr = NULL;
    }
}

const struct turn_decision *consent_ask(struct consent *consent)
{
    struct turn_decision *decisions =
        ARENA_NEW(&consent->arena, struct turn_decision, consent->count);

    for (size_t i = 0; i < consent->count; i++) {
        fputs(consent->requests[i].description.ptr, stderr);
        decisions[i].id = consent->requests[i].id;
        if (!decide(consent, &decisions[i])) {
            fputc('\n', stderr);
            return NULL;
        }
    }
    return decisions;
}
