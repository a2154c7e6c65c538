/* An aggregate is sound if one row of what it adds up, within one group, fixes the row of every
 * source that is joined to it. A source that is left open can repeat that row.
 *
 * A tally, such as sum(CASE WHEN … THEN 1 END), adds up no column, so which rows it counts must be
 * judged: those that it tests, unless FROM reaches them by a look-up from finer ones. */
#include "agent/checks/grounding/review.h"

struct inquiry {
    struct review *review;
    struct shape_block *block;
    const struct shape_aggregate *aggregate;
    struct shape_source *measured; /* Where the amount comes from; the first, if several. */
    bool untraceable;
};

/* The open sources that could be dealt with next, soonest first. */
enum candidate {
    JOINED_UNSURE,
    JOINED_SURE,
    APART_UNSURE,
    APART_SURE,
    CANDIDATES,
};

static bool is_fixed(const struct inquiry *inquiry, const struct shape_value *value,
                     enum shape_premise premise)
{
    unsigned round = inquiry->review->round;

    return value->fixed_in[premise] == round ||
           (value->source && value->source->row.fixed_in[premise] == round);
}

/* What the group fixes, the row and the group do. */
static void fix(const struct inquiry *inquiry, struct shape_value *value,
                enum shape_premise premise)
{
    value->fixed_in[premise] = value->fixed_in[SHAPE_GIVEN_ROW] = inquiry->review->round;
}

static void fix_all(const struct inquiry *inquiry, struct shape_values values,
                    enum shape_premise premise)
{
    for (size_t i = 0; i < values.count; i++)
        fix(inquiry, values.items[i], premise);
}

/* True if it learnt anything. */
static bool apply_rules(const struct inquiry *inquiry, const struct shape_block *block,
                        enum shape_premise premise)
{
    bool learnt = false;

    if (!shape_spend(&inquiry->review->shape, 1 + block->rule_count / 4))
        return false;
    for (size_t i = 0; i < block->source_count; i++)
        if (block->sources[i]->block)
            learnt |= apply_rules(inquiry, block->sources[i]->block, premise);
    for (size_t i = 0; i < block->rule_count; i++) {
        const struct shape_rule *rule = &block->rules[i];
        bool applies = !is_fixed(inquiry, rule->fixes, premise);

        for (size_t k = 0; applies && k < rule->given.count; k++)
            applies = is_fixed(inquiry, rule->given.items[k], premise);
        if (applies)
            fix(inquiry, rule->fixes, premise);
        learnt |= applies;
    }
    return learnt;
}

static void deduce(const struct inquiry *inquiry, enum shape_premise premise)
{
    while (apply_rules(inquiry, inquiry->block, premise))
        continue;
}

static struct shape_source *enclosing(const struct shape_source *source)
{
    return source->home ? source->home->result : NULL;
}

/* Fixes the rows that an amount is taken from. */
static void trace(struct inquiry *inquiry, struct shape_value *value)
{
    struct shape_source *source = value->source;
    struct shape_values parts = source ? source->borrowed : value->amounts;
    unsigned round = inquiry->review->round;

    if (value->traced_in == round || !shape_spend(&inquiry->review->shape, 1))
        return;
    value->traced_in = round;
    inquiry->untraceable |= source == inquiry->block->result;
    if (source) {
        fix(inquiry, &source->row, SHAPE_GIVEN_ROW);
        if (!inquiry->measured)
            inquiry->measured = source;
    } else {
        fix_all(inquiry, value->pinned, SHAPE_GIVEN_GROUP);
    }
    for (; source && source->holds_amount_in != round; source = enclosing(source))
        source->holds_amount_in = round;
    for (size_t i = 0; i < parts.count; i++)
        trace(inquiry, parts.items[i]);
}

/* Whether all its columns that are fixed by the row are among these, or else fixed by the group. */
static bool is_fixed_only_by(const struct inquiry *inquiry, const struct shape_source *source,
                             const struct facts_columns *columns)
{
    for (size_t i = 0; i < source->columns.count; i++) {
        const struct shape_value *column = source->columns.items[i];

        if (column && is_fixed(inquiry, column, SHAPE_GIVEN_ROW) &&
            !(columns ? facts_columns_have(*columns, i)
                      : is_fixed(inquiry, column, SHAPE_GIVEN_GROUP)))
            return false;
    }
    return true;
}

static bool is_joined_by(const struct inquiry *inquiry, const struct shape_value *column)
{
    return column && column->join && is_fixed(inquiry, column, SHAPE_GIVEN_ROW);
}

/* A source can surely have several rows if its keys are known and none is fixed, or if it is
 * joined by no more than the many side of a relationship. */
static enum candidate classify(const struct inquiry *inquiry, const struct shape_source *source)
{
    const struct facts_table *table = source->table;
    bool joined = false, sure = table && table->key_count;

