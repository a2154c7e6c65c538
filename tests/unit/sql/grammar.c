#include "tests/unit/sql/grammar.h"

#include "base/buf.h"

/* From here down each rule takes its first alternative, which ends the statement. */
#define MAX_DEPTH 8
#define SPACES_PER_GAP 25

struct rule {
    struct str *alternatives;
    size_t count;
};

/* Takes off the line's tags, such as "postgres mysql: ". */
static bool applies(struct str *line, const char *engine, bool is_local)
{
    struct str tags, rest, tag;
    bool is_named = false, is_barred = false;

    str_cut(*line, ':', &tags, &rest);
    while (str_next(&tags, ' ', &tag)) {
        if (!str_in_list(" postgres mysql sqlite local ", tag))
            return true;
        is_named |= str_is(tag, engine);
        is_barred |= str_is(tag, "local") && !is_local;
    }
    *line = str_from(rest, 1);
    return is_named && !is_barred;
}

void grammar_read(struct grammar *grammar, struct str text, const char *engine, bool is_local)
{
    struct rule *rule = NULL;
    struct str line;

    while (str_next(&text, '\n', &line)) {
        if (str_starts(line, STR("== ")))
            *map_at(grammar->arena, &grammar->rules, str_from(line, 3)) = rule =
                ARENA_NEW(grammar->arena, struct rule, 1);
        else if (rule && line.len && applies(&line, engine, is_local))
            *ARENA_PUSH(grammar->arena, rule->alternatives, rule->count) = line;
    }
}

/* SplitMix64, whose seeds may be neighbours. */
static size_t roll(struct grammar *grammar, size_t sides)
{
    uint64_t bits = grammar->dice += 0x9E3779B97F4A7C15;

    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return (bits ^ (bits >> 31)) % sides;
}

static void expand(struct grammar *grammar, struct buf *out, struct str name, unsigned depth)
{
    const struct rule *rule = map_get(&grammar->rules, name);

    if (str_is(name, "nothing"))
        return;

    struct str rest = rule->alternatives[depth < MAX_DEPTH ? roll(grammar, rule->count) : 0];
    while (rest.len) {
        char first = rest.ptr[0];

        rest = str_from(rest, 1);
        if (first == '{') {
            str_cut(rest, '}', &name, &rest);
            expand(grammar, out, name, depth + 1);
        } else if (first == '\\' && rest.len && strchr("nr", rest.ptr[0])) {
            buf_putc(out, rest.ptr[0] == 'n' ? '\n' : '\r');
            rest = str_from(rest, 1);
        } else if (first == ' ' && !str_is(name, "gap") && roll(grammar, SPACES_PER_GAP) == 0) {
            expand(grammar, out, STR("gap"), 0);
        } else {
            buf_putc(out, first);
        }
    }
}

/* Drops a few bytes, or puts noise in. */
static struct str mutate(struct grammar *grammar, struct arena *arena, struct str text)
{
    size_t at = roll(grammar, text.len + 1), dropped = roll(grammar, 3) ? 0 : 1 + roll(grammar, 3);
    struct buf noise = { 0 };

    /* Mostly between words, where more of the statements still parse. */
    for (bool aligns = roll(grammar, 4); aligns && at < text.len && text.ptr[at] != ' ';)
        at++;
    if (!dropped)
        expand(grammar, &noise, STR("noise"), 0);
    text = arena_printf(arena, "%.*s%s%.*s", STR_ARG(str_slice(text, 0, at)), buf_cstr(&noise),
                        STR_ARG(str_from(text, at + dropped)));
    buf_free(&noise);
    return text;
}

struct str grammar_make(struct grammar *grammar, struct arena *arena, uint64_t seed)
{
    struct buf out = { 0 };

    grammar->dice = seed << 32;
    expand(grammar, &out, STR("statement"), 0);

    struct str text = arena_copy(arena, buf_str(&out));
    while (roll(grammar, 4) == 0)
        text = mutate(grammar, arena, text);
    buf_free(&out);
    return text;
}
