#include "agent/db/postgres/types.h"

/* These OIDs are the same on every server, which spares most queries a look-up. Every other type
 * is of the text kind, money too: its text has a currency sign and separators. */
static const struct builtin {
    Oid oid;
    const char *name;
    enum db_kind kind;
} builtins[] = {
    { 16, "boolean", DB_KIND_BOOLEAN },
    { 19, "name", DB_KIND_TEXT },
    { 20, "bigint", DB_KIND_NUMBER },
    { 21, "smallint", DB_KIND_NUMBER },
    { 23, "integer", DB_KIND_NUMBER },
    { 25, "text", DB_KIND_TEXT },
    { 26, "oid", DB_KIND_NUMBER },
    { 700, "real", DB_KIND_NUMBER },
    { 701, "double precision", DB_KIND_NUMBER },
    { 1043, "character varying", DB_KIND_TEXT },
    { 1082, "date", DB_KIND_DATE },
    { 1114, "timestamp without time zone", DB_KIND_DATE },
    { 1184, "timestamp with time zone", DB_KIND_DATE },
    { 1700, "numeric", DB_KIND_NUMBER },
};

static const struct builtin *find_builtin(Oid oid)
{
    for (size_t i = 0; i < ARRAY_LEN(builtins); i++) {
        if (builtins[i].oid == oid)
            return &builtins[i];
    }
    return NULL;
}

static struct str key_of(const Oid *oid)
{
    return (struct str){ (const char *)oid, sizeof(*oid) };
}

enum db_kind pg_type_kind(Oid oid)
{
    const struct builtin *builtin = find_builtin(oid);

    return builtin ? builtin->kind : DB_KIND_TEXT;
}

const char *pg_type_name(const struct pg_types *types, Oid oid)
{
    const struct builtin *builtin = find_builtin(oid);

    return builtin ? builtin->name : map_get(&types->names, key_of(&oid));
}

void pg_types_learn(struct pg_types *types, const PGresult *result)
{
    for (int row = 0; row < PQntuples(result) && PQnfields(result) == 2; row++) {
        Oid oid = (Oid)strtoul(PQgetvalue(result, row, 0), NULL, 10);

        if (!pg_type_name(types, oid))
            *map_at(types->arena, &types->names, arena_copy(types->arena, key_of(&oid))) =
                (char *)arena_copy(types->arena, str_of(PQgetvalue(result, row, 1))).ptr;
    }
}
