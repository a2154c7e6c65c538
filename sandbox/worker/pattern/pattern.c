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
/* A weaker needle stops at so many lines that PCRE2's own sweep is faster. */
#define WEAKEST_USEFUL_NEEDLE (BYTE_STRENGTH + 1)

/* PCRE2 has two matchers. The backtracking one is fast, but takes the first alternative that
 * matches and can take exponential time. The DFA one has neither fault, but is slow and knows
 * neither back-references nor invalid UTF-8. */
struct pattern {
    struct arena arena;
    struct pattern_options options;
    struct translation translation;
    const char *error;
    struct needles needles; /* If there are any, every match holds one. */
    pcre2_code *code;       /* NULL if finding a needle is all it takes. */
    pcre2_code *dfa_code;   /* Compiled when first needed. */
    bool jit;
    bool too_hard; /* For backtracking, which is not tried again. */
    pcre2_match_data *match;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    struct str source;
    struct pattern *bare; /* The same without whole_words, made when first needed. */
};

struct span {
    size_t start, end;
};

bool pattern_needs_odd_cases(struct str text)
{
    /* The dotless i, the long s and the Kelvin sign. */
    static const char *const letters[] = { "\u0131", "\u017F", "\u212A" };
    struct byte_range ranges[ARRAY_LEN(letters)][sizeof("\u212A")];
    struct needles odd = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(letters); i++) {
        size_t len = 0;

        for (; letters[i][len]; len++)
            ranges[i][len] = byte_range_of(letters[i][len], false);
        needles_add(&odd, (struct shape){ ranges[i], len });
    }
    return needles_find(&odd, text) < text.len;
}

static pcre2_code *compile(struct pattern *pattern, uint32_t flags)
{
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    struct str source = buf_str(&pattern->translation.regex);
    bool perl = pattern->options.syntax == PATTERN_PERL;
    PCRE2_UCHAR reason[256];
    PCRE2_SIZE offset;
    int error;

    flags |= PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C | (perl ? 0 : PCRE2_MULTILINE) |
             (pattern->options.ignore_case ? PCRE2_CASELESS : 0);
    /* A Perl pattern sees one line at a time, and its $ must allow for a carriage return. */
    pcre2_set_newline(context, perl ? PCRE2_NEWLINE_ANYCRLF : PCRE2_NEWLINE_LF);

    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)source.ptr, source.len, flags, &error, &offset, context);
    if (!code) {
        pcre2_get_error_message(error, reason, sizeof(reason));
        pattern->error =
            arena_printf(&pattern->arena, "the pattern is not valid (%s). Use -F for plain text.",
                         reason)
                .ptr;
    }
    pcre2_compile_context_free(context);
    return code;
}

static void prepare_matcher(struct pattern *pattern)
{
    pattern->code = compile(pattern, PCRE2_MATCH_INVALID_UTF);
    if (!pattern->code)
        return;
    /* This fails where the host refuses executable memory, and the interpreter takes over. */
    pattern->jit = pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE) == 0;
    pattern->match = pcre2_match_data_create(1, NULL);
    pattern->context = pcre2_match_context_create(NULL);
    pcre2_set_heap_limit(pattern->context, HEAP_LIMIT_KIB);
}

struct pattern *pattern_new(struct str source, const struct pattern_options *options)
{
    struct pattern *pattern = NEW(struct pattern);
    const struct clues *required = &pattern->translation.required;

    pattern->options = *options;
    pattern->source = arena_copy(&pattern->arena, source);
    pattern->error = translate(&pattern->arena, source, options, &pattern->translation);
    if (pattern->error)
        return pattern;

    bool needles_suffice = required->whole && required->count && !options->wants_matches;
    if (needles_suffice || required->strength >= WEAKEST_USEFUL_NEEDLE) {
        for (size_t i = 0; i < required->count; i++)
            needles_add(&pattern->needles, required->items[i]);
    }
    if (!needles_suffice)
        prepare_matcher(pattern);
    return pattern;
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    pattern_free(pattern->bare);
    pcre2_code_free(pattern->code);
    pcre2_code_free(pattern->dfa_code);
    pcre2_match_data_free(pattern->match);
    pcre2_match_context_free(pattern->context);
    pcre2_jit_stack_free(pattern->stack);
    buf_free(&pattern->translation.regex);
    arena_free(&pattern->arena);
    free(pattern);
}

const char *pattern_error(const struct pattern *pattern)
{
    return pattern->error;
}

static bool take_span(const struct pattern *pattern, int result, struct span *span)
{
    const PCRE2_SIZE *found = pcre2_get_ovector_pointer(pattern->match);

    if (result >= 0)
        *span = (struct span){ found[0], found[1] };
    return result >= 0;
}

