#include "agent/semantic/target.h"

#include "catalog/describe.h"
#include "catalog/lookup.h"

static const struct catalog_column *visible_column(const struct catalog_table *table,
                                                   struct str name)
{
    const struct catalog_column *column = catalog_find_column(table, name);

    return column && !column->out_of_reach ? column : NULL;
}

bool target_find(struct target *target, const struct source *source, const struct catalog *catalog,
                 struct str table_name, struct str column_name, struct err *err)
{
    const struct catalog_table *table =
        lookup_table(catalog, source_default_schema(source), str_trim(table_name));

    if (!table) {
        err_set(err, ERR_NOT_FOUND, "the table \"%.*s\" is hidden, or not in the catalog",
                STR_ARG(table_name));
        return err_hint(err, "Write its name as the catalog does.");
    }
    column_name = lookup_unquoted(column_name);
    for (size_t i = 0; i < table->column_count; i++) {
        if (column_name.len && str_eq(table->columns[i].embedding_column, column_name)) {
            column_name = table->columns[i].name;
            break;
        }
    }
    *target = (struct target){ source, table, visible_column(table, column_name) };
    if (target->column)
        return true;
    err_set(err, ERR_NOT_FOUND, "that column of %s is hidden, or not in the catalog",
            table->name.ptr);
    return err_hint(err, "Name a column that the table's file lists and does not hide.");
}

bool target_of_index(struct target *target, const struct source *source,
                     const struct catalog *catalog, const struct store_index *index)
{
    struct catalog_naming naming = { source_default_schema(source) };
    const struct index_subject *subject = &index->subject;

    *target = (struct target){ source, catalog_find_table(catalog, &naming, subject->schema,
                                                          subject->table) };
    if (!target->table || target->table->hidden)
        return false;
    target->column = visible_column(target->table, subject->column);
    if (!target->column)
        return false;

    struct index_subject own = target_subject(target);
    return index_subject_eq(&own, subject);
}

struct index_subject target_subject(const struct target *target)
{
    const struct catalog_table *table = target->table;
    struct index_subject subject = { str_of(source_name(target->source)),
                                     str_of(db_name(source_db(target->source))) };

    if (table) {
        subject.schema = table->schema.len ? table->schema : source_default_schema(target->source);
        subject.table = table->name;
        subject.column = target->column->name;
    }
    return subject;
}

static bool is_visible(const struct catalog_table *table, const struct catalog_texts *columns)
{
    for (size_t i = 0; i < columns->count; i++) {
        if (!visible_column(table, columns->items[i]))
            return false;
    }
    return true;
}

const struct catalog_texts *target_key(const struct target *target, struct err *err)
{
    const struct catalog_table *table = target->table;
    const struct catalog_key *best = NULL;

    for (size_t i = 0; i < table->key_count; i++) {
        if ((!best || table->keys[i].primary) && is_visible(table, &table->keys[i].columns))
            best = &table->keys[i];
    }
    if (best)
        return &best->columns;
    err_set(err, ERR_INVALID, "%s has no visible key, so its rows cannot be found again",
            table->name.ptr);
    err_hint(err,
             "In its catalog file, put `primary_key: true` on the columns that identify a row.");
    return NULL;
}

struct str target_key_stamp(struct arena *arena, const struct target *target,
                            const struct catalog_texts *key)
{
    const struct source_facts *facts = source_facts(target->source);
    struct str stamp = STR("");

    for (size_t i = 0; i < key->count; i++) {
        struct str type = catalog_find_column(target->table, key->items[i])->type;
        /* An instant's text, and so a row's key, depends on the zone. */
        bool is_zoned = str_contains(type, STR("timestamp"));

        stamp = arena_printf(arena, "%s%s%s%s%s", stamp.ptr, i ? ", " : "", key->items[i].ptr,
                             is_zoned ? " in " : "", is_zoned ? facts->time_zone.ptr : "");
    }
    return stamp;
}

bool target_key_fits(struct str stamp, const struct store_index *index, struct err *err)
{
    if (str_eq(stamp, index->key))
        return true;
    err_set(err, ERR_CONFLICT, "was built on another key than (%s)", stamp.ptr);
    return target_reject_index(index, err);
}

bool target_reject_index(const struct store_index *index, struct err *err)
{
    struct arena arena = { 0 };
    struct str name = index_subject_name(&arena, &index->subject);

    err_set(err, ERR_CONFLICT, "the index of %s %s", name.ptr, err->message);
    err_hint(err, "Undo that change, or run `assay embed --rebuild %s`.", name.ptr);
    arena_free(&arena);
    return false;
}

void target_write_name(struct buf *out, const struct target *target)
{
    describe_table_name(out, target->table);
    buf_putc(out, '.');
    describe_name(out, target->column->name);
}

bool target_has_pgvector(const struct target *target)
{
    const struct catalog_column *column = target->column;

    return column->embedding_column.len && !column->out_of_reach && !target->table->hidden &&
           db_engine(source_db(target->source)) == DB_POSTGRES &&
           !catalog_hides_column(target->table, column->embedding_column);
}
