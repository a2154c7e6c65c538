#include "sandbox/worker/pattern/translate.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <wctype.h>

#include "sandbox/worker/pattern/bracket.h"
#include "sandbox/worker/text.h"

#define MAX_NESTING 64
#define MAX_REPEAT 32767
#define MAX_SOURCE (64 * KIB)
/* Past this strength a clue is rare enough, and it matters more that there are few of them. */
#define RARE_STRENGTH (5 * BYTE_STRENGTH)
/* Of a repeated atom, in a clue. */
#define MAX_COPIES 32
#define UTF8_LONGEST 4
#define DOTLESS_I 0x131
/* A carriage return counts as part of the line's end, so CRLF files match as others do. */
#define LINE_END "(?=\\r?$)"
/* POSIX leaves it undefined, and the two matchers in GNU's grep read it differently. */
#define NOTHING_TO_REPEAT "a repeat follows an anchor, or nothing. For any text, write .*"

static const struct {
    const char *source, *regex;
} escapes[] = {
    { "\\w", "\\w" },
    { "\\W", "[^\\w\\n]" },
    { "\\s", "[" BRACKET_SPACE "]" },
    { "\\S", "[^\\n" BRACKET_SPACE "]" },
    { "\\b", "\\b" },
    { "\\B", "\\B" },
    { "\\<", "\\b(?=\\w)" },
    { "\\>", "\\b(?<=\\w)" },
    { "\\`", "^" },
    { "\\'", LINE_END },
};

struct translator {
    struct arena *arena;
    const struct pattern_options *options;
    struct translation *result;
    struct buf *out;
    struct str rest;
    size_t nesting;
    size_t group_count;  /* So far in this line of the source. */
    size_t branch_start; /* In out. */
    const char *error;
};

struct atom {
    struct byte_range ranges[UTF8_LONGEST]; /* Its bytes, if a needle can stand for it. */
    size_t range_count;
    bool is_class;    /* Its range may take in more than it does. */
    uint64_t least;   /* How many times in a row it is sure to come, up to MAX_COPIES. */
    bool may_be_more; /* Than that many times its ranges, as a repeat or a wide character is. */
    struct clues required;
    bool is_anchor;
};

static bool fail(struct translator *t, const char *error)
{
    if (!t->error)
        t->error = error;
    t->rest = STR("");
    return false;
}

/* Operators are written bare in an extended pattern, and after a backslash in a basic one. */
static bool take_operator(const struct translator *t, struct str *text, const char *symbol)
{
    struct str rest = *text;

    if (t->options->syntax == PATTERN_FIXED ||
        (t->options->syntax == PATTERN_BASIC && !text_take(&rest, "\\")) ||
        !text_take(&rest, symbol))
        return false;
    *text = rest;
    return true;
}

static bool at_branch_end(const struct translator *t)
{
    struct str rest = t->rest;

    return rest.len == 0 || take_operator(t, &rest, "|") ||
           (t->nesting && take_operator(t, &rest, ")"));
}

static void keep_better(struct clues *best, const struct clues *other)
{
    size_t best_strength = min_size(best->strength, RARE_STRENGTH);
    size_t other_strength = min_size(other->strength, RARE_STRENGTH);

    if (other_strength > best_strength ||
        (other_strength == best_strength && other->count < best->count) ||
        (other->count == best->count && other->strength > best->strength))
        *best = *other;
}

/* A match of either alternative will do, so both must bring clues. */
static void add_alternative(struct clues *all, const struct clues *other)
{
    if (all->count == 0 || other->count == 0 || all->count + other->count > NEEDLES_MAX) {
        *all = (struct clues){ 0 };
        return;
    }
    for (size_t i = 0; i < other->count; i++)
        all->items[all->count++] = other->items[i];
    all->strength = min_size(all->strength, other->strength);
    all->whole &= other->whole;
}

/* A run holds the byte ranges of atoms that follow one another. */
static void extend_run(struct buf *run, const struct atom *atom)
{
    for (uint64_t i = 0; i < atom->least; i++)
        buf_add(run, (struct str){ (const char *)atom->ranges,
                                   atom->range_count * sizeof(*atom->ranges) });
}

static void end_run(struct translator *t, struct buf *run, struct clues *best)
{
    struct shape shape = { (const struct byte_range *)run->ptr, run->len / sizeof(*shape.ranges) };
    size_t strength = shape_strength(shape);

    if (strength) {
        shape.ranges = (const struct byte_range *)arena_copy(t->arena, buf_str(run)).ptr;
        keep_better(best, &(struct clues){ { shape }, 1, strength });
    }
    run->len = 0;
}

