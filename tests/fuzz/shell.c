/* The jail's shell and commands, in this process. The first byte is a limit on the output. */
#include "sandbox/worker/shell.h"
#include "sandbox/protocol.h"
#include "sandbox/worker/text.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/support/jail_tree.h"

struct run {
    struct sink out, errors;
    int status;
};

static struct run run_within(size_t limit, struct str line)
{
    struct run run = { .out.limit = limit, .errors.limit = limit };

    run.status = shell_run(jail_tree(), line, &run.out, &run.errors);
    /* What the service requires of a worker's reply. */
    assert(run.status >= 0 && run.status <= UINT8_MAX);
    assert(sink_text(&run.out).len <= limit && sink_text(&run.errors).len <= limit);
    assert(sink_total_lines(&run.out) <= sink_total_bytes(&run.out));
    return run;
}

static void run_free(struct run *run)
{
    sink_free(&run->out);
    sink_free(&run->errors);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str line = fuzz_input(data, size);
    size_t limit = fuzz_choose(&line, 256);
    struct run whole = run_within(JAIL_MAX_OUTPUT, line), cut = run_within(limit, line);
    struct str text = sink_text(&whole.out);

    /* Nothing carries over from one line to the next, and a limit only shortens what is shown. */
    assert(cut.status == whole.status && str_starts(text, sink_text(&cut.out)));
    assert(sink_total_bytes(&cut.out) == sink_total_bytes(&whole.out));
    assert(sink_total_lines(&cut.out) == sink_total_lines(&whole.out));
    assert(text.len > limit || str_eq(text, sink_text(&cut.out)));
    if (!sink_overflowed(&whole.out))
        assert(sink_total_lines(&whole.out) ==
               text_count_newlines(text) + (text.len && !str_ends(text, STR("\n"))));
    run_free(&whole);
    run_free(&cut);
    return 0;
}
