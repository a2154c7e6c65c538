#include "sandbox/worker/expand.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "sandbox/worker/text.h"

#define MAX_BRACES 64
#define MAX_EXPANDED (32 * MIB)
#define MAX_NAMES_TRIED 2000000
/* Charged for each word beyond its length, so that many short words are bounded too. */
#define WORD_OVERHEAD 128
#define MAX_SEQUENCE_END 1000000000

struct expansion {
    struct line *line;
    bool keep_empty;
    struct arguments *arguments;
};

struct matches {
    struct entry *items;
    size_t count;
};

/* {1..5}, {01..10..2} or {a..e}. */
struct sequence {
    int64_t first, last, step;
    int width;
    bool letters;
};

static bool charge(struct line *line, size_t length)
{
    line->expanded_bytes += length + WORD_OVERHEAD;
    return line->expanded_bytes <= MAX_EXPANDED ||
           line_refuse(line, "sh: braces and globs expand to too many words; narrow them, or use "
                             "grep -r or find");
}

static char *append(char *to, struct str text)
{
    return text.ptr ? mempcpy(to, text.ptr, text.len) : to;
}

static bool concatenate(struct line *line, struct str a, struct str b, struct str c,
                        struct str *whole)
{
    size_t length = a.len + b.len + c.len;

    if (!charge(line, length))
        return false;
    char *text = arena_alloc(&line->arena, length + 1);
    append(append(append(text, a), b), c);
    *whole = (struct str){ text, length };
    return true;
}

/* The offset of the first unquoted one of these bytes, or the length. */
static size_t find_unquoted(struct str word, size_t at, const char *bytes)
{
    while (at < word.len && !strchr(bytes, word.ptr[at]))
        at += word.ptr[at] == '\\' ? 2 : 1;
    return min_size(at, word.len);
}

static bool is_glob(struct str word)
{
    return find_unquoted(word, 0, "*?[") < word.len;
}

static struct str unquote(struct arena *arena, struct str word)
{
    char *text = arena_alloc(arena, word.len + 1);
    size_t length = 0;

    for (size_t at = 0; at < word.len; at++) {
        at += word.ptr[at] == '\\' && at + 1 < word.len;
        text[length++] = word.ptr[at];
    }
    return (struct str){ text, length };
}

static void add_argument(struct expansion *expansion, struct str text)
{
    struct arguments *arguments = expansion->arguments;

    *ARENA_PUSH(&expansion->line->arena, arguments->items, arguments->count) = (char *)text.ptr;
}

static bool add_match(struct line *line, struct matches *matches, struct str folder,
                      struct entry child, bool slash)
{
    struct entry match = { .node = child.node };

    if (!child.node || (slash && !child.node->is_folder))
        return true;
    if (!concatenate(line, folder, child.path, slash ? STR("/") : STR(""), &match.path))
        return false;
    *ARENA_PUSH(&line->arena, matches->items, matches->count) = match;
    return true;
}

/* Adds what one part of a path, with or without a slash after it, names in a folder. */
static bool match_part(struct line *line, struct entry folder, struct str part, bool slash,
                       struct matches *matches)
{
    if (!is_glob(part)) {
        struct entry child = { unquote(&line->arena, part), folder.node };

        if (part.len || folder.path.len == 0)
            child.node = tree_find(folder.node, part.len ? child.path : STR("/"));
        return add_match(line, matches, folder.path, child, slash);
    }
    line->names_tried += folder.node->child_count;
    if (line->names_tried > MAX_NAMES_TRIED)
        return line_refuse(line, "sh: the globs search too many names; narrow them, or use find");
    for (size_t i = 0; i < folder.node->child_count; i++) {
        struct entry child = { folder.node->children[i]->name, folder.node->children[i] };

        if (fnmatch(part.ptr, child.path.ptr, FNM_PERIOD) == 0 &&
            !add_match(line, matches, folder.path, child, slash))
            return false;
    }
    return true;
}

static bool match_paths(struct line *line, struct str pattern, struct matches *matches)
{
    *ARENA_PUSH(&line->arena, matches->items, matches->count) =
        (struct entry){ STR(""), line->cwd };
    while (pattern.len && matches->count) {
        struct matches folders = *matches;
        struct str part;
        bool slash = str_cut(pattern, '/', &part, &pattern);

        part = arena_copy(&line->arena, part);
        *matches = (struct matches){ 0 };
        for (size_t i = 0; i < folders.count; i++) {
            if (!charge(line, part.len) ||
                !match_part(line, folders.items[i], part, slash, matches))
                return false;
        }
    }
    entries_sort(matches->items, matches->count, entries_by_path);
    return true;
}

