#include "agent/checks/figures/binding.h"

#define NONE SIZE_MAX
#define MAX_TIE_ITEMS 9
#define MAX_SENTENCES_BACK 3
/* Farther than any name in the sentence itself. */
#define ELSEWHERE 1000

struct search {
    const struct fig_claim *claim;
    const struct fig_item *items;
    size_t count;
    struct fig_sheet *sheet;
    struct fig_binding *binding;
};

struct fig_rows *fig_named(const struct fig_item *item, const struct fig_sheet *sheet, long facet)
{
    for (const struct fig_naming *naming = item->namings; naming; naming = naming->next)
        if (naming->sheet == sheet && naming->facet == facet)
            return naming->rows;
    return NULL;
}

const struct fig_sentence *fig_antecedent(const struct fig_sentence *sentence,
                                          const struct fig_sheet *sheet)
{
    for (int back = 0; back < MAX_SENTENCES_BACK && (sentence = sentence->previous); back++)
        for (size_t i = 0; i < sentence->count; i++)
            for (const struct fig_naming *n = sentence->items[i].namings; n; n = n->next)
                if (n->sheet == sheet)
                    return sentence;
    return NULL;
}

static struct fig_rows *named_at(const struct search *search, size_t at)
{
    return fig_named(&search->items[at], search->sheet, search->binding->facet);
}

/* The next name in a direction, 1 or -1; or NONE. */
static size_t name_from(const struct search *search, size_t at, int step)
{
    for (at += (size_t)step; at < search->count; at += (size_t)step)
        if (named_at(search, at))
            return at;
    return NONE;
}

static bool is_figure(const struct fig_item *item)
{
    return fig_is_amount(item) && !item->echo;
}

static size_t figures_between(const struct search *search, size_t a, size_t b)
{
    size_t count = 0;

    for (size_t i = a + 1; i < min_size(b, search->count); i++)
        count += is_figure(&search->items[i]);
    return count;
}

static bool turns_between(const struct search *search, size_t a, size_t b)
{
    for (size_t i = a + 1; i < b; i++)
        if (search->items[i].cues & CUE_BUT || search->items[i].token.mark == ';')
            return true;
    return false;
}

/* The word before a name, past any article, or a figure in brackets. */
static const struct fig_item *word_before(const struct search *search, size_t name)
{
    const struct fig_sentence *sentence = search->claim->sentence;
    size_t at = name - 1;

    while (fig_item_at(sentence, at)->cues & CUE_ARTICLE)
        at--;
    if (fig_item_at(sentence, at - 1)->echo)
        at -= 1 + fig_item_at(sentence, at - 1)->echo;
    return fig_item_at(sentence, at);
}

/* "Than Porto", "ahead of Porto". */
static bool is_compared_with(const struct search *search, size_t name)
{
    const struct fig_item *word = word_before(search, name);

    return word->cues & (CUE_VERSUS | CUE_UP | CUE_DOWN | CUE_OVER | CUE_SINCE) ||
           fig_item_is(word, " of to from on as ") ||
           (fig_item_is(word, " with ") && word > search->items && word[-1].cues & CUE_VERSUS);
}

/* "Compared with Porto," at the start. */
static bool is_baseline(const struct search *search, size_t name)
{
    return word_before(search, name) == search->items + 1 && is_compared_with(search, name) &&
           fig_item_is(search->items + 1, " to with ") &&
           fig_item_at(search->claim->sentence, name + 1)->token.mark == ',';
}

/* "Lyon, Porto and Graz", "January to March", "Lyon (web) and Porto (app)". */
static bool are_listed(const struct search *search, size_t a, size_t b)
{
    int depth = 0;

    if (a == NONE || b == NONE || b - a > MAX_TIE_ITEMS || is_baseline(search, a))
        return false;
    for (size_t i = a + 1; i < b; i++) {
        const struct fig_item *item = &search->items[i];

        if (!(item->cues & (CUE_AND | CUE_ARTICLE)) && !fig_item_is(item, " to through ") &&
            !(item->namings && !item->numeral) &&
            !(item->token.mark < 0x80 && item->token.mark &&
              strchr(",-/&+()", (int)item->token.mark)))
            return false;
        depth += (item->token.mark == '(') - (item->token.mark == ')');
    }
    return depth == 0;
}

