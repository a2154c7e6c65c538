/* Puts a figure's names in each facet together. */
#include "agent/checks/figures/binding.h"

#define MAX_FACETS 6
#define MAX_LISTED 50
#define GATHERS (CUE_WHOLE | CUE_TOTAL | CUE_SEVERAL | CUE_REST)
#define POINTS_ELSEWHERE (CUE_ANOTHER | CUE_REST | CUE_EXTREME | CUE_RANGE | CUE_EVERY)

struct bindings {
    const struct fig_claim *claim;
    struct fig_sheet *sheet;
    long tried[2 * MAX_FACETS];
    size_t tried_count;
    struct fig_binding found[MAX_FACETS]; /* The surest and nearest first. */
    size_t count;
};

void fig_sets_add(struct fig_sets *sets, struct fig_rows *rows)
{
    for (size_t i = 0; i < sets->count; i++)
        if (sets->sets[i] == rows)
            return;
    if (rows && sets->count < FIG_MAX_SETS)
        sets->sets[sets->count++] = rows;
    if (rows && rows->latest)
        fig_sets_add(sets, rows->latest);
}

static void try_facet(struct bindings *all, long facet)
{
    struct fig_binding binding;

    for (size_t i = 0; i < all->tried_count; i++)
        if (all->tried[i] == facet)
            return;
    if (all->tried_count == ARRAY_LEN(all->tried) || all->count == MAX_FACETS)
        return;
    all->tried[all->tried_count++] = facet;
    if (!fig_bind(all->claim, all->sheet, facet, &binding))
        return;

    size_t at = all->count++;
    for (; at > 0; at--) {
        const struct fig_binding *other = &all->found[at - 1];

        if (other->vague != binding.vague ? binding.vague : other->distance <= binding.distance)
            break;
        all->found[at] = *other;
    }
    all->found[at] = binding;
}

static void try_facets_of(struct bindings *all, const struct fig_sentence *words)
{
    for (size_t i = 0; words && i < words->count; i++)
        for (const struct fig_naming *n = words->items[i].namings; n; n = n->next)
            if (n->sheet == all->sheet)
                try_facet(all, n->facet);
}

static struct fig_rows *rows_of(struct fig_sheet *sheet, const struct fig_binding *binding)
{
    struct fig_rows *rows = NULL;

    for (size_t i = 0; i < binding->names.count; i++)
        rows = fig_rows_either(sheet, rows, binding->names.sets[i]);
    return rows;
}

/* Narrows rows by each other facet that leaves some. */
static struct fig_rows *narrow(const struct bindings *all, struct fig_rows *rows, long facet,
                               bool by_vague)
{
    for (size_t i = 0; rows && rows->count > 1 && i < all->count; i++) {
        const struct fig_binding *binding = &all->found[i];

        if (binding->facet == facet || (binding->vague && !by_vague))
            continue;

        struct fig_rows *fewer = fig_rows_both(all->sheet, rows, rows_of(all->sheet, binding));
        rows = fewer ? fewer : rows;
    }
    return rows;
}

/* "2026 (web)" and "web in 2026" are each one name, of two facets. */
static struct fig_rows *compound_at(const struct bindings *all, const struct fig_sentence *words,
                                    size_t at, long facet)
{
    struct fig_rows *rows = fig_named(&words->items[at], all->sheet, facet);

    for (int step = 1; rows && step >= -1; step -= 2) {
        const struct fig_item *item = fig_item_at(words, at + (size_t)step);

        if (item->token.mark == '(' || fig_item_is(item, " in for "))
            item = fig_item_at(words, at + (size_t)(2 * step));
        for (const struct fig_naming *n = item->namings; n; n = n->next)
            if (n->sheet == all->sheet && n->facet != facet &&
                fig_rows_both(all->sheet, rows, n->rows))
                rows = fig_rows_both(all->sheet, rows, n->rows);
    }
    return narrow(all, rows, facet, true);
}

/* Gives all the names together. */
static struct fig_rows *add_names(const struct bindings *all, const struct fig_sentence *words,
                                  long facet, struct fig_sets *sets)
{
    struct fig_rows *together = NULL;

    for (size_t i = 0; words && i < words->count && sets->count < FIG_MAX_SETS; i++) {
        struct fig_rows *rows = compound_at(all, words, i, facet);

        fig_sets_add(sets, rows);
        together = fig_rows_either(all->sheet, together, rows);
    }
    return together;
}

/* The rows that lead the items of the list or table that has just gone by. */
static struct fig_rows *listed_before(const struct bindings *all)
{
    const struct fig_sentence *sentence = all->claim->sentence->previous;
    struct fig_rows *together = NULL;

    for (int back = 0; sentence && sentence->listed && back < MAX_LISTED; back++) {
        struct fig_rows *rows = NULL;

        for (size_t i = 0; sentence->opens && i < sentence->count && !rows; i++)
            for (const struct fig_naming *n = sentence->items[i].namings; n; n = n->next)
                rows = n->sheet == all->sheet ? n->rows : rows;
        together = fig_rows_either(all->sheet, together, rows);
        sentence = sentence->previous;
    }
    return together;
}

/* Whether several names are meant together, rather than one of them that is not known. */
static bool is_one_group(const struct fig_claim *claim, const struct fig_binding *binding)
{
    return binding->listed ||
           binding->names.count == 1U + (binding->names.sets[0]->latest != NULL) ||
           claim->wider_cues & GATHERS;
}

