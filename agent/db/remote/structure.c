#include "agent/db/remote/structure.h"

#include "agent/db/remote/dialect.h"
#include "agent/db/remote/remote.h"

const struct introspect_queries introspect_remote = {
    .sql = {
        [INTROSPECT_TABLES] = REMOTE_ASK_TABLES,
        [INTROSPECT_COLUMNS] = REMOTE_ASK_COLUMNS,
        [INTROSPECT_INDEXES] = REMOTE_ASK_INDEXES,
        [INTROSPECT_FOREIGN_KEYS] = REMOTE_ASK_FOREIGN_KEYS,
    },
};

/* The first whose word a type's name holds gives its class. */
static const struct {
    const char *word;
    const char *class;
} classes[] = {
    { "[", "o" },         { "array", "o" },   { "interval", "o" }, { "point", "o" },
    { "range", "o" },     { "uuid", "u" },    { "int", "i" },      { "date", "d" },
    { "timestamp", "d" }, { "numeric", "n" }, { "dec", "n" },      { "char", "t" },
    { "text", "t" },      { "string", "t" },  { "utf8", "t" },
};

void remote_write_row(struct collector *out, const struct str *cells, size_t count)
{
    size_t bytes = 0;

    for (size_t i = 0; i < count; i++)
        bytes += cells[i].len;
    out->rows->column_count = count;
    if (out->rows->cut != DB_WHOLE || !collector_admit(out, bytes))
        return;
    for (size_t i = 0; i < count; i++)
        collector_add(out, cells[i]);
}

static struct str flag(bool value)
{
    return value ? STR("1") : STR("0");
}

static struct str id_of(const struct remote_subject *subject, struct str name)
{
    struct str schema = subject->table->schema;

    return arena_printf(subject->scratch, "%zu %s%.*s", schema.len, schema.ptr, STR_ARG(name));
}

static struct str spell(const struct remote_subject *subject, struct str name)
{
    return remote_dialect_spell(subject->scratch, subject->listing->engine, name);
}

/* A table counts as foreign, since reading it has an unknown cost, and so it is never sampled. */
bool remote_write_table(struct collector *out, const struct remote_subject *subject)
{
    const struct remote_listing *listing = subject->listing;
    const struct remote_table *table = subject->table;
    struct str schema = remote_listing_schema(listing, table), name = spell(subject, table->name);
    struct str cells[TABLE_ROW_SECURITY + 1] = {
        [TABLE_ID] = id_of(subject, table->name),
        [TABLE_SCHEMA] = schema,
        [TABLE_DEFAULT_SCHEMA] = schema.len ? listing->default_schema : schema,
        [TABLE_NAME] = table->name,
        [TABLE_SQL_NAME] = name,
        [TABLE_KIND] = table->is_view ? STR("v") : STR("f"),
        [TABLE_COMMENT] = table->comment,
        [TABLE_ROW_ESTIMATE] = table->row_count,
    };

    if (schema.len && !str_eq(schema, listing->default_schema))
        cells[TABLE_SQL_NAME] =
            arena_printf(subject->scratch, "%s.%s", spell(subject, schema).ptr, name.ptr);
    remote_write_row(out, cells, ARRAY_LEN(cells));
    return true;
}

static struct str name_of(const cJSON *column)
{
    return json_str(cJSON_IsObject(column) ? remote_member(column, "column_name name field column")
                                           : column);
}

/* Servers say yes in many ways, and some list a column's properties as flags. */
static bool is_so(const cJSON *item, const char *names, const char *flag_word)
{
    const cJSON *value = remote_member(item, names);

    JSON_EACH(listed, remote_member(item, "flags")) {
        if (flag_word && json_str(listed).ptr && strcasestr(listed->valuestring, flag_word))
            return true;
    }
    return cJSON_IsTrue(value) || (cJSON_IsRaw(value) && value->valuedouble > 0) ||
           str_is_nocase(json_str(value), "yes") || str_is(json_str(value), "PRI");
}

static bool is_nullable(const cJSON *column)
{
    static const char said[] = "nullable is_nullable null";

    if (remote_member(column, said) || remote_member(column, "flags"))
        return is_so(column, said, "nullable");
    return !is_so(column, "not_null", NULL);
}

static struct str class_of(struct str type)
{
    for (size_t i = 0; type.ptr && i < ARRAY_LEN(classes); i++) {
        if (strcasestr(type.ptr, classes[i].word))
            return str_of(classes[i].class);
    }
    return STR("o");
}

