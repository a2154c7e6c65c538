#include "catalog/search/likeness.h"

#include <math.h>

#include "catalog/revision.h"

void likeness_start(struct likeness *likeness, struct str question)
{
    struct lexicon *lexicon = &likeness->lexicon;

    *likeness = (struct likeness){ 0 };
    lexicon_split(lexicon, question);
    for (size_t i = 0; i < lexicon->count; i++) {
        if (!lexicon->items[i]->is_stop)
            *map_at(&lexicon->arena, &likeness->asked, lexicon->items[i]->stem) = likeness;
    }
}

void likeness_free(struct likeness *likeness)
{
    lexicon_free(&likeness->lexicon);
}

struct overlap {
    double shared, total;
};

static struct overlap overlap_with(struct likeness *likeness, struct str text)
{
    struct overlap overlap = { 0 };

    lexicon_split(&likeness->lexicon, text);
    for (size_t i = 0; i < likeness->lexicon.count; i++) {
        const struct word *word = likeness->lexicon.items[i];

        overlap.total += !word->is_stop;
        overlap.shared += !word->is_stop && map_get(&likeness->asked, word->stem);
    }
    return overlap;
}

double likeness_coverage(struct likeness *likeness, struct str text)
{
    struct overlap overlap = overlap_with(likeness, text);

    return overlap.shared / fmax(overlap.total, 1);
}

static double likeness_of_question(struct likeness *likeness, struct str question)
{
    struct overlap overlap = overlap_with(likeness, question);

    return fmin(2 * overlap.shared / fmax(overlap.total + (double)likeness->asked.count, 1), 1);
}

double likeness_of_query(struct likeness *likeness, const struct catalog_query *query)
{
    double best = likeness_of_question(likeness, query->question);

    for (size_t i = 0; i < query->also_asked_count; i++)
        best = fmax(best, likeness_of_question(likeness, query->also_asked[i]));
    return best;
}

size_t catalog_nearest_queries(const struct catalog *catalog, struct str question,
                               const struct catalog_query **nearest, size_t max)
{
    double *scores = mem_zalloc(min_size(max, catalog->query_count) * sizeof(*scores));
    struct likeness likeness;
    size_t count = 0;

    likeness_start(&likeness, question);
    for (size_t i = 0; i < catalog->query_count; i++) {
        double score = likeness_of_query(&likeness, &catalog->queries[i]);
        size_t at = count;

        count = min_size(count + 1, max);
        for (; at > 0 && scores[at - 1] < score; at--) {
            if (at < max) {
                scores[at] = scores[at - 1];
                nearest[at] = nearest[at - 1];
            }
        }
        if (at < max) {
            scores[at] = score;
            nearest[at] = &catalog->queries[i];
        }
    }
    likeness_free(&likeness);
    free(scores);
    return count;
}
