/* Runs generated command lines in the jail and in bash with GNU's tools, over the same files, and
 * compares standard output and status. ASSAY_TEST_SEED picks other files and lines. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/unit/sandbox/grammar.h"
#include "tests/unit/sandbox/rig.h"

#define MAX_REPORTED 10
#define MAX_SHOWN 300

static const char *const paths[] = {
    "README.md",
    "glossary.yaml",
    "tables.md",
    "my notes.txt",
    "empty.md",
    "unended.txt",
    "tables/orders.yaml",
    "tables/customers.yaml",
    "tables/items.yml",
    "données/été.yaml",
    ".hidden",
    "tables/old/Orders.YAML",
    ".git/HEAD",
    "tables-2/a.yaml",
};

struct trial {
    const char *line;    /* The grammar of a line of a file. */
    const char *command; /* The grammar of a command line. */
    size_t count;
    bool any_order; /* GNU's tools walk a folder in whatever order the disk gives. */
};

struct comparison {
    struct rig rig;
    uint64_t seed;
    char folder[sizeof(SCRATCH_TEMPLATE)];
    struct arena arena;
};

static const char *in_folder(struct comparison *run, const char *name)
{
    return arena_printf(&run->arena, "%s/%s", run->folder, name).ptr;
}

static struct str generate(struct comparison *run, const char *grammar, size_t times)
{
    struct buf text = { 0 };

    while (times--)
        grammar_expand(&run->seed, grammar, &text);
    struct str copy = arena_copy(&run->arena, buf_str(&text));
    buf_free(&text);
    return copy;
}

static void make_files(struct comparison *run, const char *line)
{
    struct catalog_file files[ARRAY_LEN(paths)];

    for (size_t i = 0; i < ARRAY_LEN(paths); i++) {
        struct str path = str_of(paths[i]);
        size_t lines = str_is(path, "empty.md") ? 0 : 5 + grammar_random(&run->seed, 60);

        files[i] = (struct catalog_file){ path, generate(run, line, lines) };
        if (str_is(path, "unended.txt"))
            files[i].text = arena_printf(&run->arena, "%sorder", files[i].text.ptr);
        scratch_write(arena_printf(&run->arena, "%s/catalog/%s", run->folder, path.ptr).ptr,
                      files[i].text);
    }
    rig_open(&run->rig, &(struct jail_config){ 0 }, files, ARRAY_LEN(files));
}

static void add_replaced(struct buf *out, struct str text, struct str from, struct str to)
{
    for (const char *found; (found = memmem(text.ptr, text.len, from.ptr, from.len));) {
        size_t at = (size_t)(found - text.ptr);

        buf_add(out, str_slice(text, 0, at));
        buf_add(out, to);
        text = str_from(text, at + from.len);
    }
    buf_add(out, text);
}

/* Appends each command's output, a NUL, its status and a NUL. */
static void run_in_bash(struct comparison *run, const struct str *commands, size_t count,
                        struct buf *results)
{
    /* In the jail every file is text. */
    static const char script[] = "grep() { command grep -a \"$@\"; }\n"
                                 "while IFS= read -r -d '' line; do\n"
                                 "    cd \"$0/catalog\"; eval \"$line\" </dev/null\n"
                                 "    printf '\\0%d\\0' $?\n"
                                 "done <\"$0/commands\" >\"$0/results\" 2>/dev/null\n";
    char *argv[] = { "bash", "--norc", "-c", (char *)script, run->folder, NULL };
    char *environment[] = { "PATH=/usr/bin:/bin", "LC_ALL=C.UTF-8", NULL };
    struct buf text = { 0 };
    struct err err;
    pid_t bash;
    int status;

    for (size_t i = 0; i < count; i++) {
        add_replaced(&text, commands[i], STR("/catalog"), str_of(in_folder(run, "catalog")));
        buf_putc(&text, '\0');
    }
    scratch_write(in_folder(run, "commands"), buf_str(&text));
    assert_int_equal(posix_spawnp(&bash, "bash", NULL, NULL, argv, environment), 0);
    assert_int_equal(waitpid(bash, &status, 0), bash);
    assert_int_equal(status, 0);
    text.len = 0;
    assert_true(file_read(in_folder(run, "results"), 1024 * MIB, &text, &err));
    add_replaced(results, buf_str(&text), str_of(run->folder), STR(""));
    buf_free(&text);
}

static int compare_lines(const void *a, const void *b)
{
    return str_cmp(*(const struct str *)a, *(const struct str *)b);
}

