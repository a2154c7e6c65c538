#include <fnmatch.h>

#include "base/utf8.h"
#include "sandbox/worker/commands/commands.h"
#include "sandbox/worker/commands/grep_search.h"
#include "sandbox/worker/text.h"

enum {
    FLAG_INCLUDE = FIRST_LONG_FLAG,
    FLAG_EXCLUDE,
    FLAG_EXCLUDE_DIR,
    FLAG_NO_SEPARATOR,
    FLAG_COLOR,
};

static const struct option words[] = {
    { "recursive", no_argument, NULL, 'r' },
    { "dereference-recursive", no_argument, NULL, 'R' },
    { "ignore-case", no_argument, NULL, 'i' },
    { "line-number", no_argument, NULL, 'n' },
    { "files-with-matches", no_argument, NULL, 'l' },
    { "files-without-match", no_argument, NULL, 'L' },
    { "count", no_argument, NULL, 'c' },
    { "invert-match", no_argument, NULL, 'v' },
    { "word-regexp", no_argument, NULL, 'w' },
    { "line-regexp", no_argument, NULL, 'x' },
    { "only-matching", no_argument, NULL, 'o' },
    { "no-filename", no_argument, NULL, 'h' },
    { "with-filename", no_argument, NULL, 'H' },
    { "quiet", no_argument, NULL, 'q' },
    { "silent", no_argument, NULL, 'q' },
    { "no-messages", no_argument, NULL, 's' },
    { "text", no_argument, NULL, 'a' },
    { "max-count", required_argument, NULL, 'm' },
    { "regexp", required_argument, NULL, 'e' },
    { "extended-regexp", no_argument, NULL, 'E' },
    { "fixed-strings", no_argument, NULL, 'F' },
    { "basic-regexp", no_argument, NULL, 'G' },
    { "perl-regexp", no_argument, NULL, 'P' },
    { "after-context", required_argument, NULL, 'A' },
    { "before-context", required_argument, NULL, 'B' },
    { "context", required_argument, NULL, 'C' },
    { "include", required_argument, NULL, FLAG_INCLUDE },
    { "exclude", required_argument, NULL, FLAG_EXCLUDE },
    { "exclude-dir", required_argument, NULL, FLAG_EXCLUDE_DIR },
    { "no-group-separator", no_argument, NULL, FLAG_NO_SEPARATOR },
    { "color", optional_argument, NULL, FLAG_COLOR },
    { 0 },
};
static const struct flags flags = { ":rRinlLcvwxohHqsaIm:e:EFGPA:B:C:" NUMBER_FLAGS, words };

struct filter {
    int flag;
    const char *glob;
};

struct grep {
    struct call *call;
    bool given[FLAG_COLOR + 1];
    int list_flag, name_flag, syntax_flag; /* The last of -l -L, of -h -H, and of -E -F -G -P. */
    uint64_t context;
    struct buf patterns; /* Each ends in a newline. */
    struct filter *filters;
    size_t filter_count;
    struct operands operands;
    struct grep_search search;
    bool selected;
};

static uint64_t read_number(struct grep *grep, struct str text)
{
    struct str rest = text;
    uint64_t number = 0;

    if (!text_take_number(&rest, &number) || rest.len)
        line_refuse(grep->call->line, "grep: `%.*s` is not a number of lines", STR_ARG(text));
    return number;
}

static void add_filter(struct grep *grep, int flag)
{
    for (size_t end = strlen(optarg); flag == FLAG_EXCLUDE_DIR && end > 1 && optarg[--end] == '/';)
        optarg[end] = '\0';
    *ARENA_PUSH(&grep->call->line->arena, grep->filters, grep->filter_count) =
        (struct filter){ flag, optarg };
}

static void read_flag(struct grep *grep, int flag)
{
    grep->given[flag] = true;
    switch (flag) {
    case 'l':
    case 'L':
        grep->list_flag = flag;
        break;
    case 'h':
    case 'H':
        grep->name_flag = flag;
        break;
    case 'E':
    case 'F':
    case 'G':
    case 'P':
        if (grep->syntax_flag && grep->syntax_flag != flag)
            line_refuse(grep->call->line, "grep: give only one of -E, -F, -G and -P");
        grep->syntax_flag = flag;
        break;
    case 'e':
        buf_printf(&grep->patterns, "%s\n", optarg);
        break;
    case 'm':
        grep->search.max_count =
            strcmp(optarg, "-1") == 0 ? UINT64_MAX : read_number(grep, str_of(optarg));
        break;
    case 'A':
        grep->search.after = read_number(grep, str_of(optarg));
        break;
    case 'B':
        grep->search.before = read_number(grep, str_of(optarg));
        break;
    case 'C':
        grep->context = read_number(grep, str_of(optarg));
        break;
    case FLAG_INCLUDE:
    case FLAG_EXCLUDE:
    case FLAG_EXCLUDE_DIR:
        add_filter(grep, flag);
        break;
    case FLAG_COLOR:
        call_color_flag(grep->call);
        break;
    default:
        if (flag >= '0' && flag <= '9') {
            grep->context = read_number(grep, call_number_flag(grep->call, flag));
            grep->given['C'] = true;
        }
    }
}

static bool is_recursive(const struct grep *grep)
{
    return grep->given['r'] || grep->given['R'];
}

