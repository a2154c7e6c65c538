#include "agent/llm/retry.h"

#include <curl/curl.h>
#include <time.h>

#define FIRST_WAIT_MS 500u
/* Keeps an absurd header within the range of an integer. */
#define YEAR_MS 31536e6

static bool read_number(struct str header, double scale, double *ms)
{
    char *end;

    if (!header.len)
        return false;
    *ms = strtod(header.ptr, &end) * scale;
    return end == header.ptr + header.len;
}

static bool read_date(struct str header, double *ms)
{
    time_t date = header.len ? curl_getdate(header.ptr, NULL) : -1;

    *ms = difftime(date, time(NULL)) * 1000;
    return date >= 0;
}

struct retry_advice retry_read_advice(const struct net_head *head)
{
    struct str verdict = net_head_get(head, "x-should-retry");
    struct retry_advice advice = { str_is(verdict, "true"), str_is(verdict, "false") };
    struct str after = net_head_get(head, "retry-after");
    double ms = 0;

    if (read_number(net_head_get(head, "retry-after-ms"), 1, &ms) ||
        read_number(after, 1000, &ms) || read_date(after, &ms))
        advice.has_wait = ms >= 0;
    if (advice.has_wait)
        advice.wait_ms = (uint64_t)(ms < YEAR_MS ? ms : YEAR_MS);
    return advice;
}

bool retry_suits_response(int status, enum cause cause, const struct retry_advice *advice)
{
    /* llama.cpp gives the last two a status of 500. */
    bool permanent = cause == CAUSE_QUOTA || cause == CAUSE_CONTEXT || cause == CAUSE_NO_TOOLS;

    if (permanent || advice->forbidden || advice->wait_ms > RETRY_LONGEST_WAIT_MS)
        return false;
    return advice->urged || status == 408 || status == 409 || status == 429 || status >= 500;
}

bool retry_suits_fault(enum net_fault fault)
{
    return fault == NET_NO_HOST || fault == NET_UNREACHABLE || fault == NET_TLS ||
           fault == NET_BROKEN;
}

uint64_t retry_wait_ms(unsigned retries, const struct retry_advice *advice)
{
    uint32_t backoff = FIRST_WAIT_MS << retries;

    return advice->has_wait ? advice->wait_ms : backoff - arc4random_uniform(backoff / 4);
}