static struct str sorted(struct arena *arena, struct str text)
{
    struct str *lines = NULL, line;
    size_t count = 0;
    char *start = arena_alloc(arena, text.len + 1), *end = start;

    while (str_next(&text, '\n', &line))
        *ARENA_PUSH(arena, lines, count) = line;
    if (count)
        qsort(lines, count, sizeof(*lines), compare_lines);
    for (size_t i = 0; i < count; i++) {
        end = mempcpy(end, lines[i].ptr, lines[i].len);
        *end++ = '\n';
    }
    return (struct str){ start, (size_t)(end - start) };
}

static void report(const char *command, struct jail_output jail, struct str out, uint64_t status)
{
    size_t same = 0;

    for (size_t i = 0; i < out.len && i < jail.out.len && out.ptr[i] == jail.out.ptr[i]; i++)
        same = out.ptr[i] == '\n' ? i + 1 : same;
    fprintf(stderr,
            "$ %s\n--- bash, status %d, from byte %zu\n%.*s\n--- jail, status %d\n%.*s\n%s\n",
            command, (int)status, same, STR_ARG(str_slice(out, same, same + MAX_SHOWN)),
            jail.status, STR_ARG(str_slice(jail.out, same, same + MAX_SHOWN)), jail.errors.ptr);
}

static void compare(struct trial trial)
{
    const char *seed = getenv("ASSAY_TEST_SEED");
    struct comparison run = { .seed = seed ? strtoull(seed, NULL, 10) : 1,
                              .folder = SCRATCH_TEMPLATE };
    struct str *commands = ARENA_NEW(&run.arena, struct str, trial.count);
    struct buf results = { 0 };
    size_t differences = 0, with_output = 0;

    assert_non_null(mkdtemp(run.folder));
    make_files(&run, trial.line);
    for (size_t i = 0; i < trial.count; i++)
        commands[i] = generate(&run, trial.command, 1);
    run_in_bash(&run, commands, trial.count, &results);

    struct str rest = buf_str(&results), out, digits;
    for (size_t i = 0; i < trial.count; i++) {
        struct jail_output jail = rig_run(&run.rig, commands[i].ptr);
        uint64_t status = 0;

        assert_true(str_cut(rest, '\0', &out, &rest) && str_cut(rest, '\0', &digits, &rest) &&
                    str_to_u64(digits, &status));
        if (trial.any_order) {
            out = sorted(&run.arena, out);
            jail.out = sorted(&run.arena, jail.out);
        }
        with_output += out.len > 0;
        if ((!str_eq(out, jail.out) || (int)status != jail.status) && differences++ < MAX_REPORTED)
            report(commands[i].ptr, jail, out, status);
    }
    rig_close(&run.rig);
    scratch_remove(run.folder);
    buf_free(&results);
    arena_free(&run.arena);
    assert_int_equal(differences, 0);
    /* Agreeing on nothing at all would show little. */
    assert_true(with_output > trial.count / 2);
}

TEST(reading_and_listing)
{
    compare((struct trial){ "«line»", "«reader»", 1000 });
}

TEST(grep)
{
    compare((struct trial){ "«line»", "«grep»", 1500 });
}

TEST(recursive_grep)
{
    compare((struct trial){ "«line»", "«recursive grep»", 600, .any_order = true });
}

TEST(runs_of_classes)
{
    compare((struct trial){ "«line»", "«class grep»", 300, .any_order = true });
}

TEST(find)
{
    compare((struct trial){ "«line»", "«find»", 500, .any_order = true });
}

TEST(shell)
{
    compare((struct trial){ "«line»", "«list»", 800 });
}

TEST(reading_crlf_and_broken_utf8)
{
    compare((struct trial){ "«odd line»", "«reader»", 300 });
}

TEST(searching_crlf_and_broken_utf8)
{
    compare((struct trial){ "«odd line»", "«odd grep»", 300, .any_order = true });
}

TEST(words_that_may_be_empty)
{
    compare((struct trial){ "«line»", "«word grep»", 150, .any_order = true });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_and_listing),
        cmocka_unit_test(grep),
        cmocka_unit_test(recursive_grep),
        cmocka_unit_test(runs_of_classes),
        cmocka_unit_test(find),
        cmocka_unit_test(shell),
        cmocka_unit_test(reading_crlf_and_broken_utf8),
        cmocka_unit_test(searching_crlf_and_broken_utf8),
        cmocka_unit_test(words_that_may_be_empty),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
