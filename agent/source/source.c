#include "agent/source/source.h"

#include <stdio.h>

#include "agent/source/state.h"
#include "base/utf8.h"

#define MAX_ROLE_BYTES 63

static void replace_url_name(const char *url_name, char *text, size_t size)
{
    static const char usual[] = "DATABASE_URL";
    struct buf named = { 0 };
    const char *rest = text;

    for (const char *at; (at = strstr(rest, usual)); rest = at + strlen(usual))
        buf_printf(&named, "%.*s%s", (int)(at - rest), rest, url_name);
    buf_puts(&named, rest);
    snprintf(text, size, "%.*s", STR_ARG(utf8_prefix(buf_str(&named), size - 1)));
    buf_free(&named);
}

void source_name_url(const char *url_name, struct err *err)
{
    if (!url_name)
        return;
    replace_url_name(url_name, err->message, sizeof(err->message));
    replace_url_name(url_name, err->hint, sizeof(err->hint));
}

static struct source *add_source(struct common *common, struct db *db, struct str role)
{
    struct source *source = ARENA_NEW(&common->arena, struct source, 1);
    struct sql_config sql = common->sql;

    sql.under_role = role.len > 0;
    source->common = common;
    source->role = role;
    source->db = db;
    source->gateway = sql_gateway_new(common->loop, db, &sql);
    TAILQ_INIT(&source->waiters);
    return *ARENA_PUSH(&common->arena, common->sources, common->source_count) = source;
}

static const char *keep_text(struct common *common, const char *text)
{
    return text ? arena_copy(&common->arena, str_of(text)).ptr : NULL;
}

struct source *source_open(uv_loop_t *loop, const struct source_config *config, struct err *err)
{
    struct common *common = NEW(struct common);
    struct db *db = db_open(loop, &config->db, err);

    if (!db ||
        !(common->supply = supply_open(loop, config, db, source_on_supply_changed, common, err))) {
        source_name_url(config->url_name, err);
        db_close(db);
        free(common);
        return NULL;
    }
    common->loop = loop;
    common->name = keep_text(common, config->name);
    common->url_name = keep_text(common, config->url_name);
    common->origin = config->origin;
    common->sql = config->sql;
    common->sql.allowed_functions = keep_text(common, config->sql.allowed_functions);
    return add_source(common, db, STR(""));
}

static bool check_role(const struct source *source, struct str role, struct err *err)
{
    if (db_is_remote(source->db) || db_engine(source->db) != DB_POSTGRES) {
        err_set(err, ERR_FORBIDDEN,
                "your queries must run as the database role \"%.*s\", and the source %s cannot "
                "take a role, since it is not a PostgreSQL connection",
                STR_ARG(role), source_name(source));
        return err_hint(err, "Use another source, or ask an administrator to remove the role.");
    }
    /* PostgreSQL would take this word, or a name cut short, for some other role. */
    if (str_is(role, "none") || role.len > MAX_ROLE_BYTES || str_contains(role, STR("\0"))) {
        err_set(err, ERR_FORBIDDEN, "\"%.*s\" cannot be the name of a database role",
                STR_ARG(role));
        return err_hint(err, "Ask an administrator to correct your database role.");
    }
    return true;
}

struct source *source_as_role(struct source *source, struct str role, struct err *err)
{
    struct common *common = source->common;

    for (size_t i = 0; i < common->source_count; i++) {
        if (str_eq(common->sources[i]->role, role))
            return common->sources[i];
    }
    if (!check_role(source, role, err))
        return NULL;
    role = arena_copy(&common->arena, role);
    return add_source(common, db_as_role(common->sources[0]->db, role.ptr), role);
}

void source_on_part_closed(void *ctx)
{
    struct common *common = ctx;

    if (--common->closing)
        return;
    for (size_t i = common->source_count; i--;) {
        db_close(common->sources[i]->db);
        db_rows_unref(common->sources[i]->described);
    }
    arena_free(&common->arena);
    free(common);
}

void source_close(struct source *source)
{
    if (!source)
        return;

    struct common *common = source->common;
    common->closing = common->source_count + 1;
    supply_close(common->supply, source_on_part_closed, common);
    for (size_t i = 0; i < common->source_count; i++) {
        source = common->sources[i];
        sql_gateway_close(source->gateway, source_on_part_closed, common);
        if (source->describing) {
            common->closing++;
            db_cancel(source->describing);
        }
    }
}

void source_revoke(struct source *source)
{
    db_revoke(source->db);
    supply_stop(source->common->supply);
}

bool source_watch(struct source *source, unsigned refresh_ms, struct err *err)
{
    return supply_watch(source->common->supply, refresh_ms, err);
}

const char *source_name(const struct source *source)
{
    return source->common->name;
}

enum source_origin source_origin(const struct source *source)
{
    return source->common->origin;
}

struct db *source_db(const struct source *source)
{
    return source->db;
}

struct sql_gateway *source_gateway(const struct source *source)
{
    return source->gateway;
}

const struct db_limits *source_limits(const struct source *source)
{
    return &source->common->sql.limits;
}

struct catalog *source_catalog(const struct source *source)
{
    return supply_catalog(source->common->supply, source->role.len);
}

const struct source_facts *source_facts(const struct source *source)
{
    return source->described ? &source->facts : NULL;
}

struct str source_default_schema(const struct source *source)
{
    if (source->described)
        return source->facts.default_schema;
    return db_engine(source->db) == DB_SQLITE ? STR("main") : STR("public");
}

unsigned source_revision(const struct source *source)
{
    return supply_revision(source->common->supply);
}

const struct problems *source_problems(const struct source *source)
{
    return supply_problems(source->common->supply);
}

size_t source_edit_count(const struct source *source)
{
    return supply_edit_count(source->common->supply);
}