/* "860 orders in Porto", "860 (Porto)", "120 were cancelled". */
static bool is_tied(const struct search *search, size_t figure, size_t name)
{
    if (name == NONE || name - figure > MAX_TIE_ITEMS || figures_between(search, figure, name) ||
        search->items[figure].clause != search->items[name].clause)
        return false;

    const struct fig_item *word = word_before(search, name);
    const struct fig_item *after = fig_item_at(search->claim->sentence, name + 1);
    for (size_t i = figure + 1; i < name; i++)
        if ((search->items[i].token.mark == ')' && !search->items[i - 1].echo) ||
            search->items[i].cues & (CUE_UP | CUE_DOWN))
            return false;
    if (after->token.mark == '\'')
        return false;
    /* "The 860 of Porto". */
    if (word == &search->items[figure + 1] && fig_item_is(word, " of "))
        return fig_item_at(search->claim->sentence, figure - 1)->cues & CUE_ARTICLE &&
               !fig_is_percent(search->items[figure].numeral);
    return word == &search->items[figure] || word->token.mark == '(' ||
           (word->cues & (CUE_PLACE | CUE_LINK) && !fig_item_is(word, " to of "));
}

/* Whether the figure before a name has taken it. */
static bool is_taken(const struct search *search, size_t name)
{
    for (size_t i = name; i > 0 && name - i < MAX_TIE_ITEMS; i--)
        if (is_figure(&search->items[i - 1]))
            return is_tied(search, i - 1, name);
    return false;
}

/* Whether a figure of its own follows a name in its clause, unlike "Porto combined, by 860". */
static bool has_figure(const struct search *search, size_t name)
{
    if (fig_item_is(fig_item_at(search->claim->sentence, name + 1), " combined together "))
        return false;
    for (size_t i = name + 1;
         i < search->count && search->items[i].clause == search->items[name].clause; i++)
        if (is_figure(&search->items[i]))
            return true;
    return false;
}

/* Whether a figure of the same unit comes before the name. */
static bool follows_like(const struct search *search, size_t name)
{
    for (size_t i = 0; i < name; i++)
        if (is_figure(&search->items[i]) &&
            search->items[i].numeral->unit == search->claim->numeral->unit)
            return true;
    return false;
}

/* "Porto (860", "Porto's 860", "Porto, which took 860", unless "860 vs 415" follows. */
static bool is_adjacent(const struct search *search, size_t name)
{
    const struct fig_claim *claim = search->claim;

    for (size_t i = name + 1; i < claim->at; i++) {
        const struct fig_item *item = &search->items[i];

        if (item->token.mark == ',')
            return fig_item_is(item + 1, " which who whose ") && claim->from == i &&
                   !(claim->cues & CUE_PRONOUN);
        if (item->token.key && !(item->cues & CUE_ABOUT) && !item->namings &&
            !fig_item_is(item, follows_like(search, name) ? " s at " : " s "))
            return false;
    }
    return !(fig_item_at(claim->sentence, claim->to)->cues & CUE_VERSUS) ||
           fig_beside(claim, -1)->token.mark != '(';
}

static void take(struct search *search, size_t name)
{
    struct fig_binding *binding = search->binding;
    const struct fig_item *item = &search->items[name];
    size_t at = search->claim->at;

    /* A stray word that is also part of some label does not outweigh a real name. */
    if (binding->names.count == 0 || (binding->vague && !item->vague && binding->facet >= 0)) {
        binding->distance = name > at ? name - at : at - name;
        binding->vague = item->vague;
        binding->near = !item->vague && item->clause == search->claim->item->clause;
        binding->text = item->token.text;
    }
    fig_sets_add(&binding->names, named_at(search, name));
}

/* Takes a name and those listed with it in a direction, and gives the last. */
static size_t take_list(struct search *search, size_t name, int step)
{
    for (size_t next;; name = next) {
        take(search, name);
        next = name_from(search, name, step);
        if (!are_listed(search, min_size(name, next), max_size(name, next)) ||
            (step > 0 ? has_figure(search, next) && is_taken(search, name)
                      : is_taken(search, next)))
            return name;
        search->binding->listed = true;
        if (search->binding->facet < 0 && !search->binding->run)
            search->binding->run =
                fig_rows_between(search->sheet, named_at(search, name), named_at(search, next));
    }
}

