#include "agent/tools/checkup.h"

#include "base/json_write.h"

static void check_role(const struct source *source, checkup_cb report, void *ctx)
{
    struct str excess = source_facts(source)->excess_rights;
    struct err finding;

    if (db_is_remote(source_db(source))) {
        err_set(&finding, ERR_NONE, "%s", db_remote_caveat(source_db(source)));
        err_hint(&finding, "Give that server a database account that can only read.");
        report(ctx, "remote", CHECKUP_WARNING, &finding);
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
    report(ctx, "role", excess.len ? CHECKUP_WARNING : CHECKUP_OK, &finding);
}

static void describe_catalog(const struct source *source, checkup_cb report, void *ctx)
{
    size_t tables = catalog_visible_table_count(source_catalog(source));
    bool generated = source_origin(source) == SOURCE_GENERATED;
    struct err finding;

    err_set(&finding, ERR_NONE, "%zu %s%s", tables,
            tables == 1 ? "table or view" : "tables and views",
            generated ? ", generated from the database" : "");
    if (tables == 0)
        err_hint(&finding, "Check the database that the URL names, and grant its role SELECT.");
    else if (generated)
        err_hint(&finding, "Descriptions make answers better: start from `assay catalog init`.");
    report(ctx, "catalog", tables ? CHECKUP_OK : CHECKUP_FAILED, &finding);
}

void checkup_source(const struct probe_finding *probed, checkup_cb report, void *ctx)
{
    const struct source *source = probed->source;
    struct err finding = probed->err;

    if (!source) {
        report(ctx, finding.code == ERR_CATALOG ? "catalog" : "database", CHECKUP_FAILED, &finding);
        return;
    }
    if (finding.code == ERR_NONE) {
        const struct source_facts *facts = source_facts(source);

        err_set(&finding, ERR_NONE, "%s on %s, in the time zone %s", db_name(source_db(source)),
                facts->version.ptr, facts->time_zone.ptr);
        report(ctx, "database", CHECKUP_OK, &finding);
        check_role(source, report, ctx);
    } else {
        report(ctx, source_facts(source) ? "catalog" : "database", CHECKUP_FAILED, &finding);
    }
    if (source_catalog(source))
        describe_catalog(source, report, ctx);
}

void checkup_jail(struct jail_features has, checkup_cb report, void *ctx)
{
    bool is_whole = has.namespaces && has.landlock;
    struct err finding;

    err_set(&finding, ERR_NONE, "seccomp on, namespaces %s, Landlock %s",
            has.namespaces ? "on" : "denied by this host",
            has.landlock ? "on" : "not in this kernel");
    if (!is_whole)
        err_hint(&finding, "The jail holds by seccomp alone. For every layer, allow unprivileged "
                           "user namespaces and use Linux 5.13 or later with Landlock enabled.");
    report(ctx, "jail", is_whole ? CHECKUP_OK : CHECKUP_WARNING, &finding);
}

const char *checkup_verdict_name(enum checkup_verdict verdict)
{
    static const char *const names[] = {
        [CHECKUP_OK] = "ok",
        [CHECKUP_WARNING] = "warning",
        [CHECKUP_FAILED] = "failed",
    };

    return names[verdict];
}

void checkup_write_json(struct buf *out, const char *name, const char *source,
                        enum checkup_verdict verdict, const struct err *finding)
{
    json_comma(out);
    buf_putc(out, '{');
    json_put_text(out, "name", name);
    if (source)
        json_put_text(out, "source", source);
    json_put_text(out, "status", checkup_verdict_name(verdict));
    json_put_text(out, "message", finding->message);
    if (finding->hint[0])
        json_put_text(out, "hint", finding->hint);
    buf_putc(out, '}');
}
