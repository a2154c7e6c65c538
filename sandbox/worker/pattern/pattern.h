/* grep's patterns, matched against whole texts rather than line by line. */
#pragma once

#include "base/str.h"

struct pattern;

/* Each is the letter of its flag. */
enum pattern_syntax {
    PATTERN_BASIC = 'G',
    PATTERN_EXTENDED = 'E',
    PATTERN_FIXED = 'F',
    PATTERN_PERL = 'P',
};

struct pattern_options {
    enum pattern_syntax syntax;
    bool ignore_case;
    bool odd_cases; /* pattern_needs_odd_cases holds for some text to be searched. */
    bool whole_words;
    bool whole_lines;
    bool wants_matches; /* pattern_each_match will be called. */
};

/* Whether text has one of the few letters, like the dotless i, whose other case is ASCII. Without
 * them, ignoring case is much faster. */
bool pattern_needs_odd_cases(struct str text);

/* Each line of source is an alternative. Check pattern_error before use. */
struct pattern *pattern_new(struct str source, const struct pattern_options *options);
void pattern_free(struct pattern *pattern);
/* NULL, or why it could not be compiled or a search had to stop. */
const char *pattern_error(const struct pattern *pattern);

/* The offset of the first line that matches, or text's length. */
size_t pattern_find_line(struct pattern *pattern, struct str text);
/* Gives each match in a line that is not empty. */
void pattern_each_match(struct pattern *pattern, struct str line,
                        void (*on_match)(void *ctx, struct str match), void *ctx);
