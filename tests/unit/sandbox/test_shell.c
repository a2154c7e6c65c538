/* What the comparison with bash cannot show: messages, limits and deliberate differences. */
#include "tests/unit/sandbox/grammar.h"
#include "tests/unit/sandbox/rig.h"

#define BIG_LINES 100000
#define BIG_LINE "123456789\n"

static struct rig rig;

static const char *repeated(const char *before, const char *piece, size_t times, const char *after)
{
    struct buf text = { 0 };

    buf_puts(&text, before);
    while (times--)
        buf_puts(&text, piece);
    buf_puts(&text, after);
    struct str copy = arena_copy(&rig.arena, buf_str(&text));
    buf_free(&text);
    return copy.ptr;
}

static int open_rig(void **state)
{
    struct buf big = { 0 };

    (void)state;
    for (size_t i = 0; i < BIG_LINES; i++)
        buf_puts(&big, BIG_LINE);
    const struct catalog_file files[] = {
        { STR("tables/orders.yaml"), STR("name: orders\nrows: 42\n") },
        { STR("tables/windows.yaml"), STR("\xEF\xBB\xBFname: items\r\n\r\nrows: 7\r\n") },
        { STR("binary"), STR("a\0b\ncaf\xE9\n") },
        { STR("big"), buf_str(&big) },
    };
    rig_open(&rig, &(struct jail_config){ .timeout_ms = 120000 }, files, ARRAY_LEN(files));
    buf_free(&big);
    return 0;
}

static int close_rig(void **state)
{
    (void)state;
    rig_close(&rig);
    return 0;
}

static void expect_output(const char *command, const char *out)
{
    struct jail_output output = rig_run(&rig, command);

    assert_str(output.errors, "");
    assert_str(output.out, out);
    assert_int_equal(output.status, 0);
}

static void expect_failure(const char *command, int status, const char *part)
{
    struct jail_output output = rig_run(&rig, command);

    assert_str_has(output.errors, part);
    assert_str(output.out, "");
    assert_int_equal(output.status, status);
}

static struct jail_output run_within(size_t max_output, const char *command)
{
    rig.max_output = max_output;
    struct jail_output output = rig_run(&rig, command);
    rig.max_output = RIG_MAX_OUTPUT;
    return output;
}

TEST(only_the_catalog_exists)
{
    expect_output("", "");
    expect_output("ls /; cd ../../..; pwd", "catalog\n/\n");
    expect_output("pwd", "/catalog\n");
    expect_output("find / -type d", "/\n/catalog\n/catalog/tables\n");
    expect_output("echo /*/t*", "/catalog/tables\n");
}

TEST(failures_name_the_cause)
{
    expect_failure("cat nope", 1, "cat: nope: No such file or directory\n");
    expect_failure("cat tables", 1, "cat: tables: Is a directory\n");
    expect_failure("ls big/x", 2, "ls: big/x: Not a directory\n");
    expect_failure("cd big", 1, "cd: big: Not a directory\n");
    expect_failure("wc < tables/*", 1, "ambiguous redirect");
    expect_failure("grep", 2, "a pattern is needed");
    expect_failure("grep orders", 2, "add -r");
    expect_failure("grep '- name' big", 2, "put -- before");
    expect_failure("cat", 2, "Name a file");
    expect_failure("head -n", 2, "head: -n needs a value");
    expect_failure("head -n ten big", 2, "`ten` is not a count");
    expect_failure("grep -A x y big", 2, "`x` is not a number");
    expect_failure("grep -EF x big", 2, "only one of");
    expect_failure("find . -name", 2, "-name needs a value");
    expect_failure("find . -name tables/*", 2, "a pattern needs quotes");
    expect_failure("find . -type x", 2, "takes f or d");
    expect_failure("find . -maxdepth x", 2, "takes a number");
    expect_failure("find . \\( -empty", 2, "never closed");
    expect_failure("find . -empty \\)", 2, "closes nothing");
    expect_failure("find . -empty -o", 2, "a test must follow `-o`");
    expect_failure("echo 'open", 2, "the quote ' is never closed");
    expect_failure("ls |", 2, "ends too early");
    expect_failure("ls; ; ls", 2, "syntax error near `; ls`");
}

