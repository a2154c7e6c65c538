#include <fnmatch.h>
#include <libgen.h>

#include "sandbox/worker/commands/commands.h"

#define MAX_NESTING 64

enum kind {
    ANY_OF,
    ALL_OF,
    NOT,
    NAME,
    PATH,
    TYPE,
    EMPTY,
    PRINT,
    PRUNE,
    ALWAYS,
    NEVER,
    MAX_DEPTH,
    MIN_DEPTH,
};

static const struct primary {
    const char *word;
    enum kind kind;
    bool has_value;
    int match_flags;
} primaries[] = {
    { "-name", NAME, true },
    { "-iname", NAME, true, FNM_CASEFOLD },
    { "-path", PATH, true },
    { "-ipath", PATH, true, FNM_CASEFOLD },
    { "-wholename", PATH, true },
    { "-type", TYPE, true },
    { "-maxdepth", MAX_DEPTH, true },
    { "-mindepth", MIN_DEPTH, true },
    { "-empty", EMPTY },
    { "-print", PRINT },
    { "-prune", PRUNE },
    { "-true", ALWAYS },
    { "-false", NEVER },
};

struct test {
    enum kind kind;
    const char *value;
    int match_flags;
    struct test *operands; /* Of an operator, linked by next. */
    struct test *next;
};

struct find {
    struct call *call;
    char **rest; /* The arguments not yet parsed. */
    size_t nesting;
    uint64_t min_depth, max_depth;
    bool has_print;
    struct test *expression;
    /* The file in hand. */
    struct entry entry;
    const char *name;
    bool pruned;
};

static bool next_is(const struct find *find, const char *word)
{
    return *find->rest && strcmp(*find->rest, word) == 0;
}

static bool take(struct find *find, const char *word)
{
    bool found = next_is(find, word);

    find->rest += found;
    return found;
}

static struct test *new_test(struct find *find, enum kind kind)
{
    struct test *test = ARENA_NEW(&find->call->line->arena, struct test, 1);

    test->kind = kind;
    return test;
}

static void refuse_word(struct find *find, const char *word)
{
    struct buf list = { 0 };

    if (word[0] != '-') {
        line_refuse(find->call->line,
                    "find: unexpected `%s`. Folders come first, and a pattern needs quotes.", word);
        return;
    }
    for (size_t i = 0; i < ARRAY_LEN(primaries); i++)
        buf_printf(&list, "%s ", primaries[i].word);
    line_refuse(find->call->line,
                "find: %s is not supported here. Supported: %s! -not -a -o ( ). To search in "
                "files, use grep -r --include=GLOB.",
                word, buf_cstr(&list));
    buf_free(&list);
}

/* Letters with commas between them. */
static bool is_type_list(const char *value)
{
    for (; *value && strchr("fdlbcps", *value); value += 2) {
        if (value[1] != ',')
            return value[1] == '\0';
    }
    return false;
}

static bool read_value(struct find *find, const char *word, struct test *test)
{
    struct line *line = find->call->line;

    test->value = *find->rest;
    if (!test->value)
        return line_refuse(line, "find: %s needs a value", word);
    find->rest++;
    if (test->kind == TYPE && !is_type_list(test->value))
        return line_refuse(line, "find: -type takes f or d, not `%s`", test->value);
    if ((test->kind == MAX_DEPTH || test->kind == MIN_DEPTH) &&
        !str_to_u64(str_of(test->value),
                    test->kind == MAX_DEPTH ? &find->max_depth : &find->min_depth))
        return line_refuse(line, "find: %s takes a number, not `%s`", word, test->value);
    return true;
}

static struct test *parse_primary(struct find *find)
{
    if (!*find->rest) {
        line_refuse(find->call->line, "find: a test must follow `%s`", find->rest[-1]);
        return NULL;
    }
    const char *word = *find->rest++;

    for (const struct primary *p = primaries; p < primaries + ARRAY_LEN(primaries); p++) {
        if (strcmp(word, p->word) != 0)
            continue;
        struct test *test = new_test(find, p->kind);

        test->match_flags = p->match_flags;
        find->has_print |= p->kind == PRINT;
        return !p->has_value || read_value(find, word, test) ? test : NULL;
    }
    refuse_word(find, word);
    return NULL;
}

