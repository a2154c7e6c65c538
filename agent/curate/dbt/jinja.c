#include "agent/curate/dbt/jinja.h"

#include <ctype.h>

#include "base/utf8.h"

#define QUOTED_BYTES 80

struct tag {
    char kind;         /* The second character of its opening: one of { % # */
    struct str before; /* The text up to it. */
    struct str inside;
    struct str whole;
    bool closed;
};

struct call {
    struct str name;
    struct str arguments[2];
    size_t count;
    struct str version;
};

static size_t find(struct str text, const char *part)
{
    const char *at = text.len ? memmem(text.ptr, text.len, part, strlen(part)) : NULL;

    return at ? (size_t)(at - text.ptr) : text.len;
}

static struct str skip_space(struct str text)
{
    while (text.len && isspace((unsigned char)text.ptr[0]))
        text = str_from(text, 1);
    return text;
}

/* Takes the next tag off rest. False if there is none, and all of rest is before. */
static bool next_tag(struct str *rest, struct tag *tag)
{
    size_t at = 0;

    while (at + 1 < rest->len &&
           !(rest->ptr[at] == '{' && rest->ptr[at + 1] && strchr("{%#", rest->ptr[at + 1])))
        at++;
    if (at + 1 >= rest->len) {
        *tag = (struct tag){ .before = *rest };
        return false;
    }
    char kind = rest->ptr[at + 1];
    struct str body = str_from(*rest, at + 2);
    size_t len = find(body, kind == '{' ? "}}" : kind == '%' ? "%}" : "#}");

    *tag = (struct tag){ kind, str_slice(*rest, 0, at), str_slice(body, 0, len),
                         str_slice(*rest, at, at + len + 4), len < body.len };
    *rest = str_from(body, len + 2);
    if (str_starts(tag->inside, STR("-"))) {
        tag->inside = str_from(tag->inside, 1);
        while (tag->before.len && isspace((unsigned char)tag->before.ptr[tag->before.len - 1]))
            tag->before.len--;
    }
    if (str_ends(tag->inside, STR("-"))) {
        tag->inside.len--;
        *rest = skip_space(*rest);
    }
    tag->inside = str_trim(tag->inside);
    return true;
}

/* Takes a block's body, and the statement that ends it, off rest. */
static bool take_block(struct str *rest, const char *ending, struct str *body)
{
    const char *start = rest->ptr;
    struct tag tag;

    for (size_t at; (at = find(*rest, "{%")) < rest->len;) {
        *rest = str_from(*rest, at);
        if (next_tag(rest, &tag) && tag.closed && str_is(tag.inside, ending)) {
            *body = (struct str){ start, (size_t)(tag.whole.ptr - start) };
            return true;
        }
    }
    return false;
}

static bool take_char(struct str *rest, char c)
{
    *rest = skip_space(*rest);
    if (!rest->len || rest->ptr[0] != c)
        return false;
    *rest = str_from(*rest, 1);
    return true;
}

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.';
}

static struct str take_word(struct str *rest)
{
    struct str text = skip_space(*rest);
    size_t len = 0;

    while (len < text.len && is_word_char(text.ptr[len]))
        len++;
    *rest = str_from(text, len);
    return str_slice(text, 0, len);
}

/* A number, or quoted text without escapes. */
static bool take_literal(struct str *rest, struct str *value)
{
    *rest = skip_space(*rest);
    if (rest->len && isdigit((unsigned char)rest->ptr[0])) {
        *value = take_word(rest);
        return true;
    }
    return rest->len && (rest->ptr[0] == '"' || rest->ptr[0] == '\'') &&
           str_cut(str_from(*rest, 1), rest->ptr[0], value, rest) &&
           !str_contains(*value, STR("\\"));
}

static bool take_call(struct str *rest, struct call *call)
{
    *call = (struct call){ take_word(rest) };
    if (!take_char(rest, '('))
        return false;
    do {
        struct str value, after_keyword = *rest;

        if (str_in_list(" v version ", take_word(&after_keyword)) &&
            take_char(&after_keyword, '=')) {
            *rest = after_keyword;
            if (!take_literal(rest, &call->version))
                return false;
        } else if (call->count < ARRAY_LEN(call->arguments) && take_literal(rest, &value)) {
            call->arguments[call->count++] = value;
        } else {
            return false;
        }
    } while (take_char(rest, ','));
    return call->count && take_char(rest, ')');
}

struct rendering {
    struct dbt_project *project;
    struct buf out;
    struct str failed_at;
    const char *cause;
};

static bool render(struct rendering *r, struct str text, bool nested);