TEST(bad_patterns_are_explained)
{
    expect_failure("grep '[a' big", 2, "[ is never closed");
    expect_failure("grep '[z-a]' big", 2, "runs backwards");
    expect_failure("grep '[:digit:]' big", 2, "[[:space:]]");
    expect_failure("grep '[[:number:]]' big", 2, "no such character class");
    expect_failure("grep -E 'sum(' big", 2, "( is never closed");
    expect_failure("grep 'a\\)' big", 2, "closes nothing");
    expect_failure("grep 'a\\{1' big", 2, "starts no repeat");
    expect_failure("grep -E 'a{3,2}' big", 2, "out of order");
    expect_failure("grep 'a\\' big", 2, "ends in a backslash");
    expect_failure("grep 'a\\1' big", 2, "not valid");
    expect_failure("grep -E '\\1(a)' big", 2, "not valid before its group");
    expect_failure("grep -E '^*a' big", 2, "a repeat follows an anchor");
    expect_failure("grep -E '{2}a' big", 2, "or nothing");
    expect_failure("grep -E '\\d+' big", 2, "\\d needs -P");
    expect_failure("grep -E '(?i)a' big", 2, "needs -P");
    expect_failure(repeated("echo ", "a", 60, "b | grep -cP '^(a|aa)+$'"), 2, "too much work");
}

TEST(what_is_unsupported_names_what_is_supported)
{
    static const char *const syntax[] = {
        "echo $(ls)",     "echo `ls`",
        "echo \"$HOME\"", "echo $?",
        "echo $'a'",      "ls > out",
        "ls >> out",      "cat <<EOF",
        "ls &",           "(ls)",
        "cat <(ls)",      "ls ~",
        "ls 3>/dev/null", "for f in *; do cat $f; done",
    };

    for (size_t i = 0; i < ARRAY_LEN(syntax); i++)
        expect_failure(syntax[i], 2, "is not supported. This read-only shell has ls, cat, grep");
    expect_failure("sed -n 1p big", 127, "`sed` is not supported. This read-only shell has ls");
    expect_failure("ls -lZ", 2, "ls: the flag -Z is not supported. Supported: -1 -l -a");
    expect_failure("tail -f big", 2, "-f is not supported. Supported: -n -c -q -v -NUM\n");
    expect_failure("grep --null x big", 2, "--null is not supported");
    expect_failure("grep -z x big", 2, "--include --exclude");
    expect_failure("ls --color=always", 2, "Supported: never, auto");
    expect_failure("find . -exec cat {} \\;", 2, "-exec is not supported here. Supported: -name");
    expect_failure("echo -e '\\x41'", 2, "\\x is not supported");
}

TEST(nothing_hides_a_refusal)
{
    expect_failure("cat big | awk 1 | head", 127, "`awk`");
    expect_failure("sort big 2>/dev/null || echo none", 127, "`sort`");
    expect_failure("grep -sz x big 2>&1 | wc -l; true", 2, "-z");
    assert_str(rig_run(&rig, "echo before; rm big; echo after").out, "before\n");
}

TEST(limits_are_refusals)
{
    expect_failure(repeated("echo ", "a", 64 * KIB, ""), 2, "longer than 64 KiB");
    expect_failure("echo {1..999999999}", 2, "too many words");
    expect_failure(repeated("echo ", "{a,b}", 40, ""), 2, "too many words");
    expect_failure(repeated("echo ", "{", 10000, ""), 2, "more than 64 braces");
    expect_failure(repeated("echo ", "{.,..}/*/../", 30, ""), 2, "too many");
    expect_failure(repeated("find . ", "! ", 10000, "-empty"), 2, "nested");
    expect_failure(repeated("grep -E '", "(", 10000, "' big"), 2, "nested");
    expect_failure(repeated("grep 'a", "*", 10000, "' big"), 2, "too many repeats");
    expect_failure(repeated("cat", " big", 70, " | wc -l"), 2, "more than 64 MiB");
    expect_failure("echo \xFF", 2, "UTF-8");
    assert_str_has(rig_wait(rig_start(&rig, "ann", STR("ls\0x")))->output.errors, "NUL");
    expect_output(repeated("echo a", " | cat", 10000, ""), "a\n");
}

TEST(cut_output_is_still_counted)
{
    struct jail_output output = run_within(25, "cat big");

    assert_str(output.out, BIG_LINE BIG_LINE);
    assert_int_equal(output.total_bytes, BIG_LINES * strlen(BIG_LINE));
    assert_int_equal(output.total_lines, BIG_LINES);

    output = run_within(5, "echo -n éééé");
    assert_str(output.out, "éé");
    assert_int_equal(output.total_bytes, 8);
    assert_int_equal(output.total_lines, 1);

    assert_str(run_within(4, "echo abc").out, "abc\n");
    assert_str(run_within(10, "cat big | wc -l").out, "100000\n");
    assert_int_equal(run_within(0, "ls; ls nope").total_lines, 3);
}

