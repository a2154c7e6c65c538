#include "agent/semantic/statements.h"

#include "agent/db/dialect.h"

static enum db_engine engine_of(const struct target *target)
{
    return db_engine(source_db(target->source));
}

/* Qualified, because SQLite takes an unknown name in quotes for a string. */
static void add_column(struct buf *sql, struct str name)
{
    buf_puts(sql, "t.");
    buf_add_quoted(sql, name, '"');
}

static void add_columns(struct buf *sql, const struct catalog_texts *names)
{
    for (size_t i = 0; i < names->count; i++) {
        buf_puts(sql, i ? ", " : "");
        add_column(sql, names->items[i]);
    }
}

static void add_from(struct buf *sql, const struct target *target)
{
    buf_puts(sql, "\nFROM ");
    if (target->table->schema.len && engine_of(target) == DB_POSTGRES) {
        buf_add_quoted(sql, target->table->schema, '"');
        buf_putc(sql, '.');
    }
    buf_add_quoted(sql, target->table->name, '"');
    buf_puts(sql, " t");
}

/* PostgreSQL reads a string as its column's type. MySQL would compare a number as a double. */
static void add_literal(struct buf *out, enum db_engine engine, const struct db_column *column,
                        struct str cell)
{
    bool is_binary =
        str_contains(column->type, STR("binary")) || str_contains(column->type, STR("blob"));

    if (engine == DB_SQLITE || (engine == DB_MYSQL && column->kind == DB_KIND_NUMBER))
        buf_add(out, cell);
    else if (engine == DB_MYSQL && is_binary && str_starts(cell, STR("\\x")))
        buf_printf(out, "X'%s'", cell.ptr + 2);
    else
        dialect_write_string(out, engine, cell);
}

struct str statement_read_key(struct arena *arena, const struct target *target,
                              const struct db_rows *rows, size_t row, size_t key_columns)
{
    struct buf out = { 0 };

    for (size_t i = 0; i < key_columns; i++) {
        buf_puts(&out, i ? "," : "");
        add_literal(&out, engine_of(target), &rows->columns[i], db_cell(rows, row, i));
    }

    struct str key = arena_copy(arena, buf_str(&out));
    buf_free(&out);
    return key;
}

static struct str next_literal(struct str *key)
{
    size_t end = 0;

    for (bool quoted = false; end < key->len && (quoted || key->ptr[end] != ','); end++)
        quoted ^= key->ptr[end] == '\'';

    struct str literal = str_slice(*key, 0, end);
    *key = str_from(*key, end + 1);
    return literal;
}

/* An SQLite column may hold values of any type, so the engine writes their literals. */
static void select_key(struct buf *sql, const struct target *target,
                       const struct catalog_texts *key)
{
    bool quotes = engine_of(target) == DB_SQLITE;

    for (size_t i = 0; i < key->count; i++) {
        buf_printf(sql, "%s%s", i ? ", " : "SELECT ", quotes ? "quote(" : "");
        add_column(sql, key->items[i]);
        buf_puts(sql, quotes ? ")" : "");
    }
}

/* MySQL sorts an enum by its position, but compares it as text. */
static void add_ordered(struct buf *sql, const struct target *target, struct str name)
{
    struct str type = catalog_find_column(target->table, name)->type;
    bool as_text = engine_of(target) == DB_MYSQL &&
                   (str_starts(type, STR("enum")) || str_starts(type, STR("set")));

    buf_puts(sql, as_text ? "concat(" : "");
    add_column(sql, name);
    buf_puts(sql, as_text ? ")" : "");
}

/* MariaDB uses no index for a comparison of rows. */
static void add_after(struct buf *sql, const struct target *target, const struct catalog_texts *key,
                      struct str after)
{
    if (engine_of(target) != DB_MYSQL) {
        buf_putc(sql, '(');
        add_columns(sql, key);
        buf_printf(sql, ") > (%.*s)", STR_ARG(after));
        return;
    }
    for (size_t i = 0; i < key->count; i++) {
        struct str literal = next_literal(&after);

        buf_putc(sql, '(');
        add_ordered(sql, target, key->items[i]);
        buf_printf(sql, " > %.*s", STR_ARG(literal));
        if (i + 1 < key->count) {
            buf_puts(sql, " OR ");
            add_column(sql, key->items[i]);
            buf_printf(sql, " = %.*s AND ", STR_ARG(literal));
        }
    }
    for (size_t i = 0; i < key->count; i++)
        buf_putc(sql, ')');
}

