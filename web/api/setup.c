/* GET /api/setup: what the running service lacks, and how to mend it. */
#include "agent/tools/checkup.h"
#include "agent/tools/greeting.h"
#include "web/api/accounts.h"

struct checklist {
    struct buf out;
    const char *source; /* Set during one source's checks. */
};

static void report(void *ctx, const char *name, enum checkup_verdict verdict,
                   const struct err *finding)
{
    struct checklist *list = ctx;

    checkup_write_json(&list->out, name, list->source, verdict, finding);
}

static void check_sources(struct checklist *list, const struct probe_finding *findings,
                          size_t count)
{
    size_t own = 0;
    struct err finding;

    for (size_t i = 0; i < count; i++) {
        if (findings[i].source && source_origin(findings[i].source) == SOURCE_DEMO)
            continue;
        own++;
        list->source = findings[i].name.ptr;
        checkup_source(&findings[i], report, list);
    }
    list->source = NULL;
    if (own)
        return;
    err_set(&finding, ERR_NONE, "only the demo shop is connected, with its made-up data");
    err_hint(&finding, "Add a source here, or start Assay with DATABASE_URL set.");
    report(list, "database", CHECKUP_WARNING, &finding);
}

static void check_model(struct checklist *list, const struct llm *llm)
{
    struct err finding;

    if (llm)
        err_set(&finding, ERR_NONE, "the model is %s (%s)", llm_model(llm), llm_provider(llm));
    else
        greeting_explain_absence(ERR_NONE, &finding);
    report(list, "model", llm ? CHECKUP_OK : CHECKUP_WARNING, &finding);
}

static void check_administrators(struct checklist *list, const struct roll *roll)
{
    size_t count = 0;
    struct err finding;

    for (size_t i = 0; i < roll->user_count; i++)
        count += roll->users[i].account.role == ROLE_ADMINISTRATOR && !roll->users[i].is_disabled;
    if (count) {
        err_set(&finding, ERR_NONE, "%zu %s", count,
                count == 1 ? "user is an administrator" : "users are administrators");
    } else {
        err_set(&finding, ERR_NONE, "the only way in is the token that the server started with");
        err_hint(&finding, "Add an administrator, so that you can sign in with a password and the "
                           "audit log says who did what.");
    }
    report(list, "administrator", count ? CHECKUP_OK : CHECKUP_WARNING, &finding);
}

static void reply_checks(void *ctx, const struct probe_finding *findings, size_t count)
{
    struct api_call *call = ctx;
    const struct api_config *config = &call->api->config;
    struct checklist list = { 0 };

    buf_puts(&list.out, "{\"checks\":[");
    check_sources(&list, findings, count);
    check_model(&list, config->agent->llm);
    check_administrators(&list, auth_roll(config->auth));
    checkup_jail(config->jail, report, &list);
    buf_puts(&list.out, "]}");
    api_reply(call, &list.out, NULL);
}

void route_setup(struct api_call *call)
{
    api_probe(call, &account_operator, reply_checks);
}
