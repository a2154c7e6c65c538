/* Checks an answer: its figures, the warnings that still bear on it, and so its confidence. */
#include <ctype.h>

#include "agent/turn/state.h"

#define MAX_COMPLAINTS 20

static void add_figure(struct turn *turn, struct figure figure)
{
    *ARENA_PUSH(&turn->arena, turn->summary.figures, turn->summary.figure_count) = figure;
}

static bool is_figure(struct turn *turn, const struct figure *reference)
{
    if (!reference->supported)
        return true;

    const struct db_rows *rows = evidence_find(&turn->evidence, reference->result)->result->rows;
    return rows->columns[reference->column].kind == DB_KIND_NUMBER;
}

/* What was filled in from a cell needs no tracing, and must not be quoted back to the model. */
static void merge_with_references(struct turn *turn, const struct figure *traced, size_t count)
{
    const struct references *references = &turn->references;
    size_t next = 0;

    for (size_t i = 0; i < references->count; i++) {
        const struct figure *filled = &references->filled[i];

        for (; next < count && traced[next].offset < filled->offset + filled->text.len; next++) {
            if (traced[next].offset + traced[next].text.len <= filled->offset)
                add_figure(turn, traced[next]);
        }
        if (is_figure(turn, filled))
            add_figure(turn, *filled);
    }
    for (; next < count; next++)
        add_figure(turn, traced[next]);
}

static void trace(struct turn *turn)
{
    const struct evidence *evidence = &turn->evidence;
    struct figure_evidence *results =
        ARENA_NEW(&turn->arena, struct figure_evidence, evidence->count);
    struct figure *traced = NULL;

    for (size_t i = 0; i < evidence->count; i++) {
        const struct exhibit *exhibit = &evidence->items[i];

        results[i] = (struct figure_evidence){ exhibit->number, exhibit->result->sql,
                                               exhibit->result->rows };
    }
    size_t count = figures_check(&turn->arena, turn->summary.answer, turn->asked.question, results,
                                 evidence->count, &traced);
    turn->summary.figures = NULL;
    turn->summary.figure_count = 0;
    merge_with_references(turn, traced, count);
}

bool review_figures(struct turn *turn)
{
    turn_end_prose(turn);
    turn->summary.answer = arena_copy(&turn->arena, buf_str(&turn->record.answer));
    if (turn->tools.policy & TOOLS_PLAIN)
        return true;
    trace(turn);
    if (turn_summary_count_unsupported(&turn->summary) && evidence_recall(&turn->evidence))
        trace(turn);
    return turn_summary_count_unsupported(&turn->summary) == 0;
}

static bool is_reference(const struct figure *figure)
{
    return str_starts(figure->text, STR("{{"));
}

void review_write_complaints(struct buf *out, const struct turn *turn)
{
    size_t written = 0, count = turn_summary_count_unsupported(&turn->summary);

    for (size_t i = 0; i < turn->summary.figure_count && written < MAX_COMPLAINTS; i++) {
        const struct figure *figure = &turn->summary.figures[i];

        if (figure->supported)
            continue;
        buf_printf(out, "- %.*s", STR_ARG(figure->text));
        /* The reason may give the right value. */
        if (figure->how.len && (!(turn->tools.policy & TOOLS_PRIVATE) || is_reference(figure)))
            buf_printf(out, ": %.*s", STR_ARG(figure->how));
        buf_putc(out, '\n');
        written++;
    }
    if (written < count)
        buf_printf(out, "- and %zu more\n", count - written);
}

static void add_texts(struct arena *arena, struct catalog_texts *texts, struct map *known,
                      const cJSON *node)
{
    /* Models send one string where a list is asked for, too. */
    bool is_list = cJSON_IsArray(node);

    for (node = is_list ? node->child : node; node; node = is_list ? node->next : NULL) {
        struct str text = str_trim(json_str(node));

        if (text.len == 0 || str_is_nocase(text, "none") || map_get(known, text))
            continue;
        *map_at(arena, known, text) = texts;
        *ARENA_PUSH(arena, texts->items, texts->count) = text;
    }
}

void review_add_notes(struct arena *arena, struct turn_notes *notes, struct str input)
{
    struct err malformed;
    const cJSON *parsed = json_parse(arena, input, &malformed);

    add_texts(arena, &notes->assumptions, &notes->known_assumptions,
              json_get(parsed, "assumptions"));
    add_texts(arena, &notes->caveats, &notes->known_caveats, json_get(parsed, "caveats"));
}