/* Sets too_hard if it has to give up. */
static bool backtrack(struct pattern *pattern, struct str subject, size_t from, struct span *span)
{
    int result = (pattern->jit ? pcre2_jit_match
                               : pcre2_match)(pattern->code, (PCRE2_SPTR)subject.ptr, subject.len,
                                              from, 0, pattern->match, pattern->context);

    /* Few patterns outgrow the default stack, and a larger one costs system calls. */
    if (result == PCRE2_ERROR_JIT_STACKLIMIT && !pattern->stack &&
        (pattern->stack = pcre2_jit_stack_create(JIT_STACK_START, JIT_STACK_MAX, NULL))) {
        pcre2_jit_stack_assign(pattern->context, NULL, pattern->stack);
        return backtrack(pattern, subject, from, span);
    }
    pattern->too_hard = result < 0 && result != PCRE2_ERROR_NOMATCH;
    return take_span(pattern, result, span);
}

static int run_dfa(struct pattern *pattern, struct str line, size_t from, uint32_t flags)
{
    int workspace[DFA_WORKSPACE];

    if (!pattern->dfa_code)
        pattern->dfa_code = compile(pattern, PCRE2_NO_AUTO_POSSESS);
    return pcre2_dfa_match(pattern->dfa_code, (PCRE2_SPTR)line.ptr, line.len, from, flags,
                           pattern->match, pattern->context, workspace, ARRAY_LEN(workspace));
}

static bool match_in_line(struct pattern *pattern, struct str line, size_t from, struct span *span)
{
    if (!pattern->too_hard && backtrack(pattern, line, from, span))
        return true;
    if (!pattern->too_hard)
        return false;

    /* The DFA matcher would change the meaning of a Perl pattern. */
    int result = pattern->options.syntax == PATTERN_PERL ? PCRE2_ERROR_MATCHLIMIT
                                                         : run_dfa(pattern, line, from, 0);
    if (result < 0 && result != PCRE2_ERROR_NOMATCH)
        pattern->error = "the pattern takes too much work. Avoid a repeat inside a repeat.";
    return take_span(pattern, result, span);
}

/* GNU's grep takes an empty match for a word only where no longer match starts, word or not. */
static bool is_in_doubt(const struct pattern *pattern, struct span span)
{
    const struct pattern_options *options = &pattern->options;

    return span.start == span.end && options->whole_words && !options->whole_lines &&
           options->syntax != PATTERN_PERL;
}

static bool matches_text_at(struct pattern *pattern, struct str line, size_t at)
{
    struct span span;
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)line.ptr, line.len, at,
                             PCRE2_ANCHORED | PCRE2_NOTEMPTY, pattern->match, pattern->context);

    return take_span(pattern, result, &span) && span.start == at;
}

static bool bare_matches_text_at(struct pattern *pattern, struct str line, size_t at)
{
    if (!pattern->bare) {
        struct pattern_options options = pattern->options;

        options.whole_words = false;
        options.wants_matches = true;
        pattern->bare = pattern_new(pattern->source, &options);
    }
    return matches_text_at(pattern->bare, line, at);
}

static bool line_matches(struct pattern *pattern, struct str line)
{
    struct span span;

    for (size_t at = 0; at <= line.len && match_in_line(pattern, line, at, &span);) {
        if (!is_in_doubt(pattern, span) || !bare_matches_text_at(pattern, line, span.start) ||
            matches_text_at(pattern, line, span.start))
            return true;
        at = span.start + max_size(utf8_char_len(str_from(line, span.start)), 1);
    }
    return false;
}

/* The interpreter checks all of its subject's UTF-8 on every call, so it is given single lines. */
static bool can_sweep(const struct pattern *pattern)
{
    return pattern->jit && !pattern->too_hard && pattern->options.syntax != PATTERN_PERL;
}

size_t pattern_find_line(struct pattern *pattern, struct str text)
{
    struct span span;
    size_t at = 0;

    if (pattern->needles.count == 0 && can_sweep(pattern)) {
        if (backtrack(pattern, text, 0, &span)) {
            /* An empty match after the last newline is on no line, and gives the length. */
            at = text_line_start(text, span.start);
            if (!is_in_doubt(pattern, span))
                return at;
        } else if (!pattern->too_hard) {
            return text.len;
        }
    }
    for (size_t end; at < text.len && !pattern->error; at = end) {
        if (pattern->needles.count) {
            at += needles_find(&pattern->needles, str_from(text, at));
            if (at == text.len)
                break;
        }
        size_t start = text_line_start(text, at);

        end = text_line_end(text, at);
        if (!pattern->code || line_matches(pattern, text_chomp(str_slice(text, start, end))))
            return start;
    }
    return text.len;
}

void pattern_each_match(struct pattern *pattern, struct str line,
                        void (*on_match)(void *ctx, struct str match), void *ctx)
{
    bool may_be_longer = pattern->translation.has_choices && utf8_valid(line);
    struct span span;

    for (size_t at = 0; at < line.len && match_in_line(pattern, line, at, &span);) {
        /* POSIX wants the longest match that starts here. Where the DFA matcher cannot tell, the
         * first stands. */
        if (may_be_longer)
            take_span(pattern,
                      run_dfa(pattern, line, span.start, PCRE2_ANCHORED | PCRE2_NO_UTF_CHECK),
                      &span);
        at = span.end;
        if (span.end > span.start)
            on_match(ctx, str_slice(line, span.start, span.end));
        else
            at += max_size(utf8_char_len(str_from(line, at)), 1);
    }
}
