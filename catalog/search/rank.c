/* A question needs a set of tables, not ten of a kind. So they are picked one at a time, and each
 * pick favours those that join it and those that cover the clues it leaves open. */
#include <math.h>

#include "base/utf8.h"
#include "catalog/search.h"
#include "catalog/search/scores.h"

/* Tables past these keep the order of their own scores. */
#define POOL 64
#define OPEN_CLUES_WEIGHT 0.5
#define JOINED_WEIGHT 0.15
#define FAMILY_WEIGHT 0.3
#define REPEAT_PENALTY 0.5
/* Only a table that fits nearly the same clues as a pick repeats it. */
#define REPEAT_SHARPNESS 5

struct candidate {
    struct scored_table scored;
    float *strengths; /* For each clue. */
    /* Against the picks from its area, each from 0 to 1. */
    float *covered; /* For each clue. */
    double repeats, joined, related;
};

struct picker {
    const struct search_index *index;
    struct clues clues;
    struct candidate pool[POOL];
    size_t count;
};

static void fill_pool(struct picker *p, struct arena *arena, struct scores scores,
                      size_t table_count)
{
    float **rows = ARENA_NEW(arena, float *, table_count);

    for (; p->count < min_size(scores.count, POOL); p->count++) {
        struct candidate *candidate = &p->pool[p->count];

        candidate->scored = scores.items[p->count];
        candidate->strengths = ARENA_NEW(arena, float, p->clues.count);
        candidate->covered = ARENA_NEW(arena, float, p->clues.count);
        rows[candidate->scored.table] = candidate->strengths;
    }
    for (size_t i = 0; i < p->clues.count; i++) {
        const struct clue *clue = &p->clues.items[i];

        for (size_t j = 0; j < clue->count; j++) {
            if (rows[clue->postings[j].table])
                rows[clue->postings[j].table][i] = clue->postings[j].strength;
        }
    }
}

static double worth_of(const struct picker *p, const struct candidate *candidate)
{
    const struct scored_table *scored = &candidate->scored;
    double open = 0;

    for (size_t i = 0; i < p->clues.count; i++) {
        if (candidate->strengths[i] > candidate->covered[i])
            open += p->clues.items[i].weight * (candidate->strengths[i] - candidate->covered[i]) /
                    scored->most_cover;
    }

    double merit = scored->merit * (1 - REPEAT_PENALTY * candidate->repeats) *
                   (1 + FAMILY_WEIGHT * candidate->related);
    return scored->area_chance *
           (merit + OPEN_CLUES_WEIGHT * open + JOINED_WEIGHT * candidate->joined);
}

static void note_pick(const struct picker *p, struct candidate *candidate,
                      const struct candidate *pick)
{
    const struct indexed_table *table = &p->index->tables[candidate->scored.table];
    const struct indexed_table *picked = &p->index->tables[pick->scored.table];
    double both = 0, either = 0;

    if (table->area != picked->area)
        return;
    for (size_t i = 0; i < p->clues.count; i++) {
        both += p->clues.items[i].weight * fminf(candidate->strengths[i], pick->strengths[i]);
        either += p->clues.items[i].weight * fmaxf(candidate->strengths[i], pick->strengths[i]);
        candidate->covered[i] = fmaxf(candidate->covered[i], pick->strengths[i]);
    }
    if (either > 0)
        candidate->repeats = fmax(candidate->repeats, pow(both / either, REPEAT_SHARPNESS));
    if (table->family.len && str_eq(table->family, picked->family))
        candidate->related = fmax(candidate->related, pick->scored.merit);
    for (size_t i = 0; i < table->link_count; i++) {
        if (table->links[i].table == pick->scored.table)
            candidate->joined +=
                (1 - candidate->joined) * table->links[i].strength * pick->scored.merit;
    }
}

/* Takes the best candidate out of the pool. */
static uint32_t pick_next(struct picker *p, double *worth)
{
    size_t best = 0;

    *worth = 0;
    for (size_t i = 0; i < p->count; i++) {
        double its_worth = worth_of(p, &p->pool[i]);

        if (its_worth > *worth) {
            *worth = its_worth;
            best = i;
        }
    }

    struct candidate pick = p->pool[best];
    p->count--;
    memmove(p->pool + best, p->pool + best + 1, (p->count - best) * sizeof(pick));
    for (size_t i = 0; i < p->count; i++)
        note_pick(p, &p->pool[i], &pick);
    return pick.scored.table;
}

size_t search_tables(const struct catalog *catalog, struct search_question question,
                     struct search_hit *hits, size_t max)
{
    struct arena arena = { 0 };
    struct picker p = {
        .index = catalog->index,
        .clues = clues_find(&arena, catalog, utf8_prefix(question.text, SEARCH_MAX_QUESTION_BYTES)),
    };
    struct scores scores = scores_find(&arena, catalog, p.clues, question.nearness);
    size_t count = min_size(scores.count, max);

    fill_pool(&p, &arena, scores, catalog->table_count);
    for (size_t i = 0; i < count; i++) {
        double worth = scores.items[i].area_chance * scores.items[i].merit;
        uint32_t table = p.count ? pick_next(&p, &worth) : scores.items[i].table;

        hits[i] = (struct search_hit){
            &catalog->tables[table],
            fmin(worth / (1 + OPEN_CLUES_WEIGHT), i ? hits[i - 1].score : 1),
        };
    }
    arena_free(&arena);
    return count;
}
