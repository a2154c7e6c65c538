#include "sandbox/worker/pattern/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/utf8.h"
#include "sandbox/worker/pattern/translate.h"
#include "sandbox/worker/text.h"

#define JIT_STACK_START (32 * KIB)
#define JIT_STACK_MAX (16 * MIB)
#define HEAP_LIMIT_KIB (64 * KIB)
#define DFA_WORKSPACE 4096
/* A shorter needle stops at so many lines that PCRE2's own sweep is faster. */
#define SHORTEST_USEFUL_NEEDLE 2

struct pattern {
    struct arena arena;
    const char *error;
    struct needles needles; /* If there are any, every match holds one. */
    pcre2_code *code;       /* NULL if finding a needle is all it takes. */
    pcre2_code *longest;    /* For the DFA matcher, where the first match may not be the longest. */
    bool jit;
    bool sweeps; /* Whether code can be run over many lines at once. */
    pcre2_match_data *match;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
};

bool pattern_needs_odd_cases(struct str text)
{
    struct needles odd = { 0 };

    needles_add(&odd, STR("\u0131")); /* Dotless i. */
    needles_add(&odd, STR("\u017F")); /* Long s. */
    needles_add(&odd, STR("\u212A")); /* Kelvin sign. */
    return needles_find(&odd, text) < text.len;
}

static void fail(struct pattern *pattern, const char *what, int code, const char *remedy)
{
    PCRE2_UCHAR reason[256];

    pcre2_get_error_message(code, reason, sizeof(reason));
    pattern->error = arena_printf(&pattern->arena, "%s (%s). %s", what, reason, remedy).ptr;
}

static pcre2_code *compile(struct pattern *pattern, struct str source,
                           const struct pattern_options *options, uint32_t flags)
{
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    bool perl = options->syntax == PATTERN_PERL;
    PCRE2_SIZE offset;
    int error;

    flags |= PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C | (perl ? 0 : PCRE2_MULTILINE) |
             (options->ignore_case ? PCRE2_CASELESS : 0);
    /* A Perl pattern sees one line at a time, and its $ must allow for a carriage return. */
    pcre2_set_newline(context, perl ? PCRE2_NEWLINE_ANYCRLF : PCRE2_NEWLINE_LF);

    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)source.ptr, source.len, flags, &error, &offset, context);
    if (!code)
        fail(pattern, "the pattern is not valid", error, "Use -F to search for plain text.");
    pcre2_compile_context_free(context);
    return code;
}

static void prepare_matcher(struct pattern *pattern, const struct translation *translation,
                            const struct pattern_options *options)
{
    struct str source = buf_str(&translation->regex);

    pattern->code = compile(pattern, source, options, PCRE2_MATCH_INVALID_UTF);
    if (!pattern->code)
        return;
    if (options->wants_matches && translation->has_choices)
        pattern->longest = compile(pattern, source, options, PCRE2_NO_AUTO_POSSESS);
    /* This fails where the host refuses executable memory, and the interpreter takes over. That
     * checks all of its subject's UTF-8 on every call, so it is given single lines. */
    pattern->jit = pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE) == 0;
    pattern->sweeps = pattern->jit && options->syntax != PATTERN_PERL;
    pattern->match = pcre2_match_data_create(1, NULL);
    pattern->context = pcre2_match_context_create(NULL);
    pcre2_set_heap_limit(pattern->context, HEAP_LIMIT_KIB);
}

struct pattern *pattern_new(struct str source, const struct pattern_options *options)
{
    struct pattern *pattern = NEW(struct pattern);
    struct translation translation = { 0 };

    pattern->error = translate(&pattern->arena, source, options, &translation);
    if (!pattern->error) {
        const struct literals *required = &translation.required;
        bool needles_suffice = required->whole && required->count && !options->wants_matches;

        pattern->needles.ignore_case = options->ignore_case;
        if (needles_suffice || required->shortest >= SHORTEST_USEFUL_NEEDLE) {
            for (size_t i = 0; i < required->count; i++)
                needles_add(&pattern->needles, required->items[i]);
        }
        if (!needles_suffice)
            prepare_matcher(pattern, &translation, options);
    }
    buf_free(&translation.regex);
    return pattern;
}

