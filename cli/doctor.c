/* assay doctor */
#include "agent/source/probe.h"
#include "agent/tools/greeting.h"
#include "base/json_write.h"
#include "cli/embeddings.h"
#include "cli/terminal.h"
#include "cli/wiring.h"

enum verdict {
    OK,
    WARNING,
    FAILED,
};

struct doctor {
    struct invocation *invocation;
    struct buf checks; /* As JSON. */
    bool failed;
    const char *source; /* Set during one source's checks, if there are several. */
    bool probed;
};

/* The finding's message says what was seen, and its hint how to mend it. */
static void report(struct doctor *doctor, const char *name, enum verdict verdict,
                   const struct err *finding)
{
    static const char *const words[] = { [OK] = "ok", [WARNING] = "warning", [FAILED] = "failed" };
    struct buf line = { 0 };

    doctor->failed |= verdict == FAILED;
    json_comma(&doctor->checks);
    buf_putc(&doctor->checks, '{');
    json_put_text(&doctor->checks, "name", name);
    if (doctor->source)
        json_put_text(&doctor->checks, "source", doctor->source);
    json_put_text(&doctor->checks, "status", words[verdict]);
    json_put_text(&doctor->checks, "message", finding->message);
    if (finding->hint[0])
        json_put_text(&doctor->checks, "hint", finding->hint);
    buf_putc(&doctor->checks, '}');
    if (doctor->invocation->json)
        return;

    buf_printf(&line, "%-8s %-9s ", words[verdict], name);
    if (doctor->source)
        buf_printf(&line, "%s: ", doctor->source);
    terminal_add_text(&line, str_of(finding->message), false);
    if (finding->hint[0]) {
        buf_printf(&line, "\n%19s", "");
        terminal_add_text(&line, str_of(finding->hint), false);
    }
    buf_putc(&line, '\n');
    command_print(&line);
}

static void check_role(struct doctor *doctor, const struct source *source)
{
    struct str excess = source_facts(source)->excess_rights;
    struct err finding;

    if (db_is_remote(source_db(source))) {
        err_set(&finding, ERR_NONE, "%s", db_remote_caveat(source_db(source)));
        err_hint(&finding, "Give that server a database account that can only read.");
        report(doctor, "remote", WARNING, &finding);
        return;
    }
    if (db_file(source_db(source)))
        err_set(&finding, ERR_NONE, "the file is opened read-only");
    else if (excess.len == 0)
        err_set(&finding, ERR_NONE, "it can only read");
    else
        err_set(&finding, ERR_NONE, "it %s", excess.ptr);
    if (excess.len && db_engine(source_db(source)) == DB_MYSQL)
        err_hint(&finding,
                 "Assay only reads, but the database's grants are the firm boundary. Connect as an "
                 "account with only: GRANT SELECT, SHOW VIEW ON `%s`.* TO 'assay'@'%%';",
                 db_name(source_db(source)));
    else if (excess.len)
        err_hint(&finding, "Assay only reads, but the database's grants are the firm boundary. "
                           "Make a SELECT-only role with scripts/readonly-role.sql.");
    report(doctor, "role", excess.len ? WARNING : OK, &finding);
}

static void describe_catalog(struct doctor *doctor, const struct source *source)
{
    size_t tables = catalog_visible_table_count(source_catalog(source));
    bool generated = source_origin(source) == SOURCE_GENERATED;
    struct err finding;

    err_set(&finding, ERR_NONE, "%zu tables and views%s", tables,
            generated ? ", generated from the database" : "");
    if (tables == 0)
        err_hint(&finding, "Check the database in DATABASE_URL, and grant its role SELECT.");
    else if (generated)
        err_hint(&finding, "Descriptions make answers better: start from `assay catalog init`.");
    report(doctor, "catalog", tables ? OK : FAILED, &finding);
}

static void check_source(struct doctor *doctor, const struct source *source, struct err finding)
{
    if (!source) {
        report(doctor, finding.code == ERR_CATALOG ? "catalog" : "database", FAILED, &finding);
        return;
    }
    if (finding.code == ERR_NONE) {
        const struct source_facts *facts = source_facts(source);

        err_set(&finding, ERR_NONE, "%s on %s, in the time zone %s", db_name(source_db(source)),
                facts->version.ptr, facts->time_zone.ptr);
        report(doctor, "database", OK, &finding);
        check_role(doctor, source);
    } else {
        report(doctor, source_facts(source) ? "catalog" : "database", FAILED, &finding);
    }
    if (source_catalog(source))
        describe_catalog(doctor, source);
}

