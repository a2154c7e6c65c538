#include "catalog/search/scores.h"

#include <math.h>

/* How an area's breadth raises the chance that it holds any given word. */
#define BREADTH_EFFECT 0.6
/* Clues that meet in one table say more for its area than scattered ones. */
#define MEETING_WEIGHT 0.18
/* How sharply the likeliest area wins, for a question of the usual weight; more clues sharpen it.
 */
#define FOCUS 4.0
#define USUAL_WEIGHT 8.0
#define FOCUS_GROWTH 0.3

#define NAMED_WEIGHT 0.5
#define COPY_SHARE 0.4
#define NEIGHBOUR_WEIGHT 0.2
#define BRIDGE_WEIGHT 0.25
#define HUB_DAMPING 0.12
/* Shared by all of an area's tables: in a small area, any of them may be needed. */
#define MEMBERSHIP_WEIGHT 0.3

/* Nearness of meaning, where it is known. It fades by a factor of e for each so many standard
 * deviations behind the nearest table. It is good at telling areas apart; within one, words do
 * better, so it only orders the tables that they leave. */
#define MEANING_WEIGHT 0.03
#define MEANING_FADE 1.5
#define AREA_MEANING_WEIGHT 0.5
#define AREA_MEANING_FADE 3.0

struct table_sums {
    double nearness;    /* In standard deviations above the farthest table. */
    double cover;       /* Of the clues, by their weight alone. */
    double local_match; /* The same, by their rarity in its area. */
    double wide_match;  /* The same, by their rarity in the catalog. */
    double named;       /* The share of its name that the clues hold, by their weight. */
    double spelt_out;   /* The same, whatever their weight. */
    double own;
    double merit;
};

struct area_sums {
    double evidence;
    struct table_sums best;
    double clue_strongest, clue_sum; /* Of the clue at hand. */
};

struct scorer {
    const struct catalog *catalog;
    const struct search_index *index;
    struct table_sums *tables;
    struct area_sums *areas;
    double total_weight;
    double nearest; /* 0 where meanings are not known. */
};

static struct area_sums *area_of(const struct scorer *s, size_t table)
{
    return &s->areas[s->index->tables[table].area];
}

static double area_size(const struct scorer *s, size_t table)
{
    return s->index->areas[s->index->tables[table].area].table_count;
}

static double rarity(double tables, double holders)
{
    return log(1 + tables / (holders + 1));
}

/* An area gains by how surprising it is that it holds the clue. */
static void weigh_areas(struct scorer *s, double weight)
{
    double share = 0;

    for (size_t i = 0; i < s->index->area_count; i++)
        share += s->areas[i].clue_strongest / (double)s->index->area_count;
    for (size_t i = 0; i < s->index->area_count; i++) {
        struct area_sums *area = &s->areas[i];

        if (area->clue_strongest > 0) {
            double by_chance = -expm1(-share * pow(s->index->areas[i].breadth, BREADTH_EFFECT));

            area->evidence -= weight * area->clue_strongest * log(by_chance);
        }
        area->clue_strongest = area->clue_sum = 0;
    }
}

static void weigh_clue(struct scorer *s, const struct clue *clue)
{
    double holders = 0;

    for (size_t i = 0; i < clue->count; i++) {
        double strength = clue->postings[i].strength;
        struct area_sums *area = area_of(s, clue->postings[i].table);

        area->clue_strongest = fmax(area->clue_strongest, strength);
        area->clue_sum += strength;
        holders += strength;
    }

    double wide_rarity = rarity((double)s->catalog->visible_table_count, holders);
    for (size_t i = 0; i < clue->count; i++) {
        struct posting posting = clue->postings[i];
        struct table_sums *table = &s->tables[posting.table];
        double cover = clue->weight * posting.strength;

        table->cover += cover;
        table->local_match +=
            cover * rarity(area_size(s, posting.table), area_of(s, posting.table)->clue_sum);
        table->wide_match += cover * wide_rarity;
        table->named += clue->weight * posting.name_share;
        table->spelt_out += posting.name_share;
    }
    s->total_weight += clue->weight;
    weigh_areas(s, clue->weight);
}

/* Models differ in how widely their similarities spread, so only the spread is used. */
static void weigh_meanings(struct scorer *s, const float *nearness)
{
    double count = (double)s->catalog->visible_table_count, sum = 0, squares = 0, least = 1;

    for (size_t i = 0; i < s->catalog->table_count; i++) {
        if (s->catalog->tables[i].hidden)
            continue;
        sum += nearness[i];
        squares += (double)nearness[i] * nearness[i];
        least = fmin(least, nearness[i]);
    }

    double deviation = sqrt(squares / count - pow(sum / count, 2));
    for (size_t i = 0; i < s->catalog->table_count && deviation > 0; i++) {
        struct table_sums *table = &s->tables[i], *best = &area_of(s, i)->best;

        if (s->catalog->tables[i].hidden)
            continue;
        table->nearness = (nearness[i] - least) / deviation;
        best->nearness = fmax(best->nearness, table->nearness);
        s->nearest = fmax(s->nearest, table->nearness);
    }
}

