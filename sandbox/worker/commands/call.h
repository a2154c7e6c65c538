/* One run of a command: its arguments, flags and streams. */
#pragma once

#include <getopt.h>

#include "sandbox/worker/line.h"
#include "sandbox/worker/sink.h"

/* In a flags string, takes -NUM as the flag of its first digit, with the rest in optarg. */
#define NUMBER_FLAGS "0::1::2::3::4::5::6::7::8::9::"
/* The values of flags that have no letter count up from here. */
#define FIRST_LONG_FLAG 256

struct input {
    struct str text;
    bool is_file;   /* Rather than a pipe or a folder. */
    bool is_folder; /* It opens, as in the real tools, but reads as empty with an error. */
};

struct call {
    struct line *line;
    const char *name;
    int argc;
    char **argv;
    bool has_input;
    struct input input;
    struct sink *out;
    struct sink *errors;
    bool failed; /* Whether an error has been reported. */
};

struct flags {
    const char *letters; /* For getopt, with a leading colon. */
    const struct option *words;
};

struct operands {
    const char *const *items;
    size_t count;
    bool implied;
};

/* The next flag, with its value in optarg. 0 after the last, or once the line has been refused,
 * as it is for an unknown flag. */
int call_next_flag(struct call *call, const struct flags *flags);
/* The whole number of a -NUM flag. */
struct str call_number_flag(struct call *call, int flag);
/* Accepts the values of --color that give no colour in a pipe. */
void call_color_flag(struct call *call);
/* What follows the flags, or else the one implied operand. None once the line is refused. */
struct operands call_operands(struct call *call, const char *implied);

/* Writes "NAME: message" to standard error. Returns false. */
PRINTF_LIKE(2, 3) bool call_error(struct call *call, const char *format, ...);
/* These three report their own failures. */
const struct node *call_find(struct call *call, const char *path);
MUST_USE bool call_open_file(struct call *call, const char *path, struct input *input);
/* Takes "-" as standard input, which can be read once. */
MUST_USE bool call_open(struct call *call, const char *operand, struct input *input);
