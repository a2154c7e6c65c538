#include "agent/curate/render.h"

#include <inttypes.h>

#include "agent/curate/emit.h"
#include "agent/curate/paths.h"
#include "agent/curate/privacy.h"
#include "catalog/sensitive.h"

#define LISTED_VALUES 30
/* Integers are listed only where they look like codes: few, and each used often. */
#define MOST_CODES 12
#define ROWS_PER_CODE 5
#define LONGEST_DEFINITION 4000

static const char overview[] =
    "Values under `sampled` were seen in the data; unless `complete` is true there may be others.\n"
    "Relationships marked `inferred` were guessed from names. Write a name as its `sql_name`\n"
    "where it has one.\n";

static void add_column_names(struct buf *out, const char *lead, struct schema_columns columns)
{
    buf_printf(out, "%s: [", lead);
    for (size_t i = 0; i < columns.count; i++) {
        buf_puts(out, i ? ", " : "");
        emit_flow_scalar(out, columns.items[i]->name);
    }
    buf_puts(out, "]\n");
}

/* On one line, whatever it holds. */
static void add_name(struct buf *out, const char *lead, struct str name)
{
    buf_printf(out, "%s: ", lead);
    emit_scalar(out, name);
    buf_putc(out, '\n');
}

/* 0 if the values are not worth listing. */
static size_t listed_count(const struct schema_column *column, const struct sample *sample)
{
    if (column->class == SCHEMA_INTEGER &&
        (sample->value_count > MOST_CODES || sample->rows < ROWS_PER_CODE * sample->value_count))
        return 0;
    return min_size(sample->value_count, LISTED_VALUES);
}

static int natural_order(const void *left, const void *right)
{
    return strverscmp(((const struct str *)left)->ptr, ((const struct str *)right)->ptr);
}

/* Sorted, so that the line changes only when the values do. */
static void add_values(struct buf *out, const struct schema_column *column,
                       const struct sample *sample, size_t count)
{
    struct str values[LISTED_VALUES];
    uint64_t number;

    memcpy(values, sample->values, count * sizeof(*values));
    qsort(values, count, sizeof(*values), natural_order);
    buf_puts(out, "values: [");
    for (size_t i = 0; i < count; i++) {
        buf_puts(out, i ? ", " : "");
        if (column->class == SCHEMA_INTEGER && str_to_u64(values[i], &number))
            buf_add(out, values[i]);
        else
            emit_flow_scalar(out, values[i]);
    }
    bool cut = count < sample->value_count;
    buf_printf(out, "], distinct: %zu, complete: %s", sample->value_count,
               sample->complete && !cut ? "true" : "false");
    if (cut)
        buf_printf(out, ", note: %zu of %zu%s", count, sample->value_count,
                   sample->complete ? "" : " or more");
}

void render_sample(struct buf *out, int indent, const struct survey *survey,
                   const struct schema_column *column)
{
    const struct sample *sample = &survey_column(survey, column)->sample;
    size_t listed = listed_count(column, sample);

    if (!listed && sample->kind != SAMPLE_RANGE)
        return;
    buf_printf(out, "%*ssampled: {", indent, "");
    if (listed) {
        add_values(out, column, sample, listed);
    } else {
        buf_puts(out, "min: ");
        emit_flow_scalar(out, sample->min);
        buf_puts(out, ", max: ");
        emit_flow_scalar(out, sample->max);
        buf_puts(out, sample->complete ? "" : ", complete: false");
    }
    buf_puts(out, "}\n");
}

static void add_foreign_key(struct buf *out, const struct survey *survey,
                            const struct schema_table *table, const struct schema_column *column)
{
    for (size_t i = 0; i < table->join_count; i++) {
        const struct schema_join *join = &table->joins[i];
        struct arena scratch = { 0 };

        if (join->inferred || join->from_columns.count > 1 ||
            join->from_columns.items[0] != column || !survey_shows_join(survey, join))
            continue;
        buf_puts(out, "    foreign_key: {table: ");
        emit_flow_scalar(out, survey_table_name(survey, &scratch, join->to));
        buf_puts(out, ", column: ");
        emit_flow_scalar(out, join->to_columns.items[0]->name);
        buf_puts(out, "}\n");
        arena_free(&scratch);
        return;
    }
}