static double faded(double nearness, double nearest, double fade)
{
    return nearness > 0 ? exp((nearness - nearest) / fade) : 0;
}

static void score_own_words(struct scorer *s)
{
    /* Short of 1, since the shares of a name are rounded. */
    static const double whole_name = 0.99;

    for (size_t i = 0; i < s->catalog->table_count; i++) {
        struct table_sums *best = &area_of(s, i)->best;

        best->cover = fmax(best->cover, s->tables[i].cover);
        best->local_match = fmax(best->local_match, s->tables[i].local_match);
        best->wide_match = fmax(best->wide_match, s->tables[i].wide_match);
    }
    for (size_t i = 0; i < s->catalog->table_count; i++) {
        struct table_sums *table = &s->tables[i], *best = &area_of(s, i)->best;

        table->own = MEANING_WEIGHT * faded(table->nearness, best->nearness, MEANING_FADE);
        if (table->cover > 0)
            table->own += table->local_match / best->local_match +
                          NAMED_WEIGHT * pow(fmin(table->named, 1), 2);
        if (s->index->tables[i].is_copy && table->spelt_out < whole_name)
            table->own *= COPY_SHARE;
        best->own = fmax(best->own, table->own);
    }
}

/* A table that joins one likely table may be needed; one that joins two is likely the bridge. */
static void score_joins(struct scorer *s)
{
    for (size_t i = 0; i < s->catalog->table_count; i++) {
        const struct indexed_table *table = &s->index->tables[i];
        struct table_sums *best = &area_of(s, i)->best;
        double first = 0, second = 0;

        if (best->own == 0 || s->catalog->tables[i].hidden)
            continue;
        for (size_t j = 0; j < table->link_count; j++) {
            struct link link = table->links[j];
            double pull = link.strength * s->tables[link.table].own *
                          pow(s->index->tables[link.table].link_count, -HUB_DAMPING);

            second = fmax(second, fmin(first, pull));
            first = fmax(first, pull);
        }
        s->tables[i].merit = s->tables[i].own + NEIGHBOUR_WEIGHT * first + BRIDGE_WEIGHT * second +
                             MEMBERSHIP_WEIGHT * best->own / area_size(s, i);
        best->merit = fmax(best->merit, s->tables[i].merit);
    }
}

static int compare_scores(const void *a, const void *b)
{
    const struct scored_table *left = a, *right = b;
    double lead = left->area_chance * left->merit - right->area_chance * right->merit;

    if (lead != 0)
        return lead > 0 ? -1 : 1;
    return (left->table > right->table) - (left->table < right->table);
}

/* Leaves each area's evidence as a share of the best. */
static void scale_evidence(struct scorer *s)
{
    double best = 0;

    for (size_t i = 0; i < s->index->area_count; i++)
        best = fmax(best, s->areas[i].evidence);
    for (size_t i = 0; i < s->index->area_count && best > 0; i++)
        s->areas[i].evidence /= best;
}

static struct scores list_scores(struct arena *arena, struct scorer *s)
{
    struct scores scores = { ARENA_NEW(arena, struct scored_table, s->catalog->table_count) };
    double weight = s->total_weight > 0 ? s->total_weight : USUAL_WEIGHT;
    double focus = FOCUS * pow(weight / USUAL_WEIGHT, FOCUS_GROWTH);

    for (size_t i = 0; i < s->index->area_count; i++)
        s->areas[i].evidence += MEETING_WEIGHT * s->areas[i].best.wide_match;
    scale_evidence(s);
    for (size_t i = 0; i < s->index->area_count; i++)
        s->areas[i].evidence +=
            AREA_MEANING_WEIGHT * faded(s->areas[i].best.nearness, s->nearest, AREA_MEANING_FADE);
    scale_evidence(s);
    for (uint32_t i = 0; i < s->catalog->table_count; i++) {
        const struct area_sums *area = area_of(s, i);

        if (s->tables[i].merit > 0)
            scores.items[scores.count++] = (struct scored_table){
                .table = i,
                .area_chance = pow(area->evidence, focus),
                .merit = s->tables[i].merit / area->best.merit,
                .most_cover = area->best.cover,
            };
    }
    qsort(scores.items, scores.count, sizeof(*scores.items), compare_scores);
    return scores;
}

struct scores scores_find(struct arena *arena, const struct catalog *catalog, struct clues clues,
                          const float *nearness)
{
    struct scorer s = {
        .catalog = catalog,
        .index = catalog->index,
        .tables = ARENA_NEW(arena, struct table_sums, catalog->table_count),
        .areas = ARENA_NEW(arena, struct area_sums, catalog->index->area_count),
    };

    for (size_t i = 0; i < clues.count; i++)
        weigh_clue(&s, &clues.items[i]);
    if (nearness)
        weigh_meanings(&s, nearness);
    score_own_words(&s);
    score_joins(&s);
    return list_scores(arena, &s);
}