/* Needles fold ASCII letters only. */
static bool suits_needle(const struct pattern_options *options, wchar_t c)
{
    if (!options->ignore_case)
        return true;
    if (c < 0x80)
        return !options->odd_cases || !strchr("iks", tolower(c));
    return !iswupper((wint_t)c) && !iswlower((wint_t)c) && towupper((wint_t)c) == (wint_t)c;
}

static void translate_character(struct translator *t, struct atom *atom)
{
    wchar_t c;
    size_t length = text_decode(t->rest, &c);

    if (length == 0) {
        fail(t, t->rest.len ? "the pattern is not UTF-8" : "the pattern ends in a backslash");
        return;
    }
    for (size_t i = 0; i < length && suits_needle(t->options, c); i++)
        atom->ranges[atom->range_count++] = byte_range_of(t->rest.ptr[i], t->options->ignore_case);
    t->rest = str_from(t->rest, length);
    /* glibc makes I the capital of the dotless i, and PCRE2 does not. */
    if (t->options->ignore_case && !atom->range_count && (c == 'i' || c == 'I' || c == DOTLESS_I))
        buf_puts(t->out, "[i\\x{131}]");
    else
        bracket_add_character(t->out, c);
}

/* Gives the atom a range that takes in every byte of every member of its class. */
static void outline_class(const struct pattern_options *options, struct bracket_bounds bounds,
                          struct atom *atom)
{
    struct byte_range range = { .low = UCHAR_MAX };
    bool is_ascii = bounds.high < 0x80;

    for (wchar_t c = bounds.low; is_ascii && c <= bounds.high; c++) {
        is_ascii = suits_needle(options, c);
        range.fold |= byte_range_of((char)c, options->ignore_case).fold;
    }
    for (wchar_t c = bounds.low; is_ascii && c <= bounds.high; c++) {
        range.low = (unsigned char)min_size(range.low, (size_t)(c | range.fold));
        range.high = (unsigned char)max_size(range.high, (size_t)(c | range.fold));
    }
    if (!is_ascii) {
        /* Any letter's other case may be in ASCII. */
        size_t low = min_size((size_t)bounds.low, options->ignore_case ? 'A' : 0x80);

        range = (struct byte_range){ (unsigned char)low, UCHAR_MAX };
    }
    atom->is_class = true;
    atom->may_be_more = !is_ascii;
    atom->ranges[0] = range;
    /* With spaces, a broad range would fit nearly anywhere. */
    atom->range_count = is_ascii || range.low > ' ';
}

static void translate_escape(struct translator *t, struct atom *atom)
{
    for (size_t i = 0; i < ARRAY_LEN(escapes); i++) {
        if (text_take(&t->rest, escapes[i].source)) {
            buf_puts(t->out, escapes[i].regex);
            atom->is_anchor = !strchr("wWsS", escapes[i].source[1]);
            if (escapes[i].source[1] == 'w')
                outline_class(t->options, (struct bracket_bounds){ '0', WCHAR_MAX }, atom);
            return;
        }
    }
    t->rest = str_from(t->rest, 1);
    if (text_starts_with_any(t->rest, "123456789")) {
        size_t group = (size_t)(t->rest.ptr[0] - '0');

        buf_printf(t->out, "\\g{%zu}", group);
        t->rest = str_from(t->rest, 1);
        if (group > t->group_count)
            fail(t, "a back-reference is not valid before its group");
    } else if (t->rest.len && isalnum((unsigned char)t->rest.ptr[0])) {
        /* GNU grep would search for the bare letter, which is never what was meant. */
        fail(t, arena_printf(t->arena, "\\%c needs -P. Without it, write a class such as [0-9].",
                             t->rest.ptr[0])
                    .ptr);
    } else if (t->options->syntax == PATTERN_BASIC && text_starts_with_any(t->rest, ")")) {
        fail(t, "a \\) closes nothing. Without -E, a plain ) is the character itself.");
    } else {
        translate_character(t, atom);
    }
}

static void translate_alternatives(struct translator *t, struct clues *required);