    for (size_t i = 0; i < source->columns.count; i++)
        joined |= is_joined_by(inquiry, source->columns.items[i]);
    for (size_t i = 0; joined && table && !sure && i < table->repeat_count; i++)
        sure = is_fixed_only_by(inquiry, source, &table->repeats[i]);
    if (joined)
        return sure ? JOINED_SURE : JOINED_UNSURE;
    return sure ? APART_SURE : APART_UNSURE;
}

static void find_open(const struct inquiry *inquiry, const struct shape_block *block,
                      struct shape_source *open[CANDIDATES])
{
    for (size_t i = 0; i < block->source_count; i++) {
        struct shape_source *source = block->sources[i];

        if (source->absent || is_fixed(inquiry, &source->row, SHAPE_GIVEN_ROW) ||
            !shape_spend(&inquiry->review->shape, 1 + source->columns.count / 8))
            continue;
        if (source->block) {
            find_open(inquiry, source->block, open);
            continue;
        }

        enum candidate kind = classify(inquiry, source);
        if (!open[kind])
            open[kind] = source;
    }
}

/* A table inside a grouped subquery is seen from outside as that subquery. */
static struct shape_source *as_seen(const struct inquiry *inquiry, struct shape_source *source)
{
    struct shape_source *seen = source;

    for (; source != inquiry->block->result; source = enclosing(source))
        if (source->block && source->block->merges &&
            source->holds_amount_in != inquiry->review->round)
            seen = source;
    return seen;
}

/* Gives each source that may have only one row the benefit of the doubt, and goes on from there. */
static struct shape_source *find_repeater(const struct inquiry *inquiry)
{
    bool is_average = str_is(inquiry->aggregate->function, "avg");

    for (;;) {
        struct shape_source *open[CANDIDATES] = { 0 };
        enum candidate kind = 0;

        deduce(inquiry, SHAPE_GIVEN_ROW);
        find_open(inquiry, inquiry->block, open);
        while (kind < CANDIDATES && !open[kind])
            kind++;
        if (kind == CANDIDATES)
            return NULL;
        if (kind == JOINED_UNSURE || kind == APART_UNSURE) {
            fix(inquiry, &open[kind]->row, SHAPE_GIVEN_ROW);
            continue;
        }

        /* An average stands if every row of the group is repeated alike. */
        struct shape_source *seen = as_seen(inquiry, open[kind]);
        if (!is_average || !is_fixed_only_by(inquiry, seen, NULL))
            return seen;
        for (enum shape_premise premise = 0; premise < SHAPE_PREMISES; premise++)
            fix(inquiry, &seen->row, premise);
        deduce(inquiry, SHAPE_GIVEN_GROUP);
    }
}

static const char *show_source(const struct review *review, const struct shape_source *source,
                               const struct shape_source *other)
{
    if (!source->table)
        return source->name.len ? source->name.ptr : "the subquery";

    struct str name = source->table->entry->name;
    return other->table == source->table
               ? arena_printf(review->arena, "%.*s %.*s", STR_ARG(name), STR_ARG(source->name)).ptr
               : arena_copy(review->arena, name).ptr;
}

static const char *show_join(const struct inquiry *inquiry, const struct shape_source *source)
{
    const struct review *review = inquiry->review;
    const cJSON *last = NULL;
    const char *text = NULL;

    for (size_t i = 0; i < source->columns.count; i++) {
        const struct shape_value *column = source->columns.items[i];

        if (!is_joined_by(inquiry, column))
            continue;

        bool spelt = json_get(column->join, "A_Expr");
        if (!spelt || column->join != last)
            text = arena_printf(review->arena, "%s %s%s", text ? text : "on", text ? "and " : "",
                                spelt ? show_expression(review, column->join) : column->name.ptr)
                       .ptr;
        last = column->join;
    }
    return text ? text : "with no equality that picks one row";
}

static bool is_tally(const struct shape_aggregate *aggregate)
{
    return !aggregate->argument->amounts.count;
}

static struct str suggest_repair(const struct inquiry *inquiry, const char *measured,
                                 const char *joined)
{
    struct arena *arena = inquiry->review->arena;

    if (is_tally(inquiry->aggregate))
        return arena_printf(arena,
                            "Use count(DISTINCT CASE WHEN … THEN key END) with a key of %s, or of "
                            "%s if those are the rows that you mean to count.",
                            measured, joined);
    if (str_is(inquiry->aggregate->function, "count"))
        return arena_printf(
            arena,
            "Use count(DISTINCT …) on a key of %s, or count(*) if the joined rows are "
            "what you mean to count.",
            measured);
    return arena_printf(arena,
                        "Aggregate %s in a subquery before joining it, or test it with EXISTS if "
                        "it only filters. Keep it if the amount is due once for each joined row, "
                        "as a unit price is.",
                        joined);
}