static struct test *parse_any_of(struct find *find);

static struct test *parse_term(struct find *find)
{
    struct line *line = find->call->line;
    struct test *test = NULL;

    if (++find->nesting > MAX_NESTING) {
        line_refuse(line, "find: the tests are nested more than %d deep", MAX_NESTING);
    } else if (take(find, "!") || take(find, "-not")) {
        test = new_test(find, NOT);
        test->operands = parse_term(find);
    } else if (take(find, "(")) {
        test = parse_any_of(find);
        if (!take(find, ")"))
            line_refuse(line, "find: a ( is never closed");
    } else {
        test = parse_primary(find);
    }
    find->nesting--;
    return line_refused(line) ? NULL : test;
}

static bool more_of_all(struct find *find)
{
    return take(find, "-a") || take(find, "-and") ||
           (*find->rest && !next_is(find, "-o") && !next_is(find, "-or") && !next_is(find, ")"));
}

static struct test *parse_all_of(struct find *find)
{
    struct test *all = new_test(find, ALL_OF), **last = &all->operands;

    for (; (*last = parse_term(find)); last = &(*last)->next) {
        if (!more_of_all(find))
            return all;
    }
    return NULL;
}

static struct test *parse_any_of(struct find *find)
{
    struct test *any = new_test(find, ANY_OF), **last = &any->operands;

    for (; (*last = parse_all_of(find)); last = &(*last)->next) {
        if (!take(find, "-o") && !take(find, "-or"))
            return any;
    }
    return NULL;
}

static void print_path(const struct find *find)
{
    sink_write(find->call->out, find->entry.path);
    sink_putc(find->call->out, '\n');
}

static bool passes(struct find *find, const struct test *test)
{
    const struct node *node = find->entry.node;

    switch (test->kind) {
    case ANY_OF:
    case ALL_OF:
        for (const struct test *operand = test->operands; operand; operand = operand->next) {
            if (passes(find, operand) == (test->kind == ANY_OF))
                return test->kind == ANY_OF;
        }
        return test->kind == ALL_OF;
    case NOT:
        return !passes(find, test->operands);
    case NAME:
        return fnmatch(test->value, find->name, test->match_flags) == 0;
    case PATH:
        return fnmatch(test->value, find->entry.path.ptr, test->match_flags) == 0;
    case TYPE:
        return strchr(test->value, node->is_folder ? 'd' : 'f');
    case EMPTY:
        return node->child_count == 0 && node->text.len == 0;
    case PRINT:
        print_path(find);
        return true;
    case PRUNE:
        find->pruned = true;
        return true;
    default:
        return test->kind != NEVER;
    }
}

static enum tree_step visit(void *ctx, struct entry entry, size_t depth)
{
    struct find *find = ctx;

    find->entry = entry;
    find->name = depth ? entry.node->name.ptr
                       : basename((char *)arena_copy(&find->call->line->arena, entry.path).ptr);
    find->pruned = false;
    if (depth >= find->min_depth && passes(find, find->expression) && !find->has_print)
        print_path(find);
    return find->pruned || depth >= find->max_depth ? TREE_SKIP : TREE_DESCEND;
}

static void search(struct find *find, const char *path)
{
    const struct node *node = call_find(find->call, path);

    if (node)
        tree_walk((struct entry){ str_of(path), node }, visit, find);
}

int command_find(struct call *call)
{
    struct find find = { .call = call, .rest = call->argv + 1, .max_depth = UINT64_MAX };

    /* These say how to treat links, and there are none. */
    while (take(&find, "-L") || take(&find, "-H") || take(&find, "-P"))
        continue;
    char **paths = find.rest;
    while (*find.rest && **find.rest != '-' && !next_is(&find, "!") && !next_is(&find, "("))
        find.rest++;
    char **paths_end = find.rest;

    find.expression = *find.rest ? parse_any_of(&find) : new_test(&find, ALWAYS);
    if (*find.rest)
        line_refuse(call->line, "find: a ) closes nothing");
    if (line_refused(call->line))
        return STATUS_MISUSE;
    if (paths == paths_end)
        search(&find, ".");
    for (; paths < paths_end; paths++)
        search(&find, *paths);
    return call->failed;
}
