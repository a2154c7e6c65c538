#pragma once

/* cmocka needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/str.h"

/* The exit status that reports a whole test program as skipped. */
#define TEST_SKIPPED 77

#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void assert_str(struct str actual, const char *expected)
{
    if (!str_is(actual, expected))
        fail_msg("got \"%.*s\", expected \"%s\"", STR_ARG(actual), expected);
}

static inline void assert_str_has(struct str actual, const char *part)
{
    if (!str_contains(actual, str_of(part)))
        fail_msg("\"%.*s\" lacks \"%s\"", STR_ARG(actual), part);
}
