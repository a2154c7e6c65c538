#include "agent/semantic/ranking.h"

static void sift_down(struct hit *heap, size_t count, size_t at)
{
    struct hit moving = heap[at];

    for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1].similarity > heap[child].similarity;
        if (heap[child].similarity <= moving.similarity)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

void ranking_start(struct ranking *ranking, const struct vector_set *set,
                   const struct vector_query *query, size_t wanted)
{
    *ranking = (struct ranking){ set, .untried_count = set->count, .wanted = wanted };
    ranking->similarities = ARENA_NEW(&ranking->arena, float, set->count);
    ranking->untried = ARENA_NEW(&ranking->arena, struct hit, set->count);
    ranking->best = ARENA_NEW(&ranking->arena, struct hit, wanted + 1);
    for (size_t i = 0; i < set->count; i++) {
        ranking->similarities[i] = vectors_compare_row(query, set->rows[i]);
        ranking->untried[i] = (struct hit){ set->rows[i], ranking->similarities[i] };
    }
    for (size_t i = set->count / 2; i-- > 0;)
        sift_down(ranking->untried, set->count, i);
}

struct hit ranking_next(struct ranking *ranking)
{
    struct hit nearest = ranking->untried[0];

    ranking->untried[0] = ranking->untried[--ranking->untried_count];
    sift_down(ranking->untried, ranking->untried_count, 0);
    return nearest;
}

void ranking_offer(struct ranking *ranking, struct str key)
{
    const struct vector_row *row = map_get(&ranking->set->by_key, key);
    struct hit *best = ranking->best;
    size_t at = ranking->count;

    if (!row)
        return;
    for (size_t i = 0; i < ranking->count; i++) {
        if (best[i].row == row)
            return;
    }

    float similarity = ranking->similarities[row->number];
    for (; at && best[at - 1].similarity < similarity; at--)
        best[at] = best[at - 1];
    best[at] = (struct hit){ row, similarity };
    ranking->count = min_size(ranking->count + 1, ranking->wanted);
}

bool ranking_is_settled(const struct ranking *ranking)
{
    return !ranking->untried_count ||
           (ranking->count == ranking->wanted &&
            ranking->best[ranking->count - 1].similarity >= ranking->untried[0].similarity);
}
