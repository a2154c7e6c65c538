#include "sandbox/worker/parse.h"

#include <ctype.h>
#include <unistd.h>

#include "base/utf8.h"
#include "sandbox/protocol.h"
#include "sandbox/worker/text.h"

#define WORD_ENDS " \t\r\n|&;<>()"

struct parser {
    struct line *line;
    struct str rest;
    struct buf word;
};

static char take_byte(struct parser *parser)
{
    char c = parser->rest.ptr[0];

    parser->rest = str_from(parser->rest, 1);
    return c;
}

static bool syntax_error(struct parser *parser)
{
    struct str here = utf8_prefix(str_slice(parser->rest, 0, text_line_end(parser->rest, 0)), 20);

    if (str_trim(here).len == 0)
        return line_refuse(parser->line, "sh: syntax error: the line ends too early");
    return line_refuse(parser->line, "sh: syntax error near `%.*s`", STR_ARG(str_trim(here)));
}

static void skip_blanks(struct parser *parser)
{
    struct str *rest = &parser->rest;

    while (text_take(rest, " ") || text_take(rest, "\t") || text_take(rest, "\r") ||
           text_take(rest, "\\\n"))
        continue;
    if (str_starts(*rest, STR("#")))
        *rest = str_from(*rest, text_chomp(str_slice(*rest, 0, text_line_end(*rest, 0))).len);
}

static void add_quoted(struct parser *parser, char c)
{
    if (c != '/' && ispunct((unsigned char)c))
        buf_putc(&parser->word, '\\');
    buf_putc(&parser->word, c);
}

/* Called after c. A dollar sign that starts nothing, as at the end of a pattern, is plain text. */
static bool refuse_substitution(struct parser *parser, char c, bool in_quotes)
{
    struct str rest = parser->rest;

    if (c == '`' || (c == '$' && text_starts_with_any(rest, "(")))
        return line_unsupported(parser->line, "command substitution");
    if (c != '$' || rest.len == 0)
        return true;
    if (isalnum((unsigned char)rest.ptr[0]) || text_starts_with_any(rest, "_{[?$!#*@-"))
        return line_unsupported(parser->line, "a $variable (put a literal $ in single quotes)");
    if (!in_quotes && text_starts_with_any(rest, "'\""))
        return line_unsupported(parser->line, "$'...' quoting");
    return true;
}

static bool parse_quoted(struct parser *parser, char quote)
{
    while (parser->rest.len) {
        char c = take_byte(parser);

        if (c == quote)
            return true;
        if (quote == '"') {
            if (c == '\\' && text_take(&parser->rest, "\n"))
                continue;
            if (c == '\\' && text_starts_with_any(parser->rest, "$`\"\\"))
                c = take_byte(parser);
            else if (!refuse_substitution(parser, c, true))
                return false;
        }
        add_quoted(parser, c);
    }
    return line_refuse(parser->line, "sh: syntax error: the quote %c is never closed", quote);
}

static bool at_word(const struct parser *parser)
{
    return parser->rest.len && !text_starts_with_any(parser->rest, WORD_ENDS);
}

static bool parse_word(struct parser *parser, struct word *word)
{
    skip_blanks(parser);
    if (!at_word(parser))
        return syntax_error(parser);
    if (text_starts_with_any(parser->rest, "~"))
        return line_unsupported(parser->line, "~ (the files are in /catalog)");
    parser->word.len = 0;
    while (at_word(parser)) {
        if (text_take(&parser->rest, "\\\n"))
            continue;
        char c = take_byte(parser);

        if (c == '\'' || c == '"') {
            word->quoted = true;
            if (!parse_quoted(parser, c))
                return false;
        } else if (c == '\\') {
            if (parser->rest.len)
                c = take_byte(parser);
            add_quoted(parser, c);
        } else if (refuse_substitution(parser, c, false)) {
            buf_putc(&parser->word, c);
        } else {
            return false;
        }
    }
    word->text = arena_copy(&parser->line->arena, buf_str(&parser->word));
    return true;
}

static void add_redirect(struct parser *parser, struct command *command, struct redirect redirect)
{
    *ARENA_PUSH(&parser->line->arena, command->redirects, command->redirect_count) = redirect;
}

