#include "agent/sql/remote/reading.h"

#include "agent/sql/advice.h"
#include "agent/sql/mysql/functions.h"
#include "agent/sql/mysql/translate.h"
#include "agent/sql/remote/functions.h"
#include "agent/sql/sqlite/translate.h"

/* Each costs a call to the server. */
#define MAX_RELATIONS 64

struct gathering {
    struct arena *arena;
    struct remote_reading *reading;
};

bool remote_point_at(const struct remote_reading *reading, int offset, struct err *err)
{
    return reading->engine == DB_POSTGRES && point_at(reading->parsed, offset, err);
}

struct remote_relation *remote_find(const struct remote_reading *reading, struct str schema,
                                    struct str name)
{
    bool (*same)(struct str, struct str) = reading->engine == DB_POSTGRES ? str_eq : str_eq_nocase;

    for (size_t i = 0; i < reading->relation_count; i++) {
        struct remote_relation *relation = &reading->relations[i];

        if (same(relation->written_schema, schema) && same(relation->written_name, name))
            return relation;
    }
    return NULL;
}

/* A names_lookup that only takes note. */
static struct names_relation *gather(void *ctx, struct str schema, struct str name)
{
    struct gathering *gathering = ctx;
    struct remote_reading *reading = gathering->reading;

    if (reading->relation_count <= MAX_RELATIONS && !remote_find(reading, schema, name))
        *ARENA_PUSH(gathering->arena, reading->relations, reading->relation_count) =
            (struct remote_relation){ schema, name };
    return NULL;
}

static bool parse(struct arena *arena, struct remote_reading *reading, struct err *err)
{
    struct str text = reading->scan.text;

    if (reading->engine == DB_MYSQL) {
        if (!my_statement_read(arena, text, &reading->mysql, err) ||
            !my_statement_check_size(&reading->mysql, err))
            return false;
        text = my_translate(arena, &reading->mysql.tokens);
    } else if (reading->engine == DB_SQLITE) {
        text = translate_sqlite(arena, text);
    }
    reading->parsed = text;
    if (statement_parse(arena, text, &reading->statement, err))
        return true;
    if (reading->engine != DB_POSTGRES && err->code == ERR_SQL) {
        err_set(err, ERR_SQL, "the statement cannot be checked for a remote source: %s",
                err->message);
        err_hint(err,
                 "Send one SELECT, in standard SQL where the dialect has a syntax of its own.");
    }
    return false;
}

static bool check_mysql_calls(const struct sql_job *job, const struct my_statement *statement,
                              struct err *err)
{
    for (size_t i = 0; i < statement->call_count; i++) {
        const struct my_mention *call = &statement->calls[i];

        if (!my_is_harmless(call) &&
            !remote_check_function(job->config, DB_MYSQL, call->schema, call->name, err))
            return my_token_blame(&statement->tokens, call->at, err);
    }
    return true;
}

/* (value).name may be a call, and so is taken for one. */
static bool check_calls(const struct sql_job *job, const struct remote_reading *reading,
                        struct err *err)
{
    if (reading->engine == DB_MYSQL)
        return check_mysql_calls(job, &reading->mysql, err);
    for (size_t i = 0; i < reading->statement.mention_count; i++) {
        const struct mention *mention = &reading->statement.mentions[i];
        bool is_call = mention->kind == MENTION_FUNCTION || mention->kind == MENTION_FIELD ||
                       (mention->kind == MENTION_OPERATOR && mention->schema.len);

        if (is_call && !remote_check_function(job->config, reading->engine, mention->schema,
                                              mention->name, err))
            return remote_point_at(reading, mention->location, err);
    }
    return true;
}

bool remote_read(struct sql_job *job, struct err *err)
{
    struct arena *arena = &job->arena;
    struct remote_reading *reading = job->statement = ARENA_NEW(arena, struct remote_reading, 1);
    struct gathering gathering = { arena, reading };

    reading->engine = job->engine;
    if (!remote_scan(arena, job->text, job->engine, &reading->scan, err) ||
        !parse(arena, reading, err) || !check_calls(job, reading, err) ||
        !names_resolve(arena, reading->statement.select, gather, &gathering, &reading->names, err))
        return false;
    for (size_t i = 0; i < reading->mysql.table_count; i++)
        gather(&gathering, reading->mysql.tables[i].schema, reading->mysql.tables[i].name);
    return reading->relation_count <= MAX_RELATIONS ||
           err_set(err, ERR_TOO_LARGE, "a statement for a remote source may name at most %d tables",
                   MAX_RELATIONS);
}
