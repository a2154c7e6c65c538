#include "agent/source/retired.h"

#include <malloc.h>

#include "base/mem.h"

#define SWEEP_MS 500

struct retiree {
    struct catalog *catalog;
    uv_work_t work;
    struct retiree *next;
};

struct retired {
    uv_loop_t *loop;
    struct timer *timer;
    struct retiree *first;
};

static void release(uv_work_t *work)
{
    catalog_unref(CONTAINER_OF(work, struct retiree, work)->catalog);
    malloc_trim(0);
}

static void on_released(uv_work_t *work, int status)
{
    (void)status;
    free(CONTAINER_OF(work, struct retiree, work));
}

static void release_first(struct retired *retired, struct retiree **list)
{
    struct retiree *retiree = *list;

    *list = retiree->next;
    uv_queue_work(retired->loop, &retiree->work, release, on_released);
}

static void sweep(void *ctx)
{
    struct retired *retired = ctx;

    for (struct retiree **link = &retired->first; *link;) {
        if (catalog_is_shared((*link)->catalog))
            link = &(*link)->next;
        else
            release_first(retired, link);
    }
    if (retired->first)
        timer_start(retired->timer, SWEEP_MS);
}

struct retired *retired_new(uv_loop_t *loop)
{
    struct retired *retired = NEW(struct retired);

    retired->loop = loop;
    retired->timer = timer_new(loop, sweep, retired);
    return retired;
}

void retired_add(struct retired *retired, struct catalog *catalog)
{
    /* A revision can come back into force, and two references here would hold each other. */
    for (const struct retiree *other = retired->first; other; other = other->next) {
        if (other->catalog == catalog) {
            catalog_unref(catalog);
            return;
        }
    }

    struct retiree *retiree = NEW(struct retiree);
    retiree->catalog = catalog;
    retiree->next = retired->first;
    retired->first = retiree;
    sweep(retired);
}

void retired_free(struct retired *retired)
{
    while (retired->first)
        release_first(retired, &retired->first);
    timer_free(retired->timer);
    free(retired);
}