static bool expand_globs(struct expansion *expansion, struct str word)
{
    struct matches matches = { 0 };

    if (is_glob(word) && !match_paths(expansion->line, word, &matches))
        return false;
    for (size_t i = 0; i < matches.count; i++)
        add_argument(expansion, matches.items[i].path);
    if (matches.count == 0 && (word.len || expansion->keep_empty))
        add_argument(expansion, unquote(&expansion->line->arena, word));
    return true;
}

/* The next comma or closing brace that is not inside further braces. */
static size_t find_outer(struct str word, size_t at, const char *wanted)
{
    for (size_t depth = 0; (at = find_unquoted(word, at, "{,}")) < word.len; at++) {
        if (depth == 0 && strchr(wanted, word.ptr[at]))
            break;
        if (word.ptr[at] == '{')
            depth++;
        else if (word.ptr[at] == '}' && depth)
            depth--;
    }
    return at;
}

static bool take_integer(struct str *text, int64_t *value, int *width)
{
    size_t before = text->len;
    bool negative = text_take(text, "-"), padded = text_starts_with_any(*text, "0");
    uint64_t number;

    if (!text_take_number(text, &number) || number > MAX_SEQUENCE_END)
        return false;
    *value = negative ? -(int64_t)number : (int64_t)number;
    if (padded && before - text->len > 1 && (int)(before - text->len) > *width)
        *width = (int)(before - text->len);
    return true;
}

static bool parse_sequence(struct str text, struct sequence *sequence)
{
    const unsigned char *bytes = (const unsigned char *)text.ptr;

    *sequence = (struct sequence){ .step = 1 };
    if (text.len >= 4 && isalpha(bytes[0]) && isalpha(bytes[3]) &&
        str_is(str_slice(text, 1, 3), "..")) {
        *sequence = (struct sequence){ bytes[0], bytes[3], .step = 1, .letters = true };
        text = str_from(text, 4);
    } else if (!take_integer(&text, &sequence->first, &sequence->width) ||
               !text_take(&text, "..") || !take_integer(&text, &sequence->last, &sequence->width)) {
        return false;
    }
    if (text_take(&text, "..") && !take_integer(&text, &sequence->step, &(int){ 0 }))
        return false;
    sequence->step = sequence->step ? imaxabs(sequence->step) : 1;
    return text.len == 0;
}

static bool expand_braces(struct expansion *expansion, struct str word, size_t from);

/* Goes on with the braces from open to close replaced by one choice. */
static bool substitute(struct expansion *expansion, struct str word, size_t open, size_t close,
                       struct str choice)
{
    return concatenate(expansion->line, str_slice(word, 0, open), choice, str_from(word, close + 1),
                       &word) &&
           expand_braces(expansion, word, open);
}

static bool expand_choices(struct expansion *expansion, struct str word, size_t open, size_t close)
{
    for (size_t at = open + 1, end; at <= close; at = end + 1) {
        end = find_outer(word, at, ",}");
        if (!substitute(expansion, word, open, close, str_slice(word, at, end)))
            return false;
    }
    return true;
}

static bool expand_sequence(struct expansion *expansion, struct str word, size_t open, size_t close,
                            struct sequence sequence)
{
    struct arena *arena = &expansion->line->arena;
    int64_t direction = sequence.last < sequence.first ? -1 : 1;

    for (int64_t n = sequence.first; (sequence.last - n) * direction >= 0;
         n += sequence.step * direction) {
        struct str choice = sequence.letters
                                ? arena_printf(arena, "%s%c", isalpha((int)n) ? "" : "\\", (int)n)
                                : arena_printf(arena, "%0*" PRId64, sequence.width, n);

        if (!substitute(expansion, word, open, close, choice))
            return false;
    }
    return true;
}

/* Each level of recursion removes one of at most MAX_BRACES pairs. */
static bool expand_braces(struct expansion *expansion, struct str word, size_t from)
{
    for (size_t open = from; (open = find_unquoted(word, open, "{")) < word.len; open++) {
        size_t close = find_outer(word, open + 1, "}");
        struct sequence sequence;

        if (close == word.len)
            continue;
        if (find_outer(word, open + 1, ",}") < close)
            return expand_choices(expansion, word, open, close);
        if (parse_sequence(str_slice(word, open + 1, close), &sequence))
            return expand_sequence(expansion, word, open, close, sequence);
    }
    return expand_globs(expansion, word);
}

bool expand_word(struct line *line, struct word word, struct arguments *arguments)
{
    struct expansion expansion = { line, word.quoted, arguments };
    size_t braces = 0;

    for (size_t at = 0; (at = find_unquoted(word.text, at, "{")) < word.text.len; at++)
        braces++;
    if (braces > MAX_BRACES)
        return line_refuse(line, "sh: a word has more than %d braces; quote them", MAX_BRACES);
    return expand_braces(&expansion, word.text, 0);
}