static void add_binding(const struct bindings *all, const struct fig_binding *binding,
                        struct fig_subject *subject)
{
    const struct fig_sentence *sentence = all->claim->sentence;
    struct fig_sets named = { 0 };
    struct fig_rows *together = add_names(all, sentence, binding->facet, &named);
    struct fig_rows *before = NULL;

    /* A name that is on its own may be compared with one from the sentence or row before. */
    if (binding == all->found) {
        struct fig_sets unused = { 0 };

        before = add_names(all, fig_antecedent(sentence, all->sheet), binding->facet,
                           named.count < 2 ? &named : &unused);
    }
    for (size_t i = 0; i < binding->names.count; i++) {
        fig_sets_add(&subject->parts, narrow(all, binding->names.sets[i], binding->facet, true));
        if (!binding->vague || binding == all->found)
            fig_sets_add(&subject->parts,
                         narrow(all, binding->names.sets[i], binding->facet, false));
    }
    for (size_t i = 0; i < named.count; i++)
        fig_sets_add(&subject->others, named.sets[i]);
    for (size_t i = 0; i < binding->names.count; i++)
        if (binding->names.sets[i]->count > 1)
            fig_sets_add(&subject->groups, binding->names.sets[i]);
    if (is_one_group(all->claim, binding))
        fig_sets_add(&subject->groups, rows_of(all->sheet, binding));
    if (all->claim->cues & CUE_REST)
        fig_sets_add(&subject->groups, before);
    fig_sets_add(&subject->groups, narrow(all, binding->run, binding->facet, true));
    if (sentence->cues & GATHERS || fig_item_at(sentence, all->claim->to - 1)->token.mark == ':') {
        fig_sets_add(&subject->groups, together);
        if (all->claim->cues & CUE_WHOLE)
            fig_sets_add(&subject->groups, fig_rows_either(all->sheet, together, before));
    }
}

/* Whether the wording turns from the named rows to one that it does not name. */
static bool points_elsewhere(const struct fig_claim *claim, const struct fig_binding *binding,
                             uint64_t pointers)
{
    const struct fig_item *items = claim->sentence->items;
    bool follows = fig_item_at(claim->sentence, claim->at + binding->distance)->token.text.ptr ==
                   binding->text.ptr;

    if (binding->paired || (follows && binding->near))
        return false;
    if (claim->is_reference && !(binding->near && binding->distance < 4))
        return true;
    if (!binding->near && claim->wider_cues & CUE_RANGE && !(claim->wider_cues & CUE_PRONOUN))
        return true;
    if (claim->sentence->header)
        return claim->heading.cues & CUE_ANOTHER;
    for (size_t i = claim->from; i < claim->to; i++) {
        const struct fig_item *item = &items[i];
        bool later = i > claim->at || claim->at - i < binding->distance;
        bool stranger = i > 0 && !item->namings && !item->cues && !item->dated && !item->numeral &&
                        item->token.text.len > 1 && fig_is_capital(item->token.text.ptr[0]) &&
                        !binding->near;

        if (stranger || (i > claim->at && fig_item_is(item, " earlier before ago previous prior ")))
            return true;
        if (later && !binding->near && !fig_item_is(item, " only first both ") &&
            (item->cues & pointers || item->token.mark == ';'))
            return !(claim->cues & CUE_PRONOUN) || claim->cues & (CUE_ANOTHER | CUE_REST);
    }
    return false;
}

/* For "this year" and "over the year". */
static struct fig_rows *latest_year(struct fig_sheet *sheet)
{
    const struct fig_date *first = sheet->dates[0], *last = first + sheet->row_count - 1;
    struct fig_date year = { (first->year > last->year ? first : last)->year };

    return fig_rows_dated(sheet, year, STR("the latest year"));
}

void fig_subject_find(const struct fig_claim *claim, struct fig_sheet *sheet,
                      struct fig_subject *subject)
{
    const struct fig_sentence *sentence = claim->sentence;
    struct bindings all;

    all.claim = claim;
    all.sheet = sheet;
    all.tried_count = all.count = 0;
    try_facets_of(&all, sentence);
    try_facets_of(&all, &claim->heading);
    for (const struct fig_sentence *above = sentence->parent; above; above = above->parent)
        try_facets_of(&all, above);
    try_facets_of(&all, fig_antecedent(sentence, sheet));

    const struct fig_binding *first = all.found;
    *subject = (struct fig_subject){ .loose = true };
    if (all.count) {
        subject->own = narrow(&all, rows_of(sheet, first), first->facet, first->vague);
        subject->loose = first->vague || points_elsewhere(claim, first, POINTS_ELSEWHERE);
        subject->contrasted = !subject->loose && points_elsewhere(claim, first, CUE_BUT);
        subject->loose |= subject->contrasted;
        subject->name = subject->loose ? (struct str){ 0 } : first->text;
        if (is_one_group(claim, first)) {
            fig_sets_add(&subject->groups, subject->own);
            fig_sets_add(&subject->parts, subject->own);
        }
    }
    for (size_t i = 0; i < all.count; i++) {
        subject->near = subject->near || all.found[i].near;
        add_binding(&all, &all.found[i], subject);
    }
    if (sheet->date_count && sheet->all && subject->loose && claim->cues & CUE_TIME)
        fig_sets_add(&subject->groups, latest_year(sheet));
    if (!subject->near && sentence->cues & GATHERS)
        fig_sets_add(&subject->groups, listed_before(&all));
}
