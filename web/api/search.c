/* GET /api/catalog/search */
#include "agent/tools/search.h"
#include "agent/semantic/gists.h"
#include "web/api/routes.h"

struct search {
    struct api_call *call;
    struct gists_request request;
    uint64_t limit;
};

static void reply(void *ctx, const float *nearness)
{
    const struct search *search = ctx;
    const struct gists_request *request = &search->request;
    struct buf out = { 0 };

    search_write_json(&out, request->catalog, source_default_schema(request->source),
                      (struct search_question){ request->question, nearness }, search->limit);
    catalog_unref(request->catalog);
    api_reply(search->call, &out, NULL);
}

static void on_ready(void *ctx, const struct err *err)
{
    struct api_call *call = ctx;
    struct semantic *semantic = call->api->config.agent->semantic;
    struct search *search = ARENA_NEW(&call->http->arena, struct search, 1);
    struct err unfit;

    *search = (struct search){ call,
                               { call->source, .question = http_query(call->http, "q") },
                               SEARCH_USUAL_LIMIT };
    if (!api_number_parameter(call, "limit", SEARCH_LARGEST_LIMIT, &search->limit))
        return;
    if (err || !search_check_query(search->request.question, &unfit)) {
        api_reply(call, &(struct buf){ 0 }, err ? err : &unfit);
        return;
    }
    search->request.catalog = catalog_ref(source_catalog(call->source));
    if (semantic)
        http_on_abort(call->http, gists_cancel,
                      gists_compare(semantic, &search->request, reply, search));
    else
        reply(search, NULL);
}

void route_search(struct api_call *call)
{
    api_with_source(call, SOURCE_NEEDS_CATALOG, on_ready);
}
