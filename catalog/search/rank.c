/* A table's score is the chance that the question is about its area, times how well the table
 * explains the question within that area, by its own words or by joining tables that do. */
#include <math.h>

#include "base/utf8.h"
#include "catalog/search.h"
#include "catalog/search/clues.h"

struct table_score {
    double match;      /* Its words, weighted by their rarity in its area. */
    double explained;  /* Its share of each clue, among its area's tables. */
    double named;      /* How much of its name the question has. */
    double own;        /* From those three. */
    double with_joins;
};

struct area_score {
    double evidence;
    double best_match, best_explained, best_own, best;
    double wide_match;
    /* Of the clue at hand. */
    double strongest, sum, sum_of_powers;
};

struct ranking {
    const struct catalog *catalog;
    const struct search_index *index;
    struct table_score *tables;
    struct area_score *areas;
    double total_weight;
};

static struct area_score *area_of(const struct ranking *r, size_t table)
{
    return &r->areas[r->index->tables[table].area];
}

static double sharpened(double strength)
{
    return pow(strength, 3);
}

static void weigh_areas(struct ranking *r, const struct clue *clue)
{
    double holders = 0;

    for (size_t i = 0; i < r->index->area_count; i++)
        holders += pow(r->areas[i].strongest, 0.5);
    for (size_t i = 0; i < r->index->area_count; i++) {
        struct area_score *area = &r->areas[i];

        if (area->strongest > 0) {
            /* A broad area would hold the word by chance more often than a narrow one. */
            double chance = 1 - exp(-holders / (double)r->index->area_count *
                                    pow(r->index->areas[i].breadth, 0.6));

            area->evidence += clue->weight * pow(area->strongest, 1) * (0.5 - log(chance));
        }
        area->strongest = area->sum = area->sum_of_powers = 0;
    }
}

static void weigh_clue(struct ranking *r, const struct clue *clue)
{
    for (size_t i = 0; i < clue->count; i++) {
        double strength = clue->postings[i].strength;
        struct area_score *area = area_of(r, clue->postings[i].table);

        area->strongest = fmax(area->strongest, strength);
        area->sum += strength;
        area->sum_of_powers += sharpened(strength);
    }
    for (size_t i = 0; i < clue->count; i++) {
        struct posting posting = clue->postings[i];
        struct table_score *table = &r->tables[posting.table];
        const struct area_score *area = area_of(r, posting.table);
        double size = r->index->areas[r->index->tables[posting.table].area].table_count;

        table->match += clue->weight * posting.strength * log(1 + size / (area->sum + 1));
        table->explained +=
            clue->weight * area->strongest * sharpened(posting.strength) / area->sum_of_powers;
        table->named += posting.name_share * clue->weight;
    }
    r->total_weight += clue->weight;
    weigh_areas(r, clue);
}

static void score_own_words(struct ranking *r)
{
    for (size_t i = 0; i < r->catalog->table_count; i++) {
        struct area_score *area = area_of(r, i);

        area->best_match = fmax(area->best_match, r->tables[i].match);
        area->best_explained = fmax(area->best_explained, r->tables[i].explained);
    }
    for (size_t i = 0; i < r->catalog->table_count; i++) {
        struct table_score *table = &r->tables[i];
        struct area_score *area = area_of(r, i);

        if (table->match == 0)
            continue;
        table->own = pow(table->match / area->best_match, 1.5) +
                     0.5 * table->explained / area->best_explained +
                     0.5 * pow(fmin(table->named, 1), 2);
        area->best_own = fmax(area->best_own, table->own);
    }
}

/* A table that joins one likely table may be needed; one that joins two is likely the bridge. */
static void score_joins(struct ranking *r)
{
    for (size_t i = 0; i < r->catalog->table_count; i++) {
        const struct indexed_table *table = &r->index->tables[i];
        struct area_score *area = area_of(r, i);
        double first = 0, second = 0;

        if (area->best_own == 0 || r->catalog->tables[i].hidden)
            continue;
        for (size_t j = 0; j < table->link_count; j++) {
            struct link link = table->links[j];
            double pull = link.strength * r->tables[link.table].own *
                          pow(r->index->tables[link.table].link_count, -0.2);

            second = fmax(second, fmin(first, pull));
            first = fmax(first, pull);
        }
        r->tables[i].with_joins =
            r->tables[i].own * (1 + 0.3 * first / area->best_own) + 0.2 * first + 0.3 * second +
            0.2 * area->best_own / r->index->areas[table->area].table_count;
        area->best = fmax(area->best, r->tables[i].with_joins);
    }
}

static size_t insert_hit(struct search_hit *hits, size_t count, size_t max, struct search_hit hit)
{
    size_t at = count;

    for (; at > 0 && hits[at - 1].score < hit.score; at--) {
        if (at < max)
            hits[at] = hits[at - 1];
    }
    if (at < max)
        hits[at] = hit;
    return min_size(count + 1, max);
}

static size_t pick_best(const struct ranking *r, struct search_hit *hits, size_t max)
{
    double best_evidence = 0;
    size_t count = 0;

    for (size_t i = 0; i < r->index->area_count; i++)
        best_evidence = fmax(best_evidence, r->areas[i].evidence);
    for (size_t i = 0; i < r->catalog->table_count; i++) {
        const struct area_score *area = area_of(r, i);

        if (r->tables[i].with_joins == 0)
            continue;

        double score = pow(area->evidence / best_evidence, 4 * pow(r->total_weight / 8, 0.3)) * r->tables[i].with_joins / area->best;
        count = insert_hit(hits, count, max, (struct search_hit){ &r->catalog->tables[i], score });
    }
    return count;
}

size_t search_tables(const struct catalog *catalog, struct str question, struct search_hit *hits,
                     size_t max)
{
    struct arena arena = { 0 };
    struct clues clues = clues_find(&arena, catalog, utf8_prefix(question, SEARCH_MAX_QUESTION_BYTES));
    struct ranking r = {
        .catalog = catalog,
        .index = catalog->index,
        .tables = ARENA_NEW(&arena, struct table_score, catalog->table_count),
        .areas = ARENA_NEW(&arena, struct area_score, catalog->index->area_count),
    };

    for (size_t i = 0; i < clues.count; i++)
        weigh_clue(&r, &clues.items[i]);
    score_own_words(&r);
    score_joins(&r);

    size_t count = pick_best(&r, hits, max);
    arena_free(&arena);
    return count;
}