void pattern_free(struct pattern *pattern)
{
    pcre2_code_free(pattern->code);
    pcre2_code_free(pattern->longest);
    pcre2_match_data_free(pattern->match);
    pcre2_match_context_free(pattern->context);
    pcre2_jit_stack_free(pattern->stack);
    arena_free(&pattern->arena);
    free(pattern);
}

const char *pattern_error(const struct pattern *pattern)
{
    return pattern->error;
}

static bool run(struct pattern *pattern, struct str subject, size_t from)
{
    int result = (pattern->jit ? pcre2_jit_match
                               : pcre2_match)(pattern->code, (PCRE2_SPTR)subject.ptr, subject.len,
                                              from, 0, pattern->match, pattern->context);

    /* Few patterns outgrow the default stack, and a larger one costs system calls. */
    if (result == PCRE2_ERROR_JIT_STACKLIMIT && !pattern->stack &&
        (pattern->stack = pcre2_jit_stack_create(JIT_STACK_START, JIT_STACK_MAX, NULL))) {
        pcre2_jit_stack_assign(pattern->context, NULL, pattern->stack);
        return run(pattern, subject, from);
    }
    if (result < 0 && result != PCRE2_ERROR_NOMATCH)
        fail(pattern, "the pattern takes too much work", result, "Avoid nested repeats.");
    return result >= 0;
}

static size_t sweep(struct pattern *pattern, struct str text)
{
    if (!run(pattern, text, 0))
        return text.len;
    /* An empty match after the last newline is on no line, and this gives the length for it. */
    return text_line_start(text, pcre2_get_ovector_pointer(pattern->match)[0]);
}

size_t pattern_find_line(struct pattern *pattern, struct str text)
{
    if (pattern->sweeps && pattern->needles.count == 0)
        return sweep(pattern, text);
    for (size_t at = 0, end; at < text.len && !pattern->error; at = end) {
        if (pattern->needles.count) {
            at += needles_find(&pattern->needles, str_from(text, at));
            if (at == text.len)
                break;
        }
        size_t start = text_line_start(text, at);

        end = text_line_end(text, at);
        if (!pattern->code || run(pattern, text_chomp(str_slice(text, start, end)), 0))
            return start;
    }
    return text.len;
}

/* POSIX wants the longest match that starts here, and PCRE2 has found the first. Where the DFA
 * matcher cannot tell, as with a back-reference, the first stands. */
static size_t longest_end(struct pattern *pattern, struct str line, size_t start, size_t end)
{
    int workspace[DFA_WORKSPACE];
    int result = pcre2_dfa_match(pattern->longest, (PCRE2_SPTR)line.ptr, line.len, start,
                                 PCRE2_ANCHORED | PCRE2_NO_UTF_CHECK, pattern->match,
                                 pattern->context, workspace, ARRAY_LEN(workspace));

    return result >= 0 ? pcre2_get_ovector_pointer(pattern->match)[1] : end;
}

void pattern_each_match(struct pattern *pattern, struct str line,
                        void (*on_match)(void *ctx, struct str match), void *ctx)
{
    bool lengthen = pattern->longest && utf8_valid(line);

    for (size_t at = 0; at < line.len && run(pattern, line, at);) {
        const PCRE2_SIZE *found = pcre2_get_ovector_pointer(pattern->match);
        size_t start = found[0], end = found[1];

        if (lengthen)
            end = longest_end(pattern, line, start, end);
        if (end > start)
            on_match(ctx, str_slice(line, start, end));
        at = end > start ? end : end + max_size(utf8_char_len(str_from(line, end)), 1);
    }
}