TEST(cut_errors_say_so_and_keep_the_refusal)
{
    struct str errors = run_within(400, "cat {1..100}; sed").errors;

    assert_str_has(errors, "cat: 1: No such file");
    assert_str_has(errors, "bytes of errors were cut short\nsh: the command `sed`");
    assert_true(str_ends(errors, STR("2>&1.\n")));
}

TEST(long_listings_show_sizes)
{
    expect_output("ls -la /catalog", "total 996\n"
                                     "dr-xr-xr-x 1 assay assay    4096 Jan  1  1970 .\n"
                                     "dr-xr-xr-x 1 assay assay    4096 Jan  1  1970 ..\n"
                                     "-r--r--r-- 1 assay assay 1000000 Jan  1  1970 big\n"
                                     "-r--r--r-- 1 assay assay       9 Jan  1  1970 binary\n"
                                     "dr-xr-xr-x 1 assay assay    4096 Jan  1  1970 tables\n");
    expect_output("ls -lhd big tables", "-r--r--r-- 1 assay assay 977K Jan  1  1970 big\n"
                                        "dr-xr-xr-x 1 assay assay 4.0K Jan  1  1970 tables\n");
}

TEST(files_saved_on_windows_match_as_others_do)
{
    expect_output("grep -rc '^name: [a-z]*$' tables",
                  "tables/orders.yaml:1\ntables/windows.yaml:1\n");
    expect_output("grep -nx 'rows: 7' tables/windows.yaml", "3:rows: 7\r\n");
    expect_output("grep -cP '\\d$' tables/windows.yaml", "1\n");
    expect_output("grep -vc '^$' tables/windows.yaml", "2\n");
}

TEST(every_file_is_text)
{
    expect_output("grep caf binary; grep -c b binary", "caf\xE9\n1\n");
}

TEST(a_long_line_does_not_exhaust_the_matcher)
{
    expect_output(repeated("echo ", "ab", 20000, " | grep -cE '^(a|b)*$'"), "1\n");
}

TEST(nested_repeats_are_still_answered)
{
    expect_output(repeated("echo -e '", "a", 60, "b\\naaa' | grep -nE '^(a|aa)+$'"), "2:aaa\n");
    expect_output(repeated("echo '", "a", 60, "b aac' | grep -oE '(a|aa)+c'"), "aac\n");
}

/* rig_run fails if the worker dies, as it does on a sanitizer's finding or a forbidden call. */
TEST(damaged_command_lines_never_kill_the_worker)
{
    static const char noise[] = "\\'\"[](){}|&;<>*?$^-,.:0 \n";
    struct buf command = { 0 };
    uint64_t seed = 1;

    for (size_t i = 0; i < 5000; i++) {
        command.len = 0;
        grammar_expand(&seed, i % 4 ? "«list»" : "«find»", &command);
        for (uint64_t left = 1 + grammar_random(&seed, 3); left > 0; left--)
            command.ptr[grammar_random(&seed, command.len)] =
                noise[grammar_random(&seed, sizeof(noise) - 1)];
        run_within(100, buf_cstr(&command));
    }
    buf_free(&command);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_catalog_exists),
        cmocka_unit_test(failures_name_the_cause),
        cmocka_unit_test(bad_patterns_are_explained),
        cmocka_unit_test(what_is_unsupported_names_what_is_supported),
        cmocka_unit_test(nothing_hides_a_refusal),
        cmocka_unit_test(limits_are_refusals),
        cmocka_unit_test(cut_output_is_still_counted),
        cmocka_unit_test(cut_errors_say_so_and_keep_the_refusal),
        cmocka_unit_test(long_listings_show_sizes),
        cmocka_unit_test(files_saved_on_windows_match_as_others_do),
        cmocka_unit_test(every_file_is_text),
        cmocka_unit_test(a_long_line_does_not_exhaust_the_matcher),
        cmocka_unit_test(nested_repeats_are_still_answered),
        cmocka_unit_test(damaged_command_lines_never_kill_the_worker),
    };

    return cmocka_run_group_tests(tests, open_rig, close_rig);
}