static bool read_arguments(struct grep *grep)
{
    struct call *call = grep->call;
    struct grep_search *search = &grep->search;
    const bool *given = grep->given;

    search->max_count = UINT64_MAX;
    for (int flag; (flag = call_next_flag(call, &flags));)
        read_flag(grep, flag);
    if (!given['e']) {
        if (optind >= call->argc)
            return line_refuse(call->line, "grep: a pattern is needed, as in: grep -ri WORD .");
        buf_printf(&grep->patterns, "%s\n", call->argv[optind++]);
    }
    grep->operands = call_operands(call, is_recursive(grep) ? "." : "-");

    if (given['q'] || grep->list_flag)
        search->max_count = min_size(search->max_count, 1);
    else if (!given['c'])
        search->out = call->out;
    search->invert = given['v'];
    search->line_numbers = given['n'];
    search->only_matching = given['o'];
    search->separate_groups = (given['A'] || given['B'] || given['C']) && !given[FLAG_NO_SEPARATOR];
    if (!given['A'])
        search->after = grep->context;
    if (!given['B'])
        search->before = grep->context;
    return !line_refused(call->line);
}

static bool has_odd_cases(struct call *call)
{
    struct tree *tree = call->line->tree;

    if (!tree->odd_cases_known)
        tree->odd_cases = pattern_needs_odd_cases(tree->texts);
    tree->odd_cases_known = true;
    return tree->odd_cases || pattern_needs_odd_cases(call->input.text);
}

static struct pattern *compile(struct grep *grep)
{
    struct pattern_options options = {
        .syntax = grep->syntax_flag ? (enum pattern_syntax)grep->syntax_flag : PATTERN_BASIC,
        .ignore_case = grep->given['i'],
        .odd_cases = grep->given['i'] && has_odd_cases(grep->call),
        .whole_words = grep->given['w'],
        .whole_lines = grep->given['x'],
        .wants_matches = grep->given['o'],
    };

    return pattern_new(text_chomp(buf_str(&grep->patterns)), &options);
}

/* A glob may match the whole name, or any part of it that follows a slash. */
static bool matches_suffix(const char *glob, const char *name)
{
    while (fnmatch(glob, name, 0) != 0) {
        name = strchr(name, '/');
        if (!name)
            return false;
        name++;
    }
    return true;
}

/* The last filter to match decides. If none does, an --include that came first excludes. */
static bool is_excluded(const struct grep *grep, const char *name, bool is_folder)
{
    bool excluded = false;

    for (size_t i = grep->filter_count; i-- > 0;) {
        const struct filter *filter = &grep->filters[i];

        if ((filter->flag == FLAG_EXCLUDE_DIR) != is_folder)
            continue;
        if (matches_suffix(filter->glob, name))
            return filter->flag != FLAG_INCLUDE;
        excluded = filter->flag == FLAG_INCLUDE;
    }
    return excluded;
}

static bool is_finished(const struct grep *grep)
{
    return (grep->given['q'] && grep->selected) || pattern_error(grep->search.pattern);
}

static void search_text(struct grep *grep, struct str name, struct str text, bool in_folder)
{
    struct sink *out = grep->call->out;
    bool named = grep->name_flag ? grep->name_flag == 'H' : in_folder || grep->operands.count > 1;
    uint64_t count =
        grep_search(&grep->search, named ? name : (struct str){ 0 }, utf8_skip_bom(text));

    grep->selected |= count > 0;
    if (grep->given['q'] || pattern_error(grep->search.pattern))
        return;
    if (grep->list_flag) {
        if ((count > 0) == (grep->list_flag == 'l')) {
            sink_write(out, name);
            sink_putc(out, '\n');
        }
    } else if (grep->given['c']) {
        if (named) {
            sink_write(out, name);
            sink_putc(out, ':');
        }
        sink_number(out, count, 0);
        sink_putc(out, '\n');
    }
}

static enum tree_step visit(void *ctx, struct entry entry, size_t depth)
{
    struct grep *grep = ctx;

    if (depth > 0 && is_excluded(grep, entry.node->name.ptr, entry.node->is_folder))
        return TREE_SKIP;
    if (!entry.node->is_folder)
        search_text(grep, entry.path, entry.node->text, true);
    return is_finished(grep) ? TREE_STOP : TREE_DESCEND;
}

static void search_operand(struct grep *grep, const char *operand)
{
    bool is_input = strcmp(operand, "-") == 0, implied = grep->operands.implied;
    const struct node *node = is_input ? NULL : tree_find(grep->call->line->cwd, str_of(operand));
    struct input input;

    if (node && !implied && is_excluded(grep, operand, node->is_folder))
        return;
    if (node && node->is_folder && is_recursive(grep))
        tree_walk((struct entry){ str_of(implied ? "" : operand), node }, visit, grep);
    else if (call_open(grep->call, operand, &input))
        search_text(grep, str_of(is_input ? "(standard input)" : operand), input.text, false);
}

int command_grep(struct call *call)
{
    struct grep grep = { .call = call };
    struct sink silenced = { 0 };

    if (read_arguments(&grep)) {
        grep.search.pattern = compile(&grep);
        if (grep.given['s'])
            call->errors = &silenced;
        for (size_t i = 0; i < grep.operands.count && !is_finished(&grep); i++)
            search_operand(&grep, grep.operands.items[i]);
        if (pattern_error(grep.search.pattern))
            line_refuse(call->line, "grep: %s", pattern_error(grep.search.pattern));
        pattern_free(grep.search.pattern);
    }
    sink_free(&silenced);
    buf_free(&grep.patterns);
    if (call->failed && !(grep.given['q'] && grep.selected))
        return STATUS_MISUSE;
    return grep.selected ? EXIT_SUCCESS : EXIT_FAILURE;
}