void render_column(struct buf *out, const struct survey *survey, const struct schema_table *table,
                   const struct schema_column *column)
{
    add_name(out, "  - name", column->name);
    if (!str_eq(column->sql_name, column->name))
        emit_entry(out, "    sql_name", column->sql_name);
    emit_entry(out, "    type", column->type);
    if (survey_column(survey, column)->hidden) {
        buf_puts(out, "    hidden: true\n");
        return;
    }
    if (sensitive_looks_secret(column->name))
        buf_puts(out, "    hidden: false\n");
    emit_entry(out, "    base_type", column->base_type);
    if (table->kind == SCHEMA_TABLE)
        buf_printf(out, "    nullable: %s\n", column->nullable ? "true" : "false");
    if (!str_starts(column->default_sql, STR("nextval(")))
        emit_entry(out, "    default", column->default_sql);
    add_foreign_key(out, survey, table, column);
    emit_entry(out, "    description", str_trim(column->comment));
    if (column->enum_type)
        emit_list_entry(out, "    enum_values", column->enum_type->values,
                        column->enum_type->value_count);
    render_sample(out, 4, survey, column);
}

void render_index(struct buf *out, const struct survey *survey, const struct schema_index *index)
{
    if (survey_hides_any(survey, index->columns))
        return;
    add_name(out, "  - name", index->name);
    add_column_names(out, "    columns", index->columns);
    buf_puts(out, index->unique ? "    unique: true\n" : "");
    buf_puts(out, index->primary ? "    primary: true\n" : "");
}

void render_row_estimate(struct buf *out, const struct schema_table *table)
{
    if (table->row_estimate > 0)
        buf_printf(out, "row_count_estimate: %" PRId64 "\n", table->row_estimate);
}

void render_partitions(struct buf *out, const struct schema_table *table)
{
    emit_entry(out, "partition_key", table->partition_key);
    if (table->partition_key.len)
        buf_printf(out, "partitions: %" PRId64 "\n", table->partition_count);
}

void render_definition(struct buf *out, const struct schema_table *table)
{
    struct str definition = str_trim(table->definition);

    if (definition.len > LONGEST_DEFINITION)
        definition = STR("-- Left out for its length.");
    else if (privacy_mentions_secret(definition))
        definition = STR("-- Left out, since it mentions what may be a secret.");
    emit_entry(out, "view_definition_sql", definition);
}

/* A name with no quotes in it follows from the schema and the name. */
static bool has_quotes(struct str sql_name)
{
    return str_contains(sql_name, STR("\""));
}

void render_table(struct buf *out, const struct survey *survey, const struct schema_table *table)
{
    static const char *const types[] = {
        [SCHEMA_VIEW] = "view",
        [SCHEMA_MATERIALIZED_VIEW] = "materialized view",
        [SCHEMA_FOREIGN_TABLE] = "foreign table",
    };
    struct buf part = { 0 };

    add_name(out, "name", table->name);
    emit_entry(out, "schema", table->schema);
    if (has_quotes(table->sql_name))
        emit_entry(out, "sql_name", table->sql_name);
    emit_entry(out, "type", str_of(types[table->kind]));
    emit_entry(out, "description", str_trim(table->comment));
    buf_puts(out, survey_table(survey, table)->hidden ? "hidden: true\n" : "");
    render_row_estimate(out, table);
    render_partitions(out, table);
    buf_puts(out, "generated: true\n\ncolumns:\n");
    for (size_t i = 0; i < table->column_count; i++)
        render_column(out, survey, table, &table->columns[i]);

    for (size_t i = 0; i < table->index_count; i++)
        render_index(&part, survey, &table->indexes[i]);
    if (part.len)
        buf_printf(out, "\nindexes:\n%s", buf_cstr(&part));
    buf_puts(out, table->definition.len ? "\n" : "");
    render_definition(out, table);
    buf_free(&part);
}

static void add_join_end(struct buf *out, const char *table_lead, const char *column_lead,
                         struct str table, struct schema_columns columns)
{
    add_name(out, table_lead, table);
    buf_puts(out, column_lead);
    if (columns.count == 1)
        add_name(out, "", columns.items[0]->name);
    else
        add_column_names(out, "s", columns);
}

static void add_join_sql(struct buf *out, const struct schema_join *join)
{
    struct str to = join->from == join->to ? STR("other") : join->to->sql_name;
    struct buf sql = { 0 };

    for (size_t i = 0; i < join->from_columns.count; i++)
        buf_printf(&sql, "%s%.*s.%.*s = %.*s.%.*s", i ? " AND " : "", STR_ARG(join->from->sql_name),
                   STR_ARG(join->from_columns.items[i]->sql_name), STR_ARG(to),
                   STR_ARG(join->to_columns.items[i]->sql_name));
    emit_entry(out, "    join_sql", buf_str(&sql));
    buf_free(&sql);
}