static void warn(const struct inquiry *inquiry, const struct shape_source *repeater)
{
    struct review *review = inquiry->review;
    struct str function = inquiry->aggregate->function;
    const char *measured = show_source(review, inquiry->measured, repeater);
    const char *joined = show_source(review, repeater, inquiry->measured);
    const char *repair = suggest_repair(inquiry, measured, joined).ptr;

    review_warn(review, "fan_out",
                arena_printf(review->arena,
                             "%s may be %s: the join to %s (%s) can match several rows for one row "
                             "of %s, which then counts once for each. %s",
                             show_expression(review, inquiry->aggregate->node),
                             str_is(function, "avg") ? "skewed" : "too high", joined,
                             show_join(inquiry, repeater), measured, repair));
}

/* To count what is the same throughout a group is another way to write count(*). But to count a
 * reference to the group is to count the rows that hold it. */
static bool stands_for_any_row(const struct inquiry *inquiry, const struct shape_value *value)
{
    bool is_reference =
        value->is_column && (value->join || facts_family_of(value->source->table, value->position));

    return is_fixed(inquiry, is_reference ? &value->source->row : value, SHAPE_GIVEN_GROUP);
}

/* A test that picks one row, as g.name = 'x' does, cannot be meant to count that row. */
static bool counts_joined_rows(const struct inquiry *inquiry)
{
    const struct shape_value *argument = inquiry->aggregate->argument;
    bool joined = is_tally(inquiry->aggregate) || str_is(inquiry->aggregate->function, "count");

    for (size_t i = 0; i < argument->amounts.count; i++)
        joined &= stands_for_any_row(inquiry, argument->amounts.items[i]);
    for (size_t i = 0; is_tally(inquiry->aggregate) && i < argument->inputs.count; i++) {
        struct shape_value *tested = argument->inputs.items[i];

        joined &=
            is_fixed(inquiry, tested->source ? &tested->source->row : tested, SHAPE_GIVEN_GROUP);
    }
    return joined;
}

/* Starts afresh, taking the aggregate to be of the subject's rows, or with NULL, of those that it
 * reads. False if there is nothing to judge. */
static bool begin(struct inquiry *inquiry, struct shape_source *subject)
{
    const struct shape_aggregate *aggregate = inquiry->aggregate;
    struct shape_block *block = inquiry->block;
    struct shape_values inputs = aggregate->argument->inputs;

    inquiry->review->round++;
    inquiry->measured = NULL;
    if (subject)
        trace(inquiry, &subject->row);
    trace(inquiry, aggregate->argument);
    for (size_t i = 0; !subject && is_tally(aggregate) && i < inputs.count; i++)
        trace(inquiry, inputs.items[i]);
    fix_all(inquiry, block->result->borrowed, SHAPE_GIVEN_GROUP);
    fix_all(inquiry, aggregate->windowed ? aggregate->partition : block->groups, SHAPE_GIVEN_GROUP);
    if (is_tally(aggregate) || !str_is(aggregate->function, "sum"))
        deduce(inquiry, SHAPE_GIVEN_GROUP);
    return inquiry->measured && !inquiry->untraceable;
}

/* Joined rows are worth counting if they are the rows of some one source. Each step goes to a
 * finer source, so one that is met twice shows two joins that multiply each other. */
static struct shape_source *find_rival(struct inquiry *inquiry, struct shape_source *finer)
{
    unsigned start = inquiry->review->round;

    while (finer && finer->tried_since != start) {
        finer->tried_since = start;
        finer = begin(inquiry, finer) ? find_repeater(inquiry) : NULL;
    }
    return finer;
}

/* Whether what a tally tests is only looked up, from rows that FROM names sooner. */
static bool only_looks_up(struct inquiry inquiry)
{
    if (!is_tally(inquiry.aggregate) || !begin(&inquiry, NULL))
        return false;

    size_t tested = inquiry.measured->order;
    return !find_rival(&inquiry, find_repeater(&inquiry)) && inquiry.measured->order <= tested;
}

static void check_aggregate(struct review *review, struct shape_block *block,
                            const struct shape_aggregate *aggregate)
{
    struct inquiry inquiry = { review, block, aggregate };

    if ((aggregate->windowed && block->aggregated) || only_looks_up(inquiry) ||
        !begin(&inquiry, NULL))
        return;

    bool of_joined_rows = counts_joined_rows(&inquiry);
    struct shape_source *repeater = find_repeater(&inquiry);
    if (of_joined_rows)
        repeater = find_rival(&inquiry, repeater);
    if (repeater)
        warn(&inquiry, repeater);
}

void check_fan_out(struct review *review)
{
    for (size_t i = 0; i < review->shape.block_count; i++) {
        struct shape_block *block = review->shape.blocks[i];
        bool may_join =
            block->source_count > 1 || (block->source_count && block->sources[0]->block);

        for (size_t k = 0; may_join && k < block->aggregate_count; k++)
            check_aggregate(review, block, &block->aggregates[k]);
    }
}