void review_add_warnings(struct arena *arena, struct turn_warnings *warnings, unsigned result,
                         const struct sql_warning *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *ARENA_PUSH(arena, warnings->items, warnings->count) =
            (struct turn_warning){ result, arena_copy(arena, str_of(items[i].code)),
                                   arena_copy(arena, items[i].message) };
}

/* Appends a statement without its layout and final semicolon. Quoted text stays as it is, and so
 * does all that follows a dollar sign, backslash or block comment, where quotes may not pair up. */
static void add_normalised(struct buf *out, struct str sql)
{
    char quote = 0;

    for (sql = str_trim(sql); str_ends(sql, STR(";"));)
        sql = str_trim(str_slice(sql, 0, sql.len - 1));
    for (; sql.len; sql = str_from(sql, 1)) {
        char c = sql.ptr[0];

        if (c == '\\' || (!quote && (c == '$' || str_starts(sql, STR("/*")))))
            break;
        if (quote && c == quote)
            quote = 0;
        else if (!quote && str_starts(sql, STR("--")))
            quote = '\n';
        else if (!quote && (c == '\'' || c == '"'))
            quote = c;
        if (quote || !isspace((unsigned char)c))
            buf_putc(out, (char)(quote ? c : tolower((unsigned char)c)));
        else if (!str_ends(buf_str(out), STR(" ")))
            buf_putc(out, ' ');
    }
    buf_add(out, sql);
}

static const struct catalog_query *find_verified(const struct catalog *catalog, struct str sql)
{
    size_t count;
    const struct catalog_query *queries = catalog_queries(catalog, &count), *found = NULL;
    struct buf ran = { 0 }, verified = { 0 };

    add_normalised(&ran, sql);
    for (size_t i = 0; i < count && !found && !queries[i].built_in; i++, verified.len = 0) {
        add_normalised(&verified, queries[i].sql);
        if (str_eq(buf_str(&ran), buf_str(&verified)))
            found = &queries[i];
    }
    buf_free(&ran);
    buf_free(&verified);
    return found;
}

static void cite(struct turn *turn, const struct figure *figures, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (figures[i].supported && figures[i].result)
            evidence_find(&turn->evidence, figures[i].result)->cited = true;
    }
}

static enum turn_confidence rate(const struct turn *turn, size_t results_used)
{
    const struct turn_summary *summary = &turn->summary;

    if (turn_summary_count_unsupported(summary))
        return CONFIDENCE_LOW;
    if (results_used == 0)
        return CONFIDENCE_NONE;
    for (size_t i = 0; i < summary->warnings.count; i++) {
        if (str_in_list(" fan_out unknown_value ", summary->warnings.items[i].code))
            return CONFIDENCE_LOW;
    }
    return summary->warnings.count || turn->incomplete ? CONFIDENCE_MEDIUM : CONFIDENCE_HIGH;
}

/* A result that the model has since replaced, and does not cite, no longer bears on the answer. */
void review_conclude(struct turn *turn)
{
    struct turn_summary *summary = &turn->summary;
    struct evidence *evidence = &turn->evidence;
    size_t used = 0, verified = 0;

    cite(turn, summary->figures, summary->figure_count);
    cite(turn, turn->references.filled, turn->references.count);
    unsigned last_round = evidence->count ? evidence->items[evidence->count - 1].round : 0;
    for (size_t i = 0; i < evidence->count; i++) {
        const struct exhibit *exhibit = &evidence->items[i];
        const struct sql_result *result = exhibit->result;

        if (!exhibit->cited && (last_round == 0 || exhibit->round != last_round))
            continue;
        used++;
        review_add_notes(&turn->arena, &summary->notes, exhibit->input);
        review_add_warnings(&turn->arena, &summary->warnings, exhibit->number, result->warnings,
                            result->warning_count);
        if (verified + 1 == used &&
            (summary->verified =
                 turn->verified ? turn->verified : find_verified(turn->tools.catalog, result->sql)))
            verified++;
    }
    turn->incomplete |= turn->failed_round && turn->failed_round >= last_round;
    if (verified < used || turn_summary_count_unsupported(summary) ||
        (turn->verified && turn->verified->built_in))
        summary->verified = NULL;
    if (!(turn->tools.policy & TOOLS_PLAIN))
        summary->confidence = rate(turn, used);
}