bool remote_write_columns(struct collector *out, const struct remote_subject *subject)
{
    JSON_EACH(column, subject->described->items) {
        struct str name = name_of(column);
        struct str type = json_str(remote_member(column, "type data_type type_name column_type"));

        if (!name.len)
            return false;
        struct str cells[COLUMN_COMMENT + 1] = {
            [COLUMN_TABLE_ID] = id_of(subject, subject->table->name),
            [COLUMN_NAME] = name,
            [COLUMN_SQL_NAME] = spell(subject, name),
            [COLUMN_TYPE] = type,
            [COLUMN_CLASS] = class_of(type),
            [COLUMN_NULLABLE] = flag(is_nullable(column)),
            [COLUMN_DEFAULT] =
                exact_json_text(remote_member(column, "default column_default dflt_value")),
            [COLUMN_COMMENT] = json_str(remote_member(column, "comment description")),
        };
        remote_write_row(out, cells, ARRAY_LEN(cells));
    }
    return true;
}

static void write_index_part(struct collector *out, const struct remote_subject *subject,
                             const cJSON *index, struct str column, bool is_first)
{
    bool is_primary = !index || is_so(index, "primary is_primary", NULL);
    struct str cells[INDEX_SORTS_ALL_ROWS + 1] = {
        [KEY_TABLE_ID] = id_of(subject, subject->table->name),
        [KEY_IS_FIRST] = flag(is_first),
        [KEY_NAME] = index ? json_str(remote_member(index, "name index_name"))
                           : arena_printf(subject->scratch, "%s_pkey", subject->table->name.ptr),
        [KEY_COLUMN] = column,
        /* Any other unique index may be partial, and tools do not say. */
        [INDEX_UNIQUE] = flag(is_primary),
        [INDEX_PRIMARY] = flag(is_primary),
    };

    remote_write_row(out, cells, ARRAY_LEN(cells));
}

/* The items are either indexes, or columns that may be marked as the primary key. */
bool remote_write_indexes(struct collector *out, const struct remote_subject *subject)
{
    size_t marked = 0;

    JSON_EACH(item, subject->described->items) {
        const cJSON *columns = remote_member(item, "columns column_names");

        JSON_EACH(column, columns)
            write_index_part(out, subject, item, json_str(column), column == columns->child);
        if (!columns && is_so(item, "primary_key is_primary_key pk key", "primary"))
            write_index_part(out, subject, NULL, name_of(item), marked++ == 0);
    }
    return true;
}

bool remote_write_foreign_keys(struct collector *out, const struct remote_subject *subject)
{
    JSON_EACH(key, remote_member(subject->described->holder, "foreign_keys")) {
        const cJSON *columns = remote_member(key, "columns");
        const cJSON *target = json_first(remote_member(key, "ref_columns referenced_columns"));

        JSON_EACH(column, columns) {
            struct str cells[FOREIGN_KEY_TARGET_COLUMN + 1] = {
                [KEY_TABLE_ID] = id_of(subject, subject->table->name),
                [KEY_IS_FIRST] = flag(column == columns->child),
                [KEY_NAME] = json_str(remote_member(key, "name")),
                [KEY_COLUMN] = json_str(column),
                [FOREIGN_KEY_TARGET_ID] =
                    id_of(subject, json_str(remote_member(key, "ref_table referenced_table"))),
                [FOREIGN_KEY_TARGET_COLUMN] = json_str(target),
            };

            remote_write_row(out, cells, ARRAY_LEN(cells));
            target = target ? target->next : NULL;
        }
    }
    return true;
}

bool remote_write_about(struct collector *out, const struct remote_subject *subject)
{
    struct str cells[REMOTE_ABOUT_COLUMN + 1] = {
        [REMOTE_ABOUT_POSITION] = arena_printf(subject->scratch, "%zu", subject->position),
        [REMOTE_ABOUT_DEFAULT_SCHEMA] = subject->listing->default_schema,
        [REMOTE_ABOUT_SCHEMA] = remote_listing_schema(subject->listing, subject->table),
        [REMOTE_ABOUT_TABLE] = subject->table->name,
        [REMOTE_ABOUT_IS_VIEW] = flag(subject->table->is_view),
    };

    JSON_EACH(column, subject->described->items) {
        if (!(cells[REMOTE_ABOUT_COLUMN] = name_of(column)).len)
            return false;
        remote_write_row(out, cells, ARRAY_LEN(cells));
    }
    return true;
}