static void on_probed(void *ctx, const struct probe_finding *findings, size_t count)
{
    struct doctor *doctor = ctx;

    for (size_t i = 0; i < count; i++) {
        doctor->source = count > 1 ? findings[i].name.ptr : NULL;
        check_source(doctor, findings[i].source, findings[i].err);
    }
    doctor->source = NULL;
    doctor->probed = true;
}

/* A store that cannot be opened is check_store's to report. */
static void check_sources(struct doctor *doctor)
{
    uv_loop_t *loop = doctor->invocation->loop;
    struct err finding;
    struct store *store = wire_store(doctor->invocation, &finding);
    struct sources *sources = wire_sources(doctor->invocation, store, &finding);

    if (sources)
        command_wait(loop, &doctor->probed, probe_cancel,
                     probe_start(loop, sources, &account_operator, true, on_probed, doctor));
    else
        report(doctor, "database", FAILED, &finding);
    sources_close(sources);
    store_close(store);
}

static void check_jail(struct doctor *doctor)
{
    struct jail *jail = wire_jail(doctor->invocation);
    struct jail_features has;
    struct err finding;
    enum verdict verdict = FAILED;

    if (wire_probe_jail(doctor->invocation->loop, jail, &has, &finding)) {
        verdict = has.namespaces && has.landlock ? OK : WARNING;
        err_set(&finding, ERR_NONE, "seccomp on, namespaces %s, Landlock %s",
                has.namespaces ? "on" : "denied by this host",
                has.landlock ? "on" : "not in this kernel");
    }
    if (verdict == WARNING)
        err_hint(&finding, "The jail holds by seccomp alone. For every layer, allow unprivileged "
                           "user namespaces and use Linux 5.13 or later with Landlock enabled.");
    report(doctor, "jail", verdict, &finding);
    jail_close(jail);
}

static void check_store(struct doctor *doctor)
{
    struct err finding;
    struct store *store = wire_store(doctor->invocation, &finding);

    if (store)
        err_set(&finding, ERR_NONE, "%s", store_name(store));
    report(doctor, "store", store ? OK : FAILED, &finding);
    store_close(store);
}

static bool greet(uv_loop_t *loop, struct llm *llm, struct err *err)
{
    struct awaited awaited = { .err = err };

    greeting_start(llm, wire_settle, &awaited);
    command_wait(loop, &awaited.done, NULL, NULL);
    return awaited.ok;
}

static void check_prompts(struct doctor *doctor, const char *folder)
{
    struct err finding;
    struct prompts *prompts = prompts_load(folder, &finding);

    if (prompts)
        err_set(&finding, ERR_NONE, "%s", folder);
    report(doctor, "prompts", prompts ? OK : FAILED, &finding);
    prompts_free(prompts);
}

static void check_model(struct doctor *doctor)
{
    struct llm *llm;
    struct err finding;

    if (!wire_model(doctor->invocation, &llm, &finding)) {
        report(doctor, "model", FAILED, &finding);
    } else if (!llm) {
        greeting_explain_absence(ERR_NONE, &finding);
        report(doctor, "model", WARNING, &finding);
    } else {
        bool replied = greet(doctor->invocation->loop, llm, &finding);

        if (replied)
            err_set(&finding, ERR_NONE, "%s (%s) replied", llm_model(llm), llm_provider(llm));
        report(doctor, "model", replied ? OK : FAILED, &finding);
        llm_close(llm);
    }
}

static void report_embeddings(void *doctor, const char *name, const struct err *finding)
{
    enum verdict fault = finding->code == ERR_STALE ? WARNING : FAILED;

    report(doctor, name, finding->code == ERR_NONE ? OK : fault, finding);
}

static int run(struct invocation *invocation)
{
    struct doctor doctor = { .invocation = invocation };
    struct buf out = { 0 };

    check_sources(&doctor);
    check_jail(&doctor);
    check_store(&doctor);
    if (invocation->settings.prompts)
        check_prompts(&doctor, invocation->settings.prompts);
    check_model(&doctor);
    embeddings_examine(invocation, report_embeddings, &doctor);
    if (invocation->json) {
        buf_printf(&out, "{\"ok\":%s,\"checks\":[%s]}\n", doctor.failed ? "false" : "true",
                   buf_cstr(&doctor.checks));
        command_print(&out);
    }
    buf_free(&doctor.checks);
    return doctor.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = "Tests the database, role, catalog, jail, store and model",
    .has_json = true,
    .checks = true,
    .run = run,
};