/* How many figures of its unit are listed with this one in a direction. Adds their joints' cues. */
static size_t figures_listed(const struct search *search, int step, uint64_t *joints)
{
    size_t count = 0;
    uint64_t cues = 0;

    for (size_t i = search->claim->at + (size_t)step; i < search->count; i += (size_t)step) {
        const struct fig_item *item = &search->items[i];

        cues |= item->cues;
        if (is_figure(item) && item->numeral->unit == search->claim->numeral->unit) {
            count++;
            *joints |= cues;
        } else if (!(item->cues & (CUE_AND | CUE_VERSUS | CUE_ABOUT)) && item->token.mark != ',' &&
                   item->token.mark != '.') {
            break;
        }
    }
    return count;
}

/* "Lyon and Porto took 1,204 and 860", "Lyon beat Porto (1,204 vs 860)", or with "respectively". */
static bool bind_in_order(struct search *search, size_t before, size_t after)
{
    size_t names[FIG_MAX_SETS], count = 0, at = search->claim->at;
    int step = before != NONE ? -1 : 1;
    uint64_t joints = 0;
    size_t rank = figures_listed(search, -1, &joints);
    size_t figures = rank + 1 + figures_listed(search, 1, &joints);
    size_t earlier = figures_between(search, before, at);
    size_t later = figures_between(search, at, after);
    bool versus = joints & CUE_VERSUS && step < 0;

    if (search->claim->sentence->cues & CUE_IN_ORDER && !(joints & CUE_AND)) {
        rank = earlier;
        figures = earlier + 1 + later;
    } else if (!(joints & (CUE_AND | CUE_VERSUS)) || search->claim->cues & CUE_RANGE ||
               (step < 0 ? earlier != rank : later != figures - 1 - rank)) {
        return false;
    }
    for (size_t name = step < 0 ? before : after; name != NONE && count < FIG_MAX_SETS;) {
        size_t next = name_from(search, name, step);
        bool goes_on = versus && next != NONE
                           ? !figures_between(search, next, name) && !is_taken(search, next)
                           : are_listed(search, min_size(name, next), max_size(name, next));

        names[count++] = name;
        name = goes_on ? next : NONE;
    }
    if (count < 2 || figures != count)
        return false;
    /* "1,204 vs 990 last year" brings in another row. */
    if (versus && rank && fig_beside(search->claim, 1)->token.key)
        return false;
    /* Around "vs", people also put the greater first. */
    for (size_t i = 0; i < count; i++)
        if (versus || i == (step < 0 ? count - 1 - rank : rank))
            take(search, names[i]);
    search->binding->near = search->binding->paired = !search->binding->vague;
    return true;
}

static bool has_pronoun(const struct fig_claim *claim)
{
    for (size_t i = 0; i < claim->at; i++) {
        const struct fig_item *item = &claim->sentence->items[i];

        if (item->cues & CUE_PRONOUN &&
            (!fig_item_is(item, " that this these those both ") ||
             (i == 0 && !(fig_item_is(item, " this ") && item[1].cues & CUE_TIME))))
            return true;
    }
    return false;
}

static bool take_all(struct search *search, const struct fig_sentence *from, bool vague)
{
    struct fig_binding *binding = search->binding;
    bool found = false, sure = false;

    for (size_t i = 0; from && i < from->count; i++) {
        struct fig_rows *rows = fig_named(&from->items[i], search->sheet, binding->facet);

        found = found || rows;
        sure = sure || (rows && !from->items[i].vague);
        if (rows && binding->names.count == 0) {
            binding->distance = ELSEWHERE;
            binding->text = from->items[i].token.text;
        }
        fig_sets_add(&binding->names, rows);
    }
    if (found)
        binding->vague = vague || !sure;
    return found;
}

/* The subject that "it" stands for, or that a list item or a heading has set. */
static bool carry(struct search *search)
{
    const struct fig_sentence *sentence = search->claim->sentence;

    if ((has_pronoun(search->claim) || (sentence->listed && !sentence->opens)) &&
        take_all(search, fig_antecedent(sentence, search->sheet), false))
        return true;

    /* A heading gives way to a name in the sentence itself. */
    size_t own = name_from(search, search->claim->at, 1);
    if (own != NONE && !search->items[own].vague &&
        !(search->claim->compares && is_compared_with(search, own)))
        return false;
    for (const struct fig_sentence *above = sentence->parent; above; above = above->parent)
        if (take_all(search, above, !above->titles))
            return true;
    return false;
}