void render_join(struct buf *out, const struct survey *survey, const struct schema_join *join)
{
    struct arena scratch = { 0 };

    if (!survey_shows_join(survey, join))
        return;
    add_join_end(out, "  - from_table", "    from_column",
                 survey_table_name(survey, &scratch, join->from), join->from_columns);
    add_join_end(out, "    to_table", "    to_column",
                 survey_table_name(survey, &scratch, join->to), join->to_columns);
    buf_puts(out, schema_is_unique(join->from, join->from_columns)
                      ? "    type: one-to-one\n    cardinality: \"1:1\"\n"
                      : "    type: many-to-one\n    cardinality: \"N:1\"\n");
    add_join_sql(out, join);
    buf_puts(out, join->inferred ? "    inferred: true\n" : "    declared: true\n");
    arena_free(&scratch);
}

void render_enum(struct buf *out, const struct schema_enum *type)
{
    buf_puts(out, "  ");
    emit_scalar(out, type->name);
    buf_puts(out, ":\n");
    emit_entry(out, "    description", str_trim(type->comment));
    emit_list_entry(out, "    values", type->values, type->value_count);
}

static void add_category(struct buf *out, const struct schema *schema, const struct map *skip,
                         bool is_volatile, const char *heading)
{
    for (size_t i = 0; i < schema->function_count; i++) {
        const struct schema_function *function = &schema->functions[i];

        if (function->is_volatile != is_volatile || map_get(skip, function->sql_name))
            continue;
        buf_puts(out, heading);
        heading = "";
        add_name(out, "      - name", function->sql_name);
        emit_entry(out, "        description", str_trim(function->comment));
        emit_entry(out, "        input", function->arguments);
        emit_entry(out, "        output", function->result);
    }
}

void render_functions(struct buf *out, const struct schema *schema, const struct map *skip)
{
    struct buf categories = { 0 };

    add_category(&categories, schema, skip, false, "  read_only:\n    functions:\n");
    add_category(&categories, schema, skip, true,
                 "  volatile:\n"
                 "    description: These could write, so they are refused unless allowed by name.\n"
                 "    functions:\n");
    if (categories.len)
        buf_printf(out, "function_categories:\n%s", buf_cstr(&categories));
    buf_free(&categories);
}

struct file_list {
    struct arena *arena;
    struct catalog_file *files;
    size_t count;
    struct buf text;
};

/* Makes a file of the text so far, if there is any. */
static void add_file(struct file_list *list, struct str path, const char *heading)
{
    if (list->text.len)
        *ARENA_PUSH(list->arena, list->files, list->count) =
            (struct catalog_file){ path, arena_printf(list->arena, "%s%s", heading,
                                                      buf_cstr(&list->text)) };
    list->text.len = 0;
}

struct catalog_file *render_catalog(struct arena *arena, const struct survey *survey,
                                    const char *database, size_t *count)
{
    const struct schema *schema = survey->schema;
    struct file_list list = { .arena = arena };
    struct paths paths = { .arena = arena };

    buf_puts(&list.text, "# ");
    emit_scalar(&list.text, str_of(database));
    buf_printf(&list.text, "\n\n%s", overview);
    add_file(&list, STR("schema-overview.md"), "");

    for (size_t i = 0; i < schema->table_count; i++) {
        render_table(&list.text, survey, &schema->tables[i]);
        add_file(&list, paths_choose(&paths, schema, &schema->tables[i]), "");
    }
    for (size_t i = 0; i < schema->table_count; i++) {
        for (size_t k = 0; k < schema->tables[i].join_count; k++)
            render_join(&list.text, survey, &schema->tables[i].joins[k]);
    }
    add_file(&list, STR(PATH_JOINS), "relationships:\n");

    for (size_t i = 0; i < schema->enum_count; i++)
        render_enum(&list.text, &schema->enums[i]);
    add_file(&list, STR(PATH_ENUMS), "enum_types:\n");

    render_functions(&list.text, schema, &(struct map){ 0 });
    add_file(&list, STR(PATH_FUNCTIONS), "");
    buf_free(&list.text);
    *count = list.count;
    return list.files;
}