static void translate_group(struct translator *t, struct atom *atom)
{
    if (t->options->syntax == PATTERN_EXTENDED && text_starts_with_any(t->rest, "?")) {
        fail(t, "(? needs -P in place of -E");
        return;
    }
    if (t->nesting == MAX_NESTING) {
        fail(t, "the pattern's groups are nested more than 64 deep");
        return;
    }
    t->nesting++;
    t->group_count++;
    t->result->has_choices = true;
    buf_putc(t->out, '(');
    translate_alternatives(t, &atom->required);
    buf_putc(t->out, ')');
    t->nesting--;
    if (!take_operator(t, &t->rest, ")"))
        fail(t, "a group's ( is never closed. Write [(] for the character itself.");
}

/* In a basic pattern, $ is an anchor only at the end of a branch. */
static bool take_end_anchor(struct translator *t)
{
    struct str before = t->rest;

    if (text_take(&t->rest, "$") && (t->options->syntax == PATTERN_EXTENDED || at_branch_end(t)))
        return true;
    t->rest = before;
    return false;
}

static void translate_bracket(struct translator *t, struct atom *atom)
{
    struct bracket_bounds bounds;
    const char *error = bracket_translate(&t->rest, t->options->ignore_case, t->out, &bounds);

    if (error)
        fail(t, error);
    else
        outline_class(t->options, bounds, atom);
}

static void translate_atom(struct translator *t, struct atom *atom)
{
    bool fixed = t->options->syntax == PATTERN_FIXED;

    if (take_operator(t, &t->rest, "(")) {
        translate_group(t, atom);
    } else if (!fixed && text_starts_with_any(t->rest, "\\")) {
        translate_escape(t, atom);
    } else if (!fixed && text_take(&t->rest, "[")) {
        translate_bracket(t, atom);
    } else if (!fixed && text_take(&t->rest, ".")) {
        buf_putc(t->out, '.');
    } else if (!fixed && take_end_anchor(t)) {
        buf_puts(t->out, LINE_END);
        atom->is_anchor = true;
    } else if (t->options->syntax == PATTERN_EXTENDED && text_take(&t->rest, "^")) {
        buf_putc(t->out, '^');
        atom->is_anchor = true;
    } else {
        translate_character(t, atom);
    }
}

/* {n}, {n,}, {,m} or {n,m}. In an extended pattern, a { that starts none of them is plain text. */
static bool take_interval(struct translator *t, uint64_t *min, uint64_t *max)
{
    struct str rest = t->rest;

    if (!take_operator(t, &rest, "{"))
        return false;
    bool valid = text_take_number(&rest, min);
    bool bounded = true;

    *max = *min;
    if (text_take(&rest, ",")) {
        valid = true;
        bounded = text_take_number(&rest, max);
    }
    if (!valid || !take_operator(t, &rest, "}"))
        return t->options->syntax == PATTERN_BASIC &&
               fail(t, "a \\{ starts no repeat like \\{2,5\\}. A plain { is the character itself.");
    if (*min > *max || *max > MAX_REPEAT)
        return fail(t, "a repeat's bounds are out of order, or above 32767");
    if (!bounded)
        *max = UINT64_MAX;
    t->rest = rest;
    return true;
}

static bool take_repeat(struct translator *t, uint64_t *min, uint64_t *max)
{
    *min = 0;
    *max = UINT64_MAX;
    if (t->options->syntax != PATTERN_FIXED && text_take(&t->rest, "*"))
        return true;
    if (take_operator(t, &t->rest, "+"))
        *min = 1;
    else if (take_operator(t, &t->rest, "?"))
        *max = 1;
    else
        return take_interval(t, min, max);
    return true;
}

static bool at_repeat(const struct translator *t)
{
    struct translator ahead = *t;
    uint64_t min, max;

    return take_repeat(&ahead, &min, &max);
}

static void enclose(struct buf *out, size_t start)
{
    struct str opener = STR("(?:");

    buf_reserve(out, opener.len);
    memmove(out->ptr + start + opener.len, out->ptr + start, out->len - start);
    memcpy(out->ptr + start, opener.ptr, opener.len);
    out->len += opener.len;
    buf_putc(out, ')');
}

/* Whether a line matches at all does not depend on repeats past the least number at either edge of
 * the pattern, and trying them makes a search quadratic. */
static bool least_will_do(const struct translator *t, size_t start)
{
    const struct pattern_options *options = t->options;
    /* A back-reference may need what a group took last. */
    bool is_group = t->out->ptr[start] == '(';

    if (t->nesting || options->wants_matches || options->whole_words || options->whole_lines ||
        is_group)
        return false;
    return start == t->branch_start || at_branch_end(t);
}