static void merge_errors(struct parser *parser, struct command *command)
{
    add_redirect(parser, command,
                 (struct redirect){ REDIRECT_MERGE, STDERR_FILENO, STDOUT_FILENO });
}

static bool at_redirect(const struct parser *parser)
{
    struct str rest = parser->rest;
    uint64_t fd;

    text_take_number(&rest, &fd);
    return text_starts_with_any(rest, "<>") || str_starts(parser->rest, STR("&>"));
}

static bool parse_redirect(struct parser *parser, struct command *command)
{
    struct str *rest = &parser->rest;
    struct redirect redirect = { 0 };
    bool both = text_take(rest, "&");
    uint64_t fd = text_starts_with_any(*rest, "<") ? STDIN_FILENO : STDOUT_FILENO;

    text_take_number(rest, &fd);
    if (text_take(rest, "<<"))
        return line_unsupported(parser->line, "a here-document or here-string");
    if (take_byte(parser) == '>') {
        redirect.kind = text_take(rest, "&") ? REDIRECT_MERGE : REDIRECT_DISCARD;
        text_take(rest, ">");
    }
    if (text_take(rest, "("))
        return line_unsupported(parser->line, "process substitution");
    if (fd > STDERR_FILENO || (fd == STDIN_FILENO) != (redirect.kind == REDIRECT_INPUT))
        return line_unsupported(parser->line, "redirecting that descriptor");
    if (!parse_word(parser, &redirect.file))
        return false;

    struct str target = redirect.file.text;
    if (redirect.kind == REDIRECT_MERGE && (str_is(target, "1") || str_is(target, "2"))) {
        redirect.target_fd = target.ptr[0] - '0';
    } else if (redirect.kind != REDIRECT_INPUT) {
        if (!str_is(target, "/dev/null"))
            return line_unsupported(parser->line, "writing to a file");
        both |= redirect.kind == REDIRECT_MERGE;
        redirect.kind = REDIRECT_DISCARD;
    }
    redirect.fd = (int)fd;
    add_redirect(parser, command, redirect);
    if (both)
        merge_errors(parser, command);
    return true;
}

static bool parse_joint(struct parser *parser, struct command *command)
{
    struct str *rest = &parser->rest;

    if (text_take(rest, "&&")) {
        command->joint = JOINT_AND;
    } else if (text_take(rest, "||")) {
        command->joint = JOINT_OR;
    } else if (text_take(rest, "|")) {
        command->joint = JOINT_PIPE;
        if (text_take(rest, "&"))
            merge_errors(parser, command);
    } else if (text_take(rest, "&")) {
        return line_unsupported(parser->line, "a background job");
    } else if (rest->len && !text_take(rest, ";") && !text_take(rest, "\n")) {
        return syntax_error(parser);
    }
    return true;
}

static bool parse_command(struct parser *parser, struct command *command)
{
    for (bool ok = true; ok; skip_blanks(parser)) {
        if (at_redirect(parser))
            ok = parse_redirect(parser, command);
        else if (at_word(parser))
            ok = parse_word(parser,
                            ARENA_PUSH(&parser->line->arena, command->words, command->word_count));
        else if (text_starts_with_any(parser->rest, "("))
            return line_unsupported(parser->line, "a subshell (quote a literal parenthesis)");
        else if (command->word_count + command->redirect_count == 0)
            return syntax_error(parser);
        else
            return parse_joint(parser, command);
    }
    return false;
}

bool parse_script(struct line *line, struct str text, struct script *script)
{
    struct parser parser = { .line = line, .rest = text };
    bool ok = true;

    if (text.len > JAIL_MAX_COMMAND)
        return line_refuse(line, "sh: the command line is longer than %zu KiB; split it up",
                           JAIL_MAX_COMMAND / KIB);
    if (!utf8_valid(text) || str_contains(text, STR("\0")))
        return line_refuse(line, "sh: the command line must be UTF-8 text with no NUL in it");
    while (ok) {
        do
            skip_blanks(&parser);
        while (text_take(&parser.rest, "\n"));
        if (parser.rest.len == 0 &&
            (script->count == 0 || script->commands[script->count - 1].joint == JOINT_END))
            break;
        ok = parse_command(&parser, ARENA_PUSH(&line->arena, script->commands, script->count));
    }
    buf_free(&parser.word);
    return ok;
}
