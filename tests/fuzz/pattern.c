/* grep's patterns and the shell's globs. Two bytes pick the syntax and the flags, the rest of the
 * first line is the pattern, with ; for a line break, and what follows is the text. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/utf8.h"
#include "sandbox/worker/expand.h"
#include "sandbox/worker/pattern/translate.h"
#include "sandbox/worker/text.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/support/jail_tree.h"

/* In the jail, the time limit ends what is slow for being long. */
#define MAX_PATTERN 64
#define MAX_TEXT 256
#define MAX_STEPS 10000

static const enum pattern_syntax syntaxes[] = { PATTERN_BASIC, PATTERN_EXTENDED, PATTERN_FIXED,
                                                PATTERN_PERL };

/* The translation with no short cut in it, for the interpreter alone. NULL if it is not valid. */
static pcre2_code *compile_plainly(struct str source, struct pattern_options options)
{
    struct arena arena = { 0 };
    struct translation plain = { 0 };
    pcre2_code *code = NULL;

    options.wants_matches = true;
    options.odd_cases = true;
    if (!translate(&arena, source, &options, &plain))
        code = pcre2_compile((PCRE2_SPTR)plain.regex.ptr, plain.regex.len,
                             PCRE2_UTF | PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NO_START_OPTIMIZE |
                                 PCRE2_NO_AUTO_POSSESS | (options.ignore_case ? PCRE2_CASELESS : 0),
                             &(int){ 0 }, &(PCRE2_SIZE){ 0 }, NULL);
    buf_free(&plain.regex);
    arena_free(&arena);
    return code;
}

/* Negative, and not PCRE2_ERROR_NOMATCH, if it cannot tell. */
static int match_plainly(const pcre2_code *code, struct str line, uint32_t flags)
{
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    pcre2_match_context *context = pcre2_match_context_create(NULL);

    pcre2_set_match_limit(context, MAX_STEPS);
    int result = pcre2_match(code, (PCRE2_SPTR)line.ptr, line.len, 0, flags, match, context);
    pcre2_match_context_free(context);
    pcre2_match_data_free(match);
    return result;
}

static void check_match(void *unread, struct str match)
{
    struct str *rest = unread;

    assert(match.len && match.ptr >= rest->ptr);
    assert(match.ptr + match.len <= rest->ptr + rest->len);
    *rest = str_from(*rest, (size_t)(match.ptr - rest->ptr) + match.len);
}

static void check_line(struct pattern *pattern, const struct pattern_options *options,
                       const pcre2_code *plain, struct str line, bool was_found)
{
    if (was_found && options->wants_matches)
        pattern_each_match(pattern, line, check_match, &(struct str){ line.ptr, line.len });
    if (!plain)
        return;
    if (was_found)
        assert(match_plainly(plain, line, 0) != PCRE2_ERROR_NOMATCH);
    else
        assert(match_plainly(plain, line, options->whole_words ? PCRE2_NOTEMPTY : 0) < 0);
}

/* Needles, the sweep of a whole text and shortened repeats must change no answer. */
static void check_pattern(struct str source, const struct pattern_options *options, struct str text)
{
    struct pattern *pattern = pattern_new(source, options);
    pcre2_code *plain = options->syntax == PATTERN_PERL ? NULL : compile_plainly(source, *options);

    while (text.len && !pattern_error(pattern)) {
        size_t found = pattern_find_line(pattern, text), at = 0;

        assert(found == text.len || found == text_line_start(text, found));
        for (size_t end; at <= found && at < text.len && !pattern_error(pattern); at = end) {
            end = text_line_end(text, at);
            check_line(pattern, options, plain, text_chomp(str_slice(text, at, end)), at == found);
        }
        text = str_from(text, at);
    }
    assert(!pattern_error(pattern) || utf8_valid(str_of(pattern_error(pattern))));
    pcre2_code_free(plain);
    pattern_free(pattern);
}

/* The arguments that the first word of the text stands for. */
static struct arguments expand(struct line *line, struct str text)
{
    struct script script = { 0 };
    struct arguments arguments = { 0 };

    if (!parse_script(line, text, &script) || !script.count || !script.commands[0].word_count ||
        !expand_word(line, script.commands[0].words[0], &arguments))
        arguments.count = 0;
    return arguments;
}

static void check_glob(struct str word)
{
    struct line line = { jail_tree(), jail_tree()->catalog };

    if (!str_contains(word, STR("'"))) {
        struct arguments quoted = expand(&line, arena_printf(&line.arena, "'%.*s'", STR_ARG(word)));

        assert(quoted.count == 1 && str_is(word, quoted.items[0]));
    }
    /* Without braces, a word becomes several only by naming files, in order. */
    struct arguments paths = expand(&line, word);
    for (size_t i = 0; paths.count > 1 && i < paths.count && !str_contains(word, STR("{")); i++) {
        assert(tree_find(line.cwd, str_of(paths.items[i])));
        assert(i == 0 || strcmp(paths.items[i - 1], paths.items[i]) < 0);
    }
    buf_free(&line.refusal);
    arena_free(&line.arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str text = fuzz_input(data, size), source;
    enum pattern_syntax syntax = syntaxes[fuzz_choose(&text, ARRAY_LEN(syntaxes))];
    unsigned flags = fuzz_choose(&text, 16);
    char lines[MAX_PATTERN];

    str_cut(text, '\n', &source, &text);
    /* The shell passes on nothing else. */
    if (source.len > MAX_PATTERN || text.len > MAX_TEXT || !utf8_valid(source) ||
        str_contains(source, STR("\0")))
        return 0;
    check_glob(source);
    for (size_t i = 0; i < source.len; i++)
        lines[i] = (char)(source.ptr[i] == ';' ? '\n' : source.ptr[i]);
    check_pattern((struct str){ lines, source.len },
                  &(struct pattern_options){ .syntax = syntax,
                                             .ignore_case = flags & 1,
                                             .odd_cases = pattern_needs_odd_cases(text),
                                             .whole_words = flags & 2,
                                             .whole_lines = flags & 4,
                                             .wants_matches = flags & 8 },
                  text);
    return 0;
}