static void bind_backwards(struct search *search, size_t before)
{
    size_t first = take_list(search, before, -1);
    bool aside =
        is_compared_with(search, first) || is_taken(search, first) || search->items[before].vague;

    if (is_adjacent(search, before) && !search->items[before].vague) {
        search->binding->near = true;
        return;
    }
    /* In "Lyon beat Porto with 1,204", either may be meant. */
    for (size_t name = name_from(search, first, -1);
         name != NONE && !turns_between(search, name, first) &&
         (aside || (!figures_between(search, name, first) && !is_taken(search, name) &&
                    !is_baseline(search, name)));
         name = name_from(search, name, -1))
        take(search, name);
    if (aside && name_from(search, first, -1) == NONE && has_pronoun(search->claim))
        carry(search);
}

static void bind_in_prose(struct search *search, size_t before, size_t after)
{
    const struct fig_claim *claim = search->claim;
    const struct fig_item *items = search->items;
    size_t at = claim->at;
    bool spent =
        before != NONE && (figures_between(search, before, at) || is_taken(search, before));
    bool waiting = before != NONE && !spent && items[before].clause == claim->item->clause;
    /* In "up 5% from March", March is what the subject is compared with. */
    bool compared = after != NONE && claim->is_change && is_compared_with(search, after);

    if (bind_in_order(search, before, after))
        return;
    if (is_tied(search, at, after) && !compared) {
        take_list(search, after, 1);
        if (waiting)
            take(search, before);
    } else if (before != NONE) {
        bool free = after != NONE && !has_figure(search, after) && !compared &&
                    !figures_between(search, at, after) && !is_compared_with(search, after);

        if (free && turns_between(search, before, at))
            take(search, after);
        else
            bind_backwards(search, before);
        if (free && !waiting && (items[after].clause == claim->item->clause || spent))
            take(search, after);
    } else if (!carry(search) && after != NONE) {
        /* "With 1,204 orders, Lyon leads" is about Lyon; "Sales were €5, led by Lyon" is not. */
        bool opens =
            (fig_item_is(items, " with at ") || (at == 1 && items->token.key && !items->cues)) &&
            items[after].clause <= claim->item->clause + 2;

        /* And "the most, 1,204, came from Lyon". */
        opens =
            opens || (claim->wider_cues & CUE_EXTREME && fig_beside(claim, -1)->token.mark == ',' &&
                      !turns_between(search, at, after));

        take_list(search, after, 1);
        search->binding->vague |= compared || figures_between(search, at, after) > opens ||
                                  (!opens && items[after].clause != claim->item->clause);
        search->binding->near &= !search->binding->vague;
    }
}

static void bind_in_table(struct search *search, size_t before, size_t after)
{
    unsigned cell = search->claim->item->cell;
    bool tied = after != NONE && search->items[after].cell == cell &&
                is_tied(search, search->claim->at, after);

    if (!tied && before != NONE)
        take_list(search, before, -1);
    else if (!tied && take_all(search, &search->claim->heading, false))
        search->binding->distance = 0;
    else if (after != NONE)
        take(search, after);
    else if (carry(search))
        return;
    search->binding->near = search->binding->names.count && !search->binding->vague;
}

bool fig_bind(const struct fig_claim *claim, struct fig_sheet *sheet, long facet,
              struct fig_binding *binding)
{
    const struct fig_sentence *sentence = claim->sentence;
    struct fig_claim host;

    if (claim->item->echo) {
        fig_claim_read(sentence, claim->at - claim->item->echo, &host);
        claim = &host;
    }

    struct search search = { claim, sentence->items, sentence->count, sheet, binding };

    *binding = (struct fig_binding){ facet };
    size_t before = name_from(&search, claim->at, -1), after = name_from(&search, claim->at, 1);
    if (sentence->header)
        bind_in_table(&search, before, after);
    else
        bind_in_prose(&search, before, after);
    /* A sentence that names nothing often goes on about the one before. */
    if (binding->names.count == 0 && !(sentence->listed && sentence->opens))
        take_all(&search, fig_antecedent(sentence, sheet), true);
    return binding->names.count > 0;
}
