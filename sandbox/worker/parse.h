/* Splits a command line into commands. */
#pragma once

#include "sandbox/worker/line.h"

/* Quotes are gone from the text, and punctuation that was quoted has a backslash before it. That
 * is the form in which fnmatch takes a pattern. */
struct word {
    struct str text;
    bool quoted; /* In any part. */
};

enum redirect_kind {
    REDIRECT_INPUT,
    REDIRECT_DISCARD, /* fd>/dev/null */
    REDIRECT_MERGE,   /* fd>&target_fd */
};

struct redirect {
    enum redirect_kind kind;
    int fd;
    int target_fd;
    struct word file;
};

/* What follows a command. */
enum joint {
    JOINT_END,
    JOINT_PIPE,
    JOINT_AND,
    JOINT_OR,
};

struct command {
    struct word *words;
    size_t word_count;
    struct redirect *redirects;
    size_t redirect_count;
    enum joint joint;
};

/* The last command ends in JOINT_END. */
struct script {
    struct command *commands;
    size_t count;
};

MUST_USE bool parse_script(struct line *line, struct str text, struct script *script);
