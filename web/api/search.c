/* GET /api/catalog/search */
#include "agent/tools/search.h"
#include "web/api/routes.h"

static void reply(void *ctx, const struct err *err)
{
    struct api_call *call = ctx;
    const struct source *source = call->source;
    struct str query = http_query(call->http, "q");
    uint64_t limit = SEARCH_USUAL_LIMIT;
    struct buf out = { 0 };
    struct err unfit;

    if (!api_number_parameter(call, "limit", SEARCH_LARGEST_LIMIT, &limit))
        return;
    if (!err && !search_check_query(query, &unfit))
        err = &unfit;
    if (!err)
        search_write_json(&out, source_catalog(source), source_default_schema(source), query,
                          limit);
    api_reply(call, &out, err);
}

void route_search(struct api_call *call)
{
    api_with_source(call, SOURCE_NEEDS_CATALOG, reply);
}