/* Writes the repeats that follow the atom at start, and returns whether there were any. An atom
 * that may be left out requires nothing. */
static bool translate_repeats(struct translator *t, size_t start, struct atom *atom)
{
    size_t count = 0;

    for (uint64_t min, max; take_repeat(t, &min, &max); count++) {
        if (count == MAX_NESTING)
            return fail(t, "the pattern has too many repeats in a row");
        if (atom->is_anchor)
            return fail(t, NOTHING_TO_REPEAT);
        /* PCRE2 would read a second repeat as making the first lazy or possessive. */
        if (count)
            enclose(t->out, start);
        if (least_will_do(t, start) && !at_repeat(t))
            max = min;
        buf_printf(t->out, "{%" PRIu64 ",", min);
        if (max != UINT64_MAX)
            buf_printf(t->out, "%" PRIu64, max);
        buf_putc(t->out, '}');
        atom->may_be_more |= min != max || atom->least * min > MAX_COPIES;
        atom->least = min_size(atom->least * min, MAX_COPIES);
        if (min == 0)
            *atom = (struct atom){ 0 };
    }
    return count > 0;
}

static void translate_branch(struct translator *t, struct clues *best)
{
    struct buf run = { 0 };
    bool whole = true;

    t->branch_start = t->out->len;
    /* A *, + or ? of nothing is skipped in an extended pattern, and plain text in a basic one. */
    while (t->options->syntax == PATTERN_EXTENDED && text_starts_with_any(t->rest, "*+?"))
        t->rest = str_from(t->rest, 1);
    if (t->options->syntax == PATTERN_EXTENDED && at_repeat(t))
        fail(t, NOTHING_TO_REPEAT);
    if (t->options->syntax == PATTERN_BASIC && text_take(&t->rest, "^")) {
        buf_putc(t->out, '^');
        whole = false;
    }
    while (!at_branch_end(t)) {
        struct atom atom = { .least = 1 };
        size_t start = t->out->len;

        translate_atom(t, &atom);
        bool repeated = translate_repeats(t, start, &atom);

        whole &= !repeated && !atom.is_class && atom.range_count;
        extend_run(&run, &atom);
        if (atom.may_be_more || !atom.range_count) {
            end_run(t, &run, best);
            keep_better(best, &atom.required);
            /* However many there are, the last of them touch what follows. */
            extend_run(&run, &atom);
        }
    }
    end_run(t, &run, best);
    best->whole = whole;
    buf_free(&run);
}

static void translate_alternatives(struct translator *t, struct clues *required)
{
    translate_branch(t, required);
    while (take_operator(t, &t->rest, "|")) {
        struct clues other = { 0 };

        t->result->has_choices = true;
        buf_putc(t->out, '|');
        translate_branch(t, &other);
        add_alternative(required, &other);
    }
}

static void translate_lines(struct translator *t, struct str source)
{
    bool more = str_cut(source, '\n', &t->rest, &source);

    translate_alternatives(t, &t->result->required);
    while (more && !t->error) {
        struct clues other = { 0 };

        more = str_cut(source, '\n', &t->rest, &source);
        t->result->has_choices = true;
        t->group_count = 0;
        buf_puts(t->out, ")|(?:");
        translate_alternatives(t, &other);
        add_alternative(&t->result->required, &other);
    }
}

const char *translate(struct arena *arena, struct str source, const struct pattern_options *options,
                      struct translation *translation)
{
    struct translator t = { arena, options, translation, &translation->regex };

    if (source.len > MAX_SOURCE)
        return "the patterns are longer than 64 KiB";
    if (options->syntax == PATTERN_PERL && str_contains(source, STR("\n")))
        return "-P takes a single pattern. Join them with |.";
    buf_puts(t.out, options->whole_lines ? "^" : options->whole_words ? "(?<!\\w)" : "");
    if (options->syntax == PATTERN_PERL) {
        /* The \E ends any \Q that the pattern leaves open. */
        buf_printf(t.out, "(?:%.*s\\E)", STR_ARG(source));
    } else {
        /* Each line numbers its own groups from 1. */
        buf_puts(t.out, "(?|(?:");
        translate_lines(&t, source);
        buf_puts(t.out, "))");
    }
    buf_puts(t.out, options->whole_lines ? LINE_END : options->whole_words ? "(?!\\w)" : "");
    translation->required.whole &= !options->whole_lines && !options->whole_words;
    return t.error;
}