static bool evaluate(struct rendering *r, struct str expression, bool nested)
{
    struct str literal, rest = expression;
    struct call call;

    if (take_literal(&rest, &literal) && !rest.len) {
        buf_add(&r->out, literal);
        return true;
    }
    if (nested || !take_call(&expression, &call) || expression.len)
        return false;
    if (str_is(call.name, "doc")) {
        const struct str *body = map_get(&r->project->docs, call.arguments[call.count - 1]);

        if (!body)
            r->cause = "names no docs block of this project";
        return body && render(r, *body, true);
    }
    if (!str_is(call.name, "var"))
        return false;

    const struct str *value = map_get(&r->project->vars, call.arguments[0]);
    return (value || call.count == 2) && render(r, value ? *value : call.arguments[1], true);
}

static bool render(struct rendering *r, struct str text, bool nested)
{
    struct tag tag;

    if (!dbt_spend(r->project, text.len))
        return false;
    while (r->out.len <= JINJA_MAX_TEXT && next_tag(&text, &tag)) {
        struct str raw;

        buf_add(&r->out, tag.before);
        r->failed_at = tag.whole;
        if (!tag.closed)
            return false;
        if (tag.kind == '%' && str_is(tag.inside, "raw") && take_block(&text, "endraw", &raw))
            buf_add(&r->out, raw);
        else if (tag.kind == '%' || (tag.kind == '{' && !evaluate(r, tag.inside, nested)))
            return false;
    }
    buf_add(&r->out, text);
    return true;
}

struct str jinja_render(struct dbt_project *project, struct str text, struct str origin,
                        const char *what)
{
    struct rendering r = { project, .cause = "needs dbt to evaluate it" };
    struct str result = { 0 };

    bool ok = render(&r, text, false);
    if (ok && r.out.len <= JINJA_MAX_TEXT)
        result = arena_copy(&project->arena, str_trim(buf_str(&r.out)));
    else if (ok && what)
        dbt_warn(project, origin, "left out %s, which is longer than the limit of %zu KiB", what,
                 JINJA_MAX_TEXT / KIB);
    else if (what)
        dbt_warn(project, origin, "left out %s: %.*s %s", what,
                 STR_ARG(utf8_prefix(r.failed_at, QUOTED_BYTES)), r.cause);
    buf_free(&r.out);
    return result;
}

void jinja_read_docs(struct dbt_project *project, struct str text, struct str origin)
{
    for (struct tag tag; next_tag(&text, &tag);) {
        struct str body;

        if (tag.kind != '%' || !str_is(take_word(&tag.inside), "docs"))
            continue;
        struct str name = arena_copy(&project->arena, take_word(&tag.inside));
        if (!take_block(&text, "enddocs", &body)) {
            dbt_warn(project, origin, "the docs block %s has no {%% enddocs %%}", name.ptr);
            return;
        }
        void **slot = map_at(&project->arena, &project->docs, name);
        if (*slot) {
            dbt_warn(project, origin, "left out a second docs block named %s", name.ptr);
            continue;
        }
        *slot = ARENA_NEW(&project->arena, struct str, 1);
        *(struct str *)*slot = arena_copy(&project->arena, str_trim(body));
    }
}

struct dbt_reference jinja_reference(struct dbt_project *project, struct str text)
{
    while (text.len) {
        struct str rest = text, word = take_word(&text);
        struct call call;

        if (!word.len)
            text = str_from(text, 1);
        if (!str_in_list(" ref source ", word))
            continue;
        if (!take_call(&rest, &call))
            break;
        struct arena *arena = &project->arena;
        struct str name = call.arguments[call.count - 1];
        if (str_is(word, "source"))
            return (struct dbt_reference){ dbt_source_key(arena, call.arguments[0], name) };
        return (struct dbt_reference){
            dbt_ref_key(arena, call.count == 2 ? call.arguments[0] : STR(""), name, call.version),
            arena_copy(arena, name), arena_copy(arena, call.version)
        };
    }
    return (struct dbt_reference){ 0 };
}

struct str jinja_config(struct str sql, const char *keyword)
{
    for (struct tag tag; next_tag(&sql, &tag);) {
        struct str rest = tag.inside, value;

        if (tag.kind != '{' || !str_is(take_word(&rest), "config"))
            continue;
        while (rest.len) {
            struct str word = take_word(&rest);

            if (str_is(word, keyword) && take_char(&rest, '=') && take_literal(&rest, &value) &&
                (take_char(&rest, ',') || take_char(&rest, ')')))
                return value;
            if (!word.len)
                rest = str_from(rest, 1);
        }
    }
    return (struct str){ 0 };
}