void statement_page(struct buf *sql, const struct target *target, const struct catalog_texts *key,
                    bool with_text, struct str after, size_t limit)
{
    select_key(sql, target, key);
    if (with_text) {
        buf_puts(sql, ", ");
        add_column(sql, target->column->name);
    }
    add_from(sql, target);
    if (after.len) {
        buf_puts(sql, " WHERE ");
        add_after(sql, target, key, after);
    }
    for (size_t i = 0; i < key->count; i++) {
        buf_puts(sql, i ? ", " : " ORDER BY ");
        add_ordered(sql, target, key->items[i]);
    }
    buf_printf(sql, " LIMIT %zu", limit);
}

static void add_is_row(struct buf *sql, const struct catalog_texts *key, struct str literals)
{
    for (size_t i = 0; i < key->count; i++) {
        struct str literal = next_literal(&literals);

        buf_puts(sql, i ? " AND " : "");
        add_column(sql, key->items[i]);
        buf_printf(sql, " = %.*s", STR_ARG(literal));
    }
}

static void add_from_hits(struct buf *sql, const struct target *target,
                          const struct catalog_texts *key, const struct hit *hits, size_t count)
{
    add_from(sql, target);
    buf_puts(sql, count ? "\nWHERE " : "\nWHERE 1 = 0");
    if (count && key->count == 1) {
        add_columns(sql, key);
        for (size_t i = 0; i < count; i++)
            buf_printf(sql, "%s%s", i ? ", " : " IN (", hits[i].row->key.ptr);
        buf_putc(sql, ')');
        return;
    }
    for (size_t i = 0; i < count; i++) {
        buf_puts(sql, i ? "\n   OR " : "");
        add_is_row(sql, key, hits[i].row->key);
    }
}

void statement_visible(struct buf *sql, const struct target *target,
                       const struct catalog_texts *key, const struct hit *hits, size_t count)
{
    select_key(sql, target, key);
    add_from_hits(sql, target, key, hits, count);
}

void statement_null_key(struct buf *sql, const struct target *target,
                        const struct catalog_texts *key)
{
    buf_puts(sql, "SELECT 1");
    add_from(sql, target);
    for (size_t i = 0; i < key->count; i++) {
        buf_puts(sql, i ? " OR " : " WHERE ");
        add_column(sql, key->items[i]);
        buf_puts(sql, " IS NULL");
    }
    buf_puts(sql, " LIMIT 1");
}

void statement_hits(struct buf *sql, const struct target *target, const struct catalog_texts *key,
                    const struct catalog_texts *columns, const struct hit *hits, size_t count)
{
    buf_puts(sql, "SELECT ");
    add_columns(sql, columns);
    buf_puts(sql, count ? ",\n  CASE" : ", 0");
    for (size_t i = 0; i < count; i++) {
        buf_puts(sql, "\n    WHEN ");
        add_is_row(sql, key, hits[i].row->key);
        buf_printf(sql, " THEN %.3f", hits[i].similarity);
    }
    buf_puts(sql, count ? "\n  END AS similarity" : " AS similarity");
    add_from_hits(sql, target, key, hits, count);
    buf_printf(sql, "\nORDER BY %zu DESC", columns->count + 1);
}

void statement_pgvector(struct buf *sql, const struct target *target,
                        const struct catalog_texts *columns, const struct vector_query *query,
                        size_t limit, bool exact)
{
    buf_puts(sql, "SELECT ");
    add_columns(sql, columns);
    buf_puts(sql, ", round(CAST(1 - t.assay_distance AS numeric), 3) AS similarity\nFROM (SELECT ");
    add_columns(sql, columns);
    buf_puts(sql, ", (");
    add_column(sql, target->column->embedding_column);
    for (size_t i = 0; i < query->dimensions; i++)
        buf_printf(sql, "%s%d", i ? "," : " <=> '[", query->values[i]);
    buf_printf(sql, "]')%s AS assay_distance", exact ? " + 0" : "");
    add_from(sql, target);
    buf_printf(sql,
               "\nORDER BY assay_distance LIMIT %zu) t"
               "\nWHERE t.assay_distance < 'NaN' ORDER BY t.assay_distance",
               limit);
}
