#include "web/api/starters.h"

#include <ctype.h>

#include "agent/db/remote/dialect.h"
#include "base/json_write.h"
#include "catalog/lookup.h"

#define BROWSED_ROWS 100
#define SHOWN_CATEGORIES 20
#define MAX_OF_A_KIND 3
#define LINE_WIDTH 72

struct writer {
    struct buf *out;
    enum db_engine engine;
    struct str default_schema;
    struct arena arena;
};

static struct str spell(struct writer *w, struct str name)
{
    return remote_dialect_spell(&w->arena, w->engine, name);
}

static bool needs_schema(const struct writer *w, const struct catalog_table *table)
{
    return w->engine == DB_POSTGRES && table->schema.len &&
           !str_eq(table->schema, w->default_schema);
}

static void begin_name(struct writer *w, struct str name)
{
    struct str spelt = spell(w, name);

    buf_putc(w->out, '{');
    json_put_str(w->out, "name", name);
    if (spelt.len != name.len)
        json_put_str(w->out, "quoted", spelt);
}

static void write_table(struct writer *w, const struct catalog_table *table)
{
    struct buf id = { 0 };

    begin_name(w, table->name);
    lookup_write_name(&id, table, STR(""));
    json_put_str(w->out, "id", buf_str(&id));
    buf_free(&id);
    if (needs_schema(w, table)) {
        json_key(w->out, "schema");
        begin_name(w, table->schema);
        buf_putc(w->out, '}');
    }
    json_put_bool(w->out, "view", table->is_view);
    json_put_raw(w->out, "columns", STR("["));
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].out_of_reach)
            continue;
        json_comma(w->out);
        begin_name(w, table->columns[i].name);
        json_put_str(w->out, "type", table->columns[i].type);
        buf_putc(w->out, '}');
    }
    buf_puts(w->out, "]}");
}

bool starters_write_names(struct catalog_work *work, struct err *err)
{
    struct buf *out = &work->out;
    struct writer w = { out, work->engine, work->default_schema };
    size_t count;
    const struct catalog_table *tables = catalog_tables(work->catalog, &count);

    (void)err;
    buf_puts(out, "{\"tables\":[");
    for (size_t i = 0; i < count; i++) {
        if (tables[i].hidden)
            continue;
        json_comma(out);
        write_table(&w, &tables[i]);
    }
    buf_puts(out, "]}");
    arena_free(&w.arena);
    return true;
}

static struct str lower(struct writer *w, struct str text)
{
    char *copy = arena_alloc(&w->arena, text.len + 1);

    for (size_t i = 0; i < text.len; i++)
        copy[i] = (char)tolower((unsigned char)text.ptr[i]);
    return (struct str){ copy, text.len };
}

/* The list is like "one two". */
static bool has_any(struct str text, const char *list, bool (*has)(struct str, struct str))
{
    struct str rest = str_of(list), word;

    while (str_next(&rest, ' ', &word)) {
        if (has(text, word))
            return true;
    }
    return false;
}

/* These two give 0 for a column that will not do, and otherwise the higher the likelier. */

static int category_score(struct writer *w, const struct catalog_column *column)
{
    struct str type = lower(w, column->type), name = lower(w, column->name);

    if (has_any(type, "[ json xml", str_contains))
        return 0;
    for (size_t i = 0; i < column->list_count; i++) {
        if (column->lists[i].values.count > 1 && column->lists[i].complete)
            return 3;
    }
    if (has_any(name, "status state type kind category country region channel gender", str_ends))
        return 2;
    return has_any(type, "bool enum", str_starts);
}

/* SQLite has no type for dates, so there a name may have to tell. */
static int time_score(struct writer *w, const struct catalog_column *column)
{
    struct str type = lower(w, column->type), name = lower(w, column->name);
    bool is_time = str_is(type, "date") || has_any(type, "timestamp datetime", str_starts) ||
                   (w->engine == DB_SQLITE && str_is(type, "text") &&
                    has_any(name, "_at _on _date", str_ends));

    if (!is_time || str_contains(type, STR("[")))
        return 0;
    return has_any(name, "update modif delete", str_contains) ? 1 : 2;
}

static void begin_starter(struct writer *w, const char *kind, struct str title, struct str sql)
{
    json_comma(w->out);
    buf_putc(w->out, '{');
    json_put_text(w->out, "kind", kind);
    json_put_str(w->out, "title", title);
    json_put_str(w->out, "sql", sql);
}

static void end_with_chart(struct writer *w, const char *type, struct str x, const char *y)
{
    json_put_raw(w->out, "chart", STR("{"));
    json_put_text(w->out, "chartType", type);
    if (x.len)
        json_put_str(w->out, "x", x);
    buf_printf(w->out, ",\"y\":[\"%s\"]}}", y);
}

/* The columns are named, because the gateway refuses a star that covers a hidden one. */
static void write_browse(struct writer *w, const struct catalog_table *table, struct str from)
{
    struct buf list = { 0 };
    size_t line_start = 0;

    for (size_t i = 0; i < table->column_count; i++) {
        struct str name = spell(w, table->columns[i].name);

        if (table->columns[i].out_of_reach)
            continue;
        if (list.len && list.len - line_start + name.len > LINE_WIDTH) {
            buf_puts(&list, ",\n  ");
            line_start = list.len;
        } else if (list.len) {
            buf_puts(&list, ", ");
        }
        buf_add(&list, name);
    }
    if (list.len || !table->column_count) {
        begin_starter(w, "browse", STR("Browse rows"),
                      arena_printf(&w->arena, "SELECT %s\nFROM %.*s\nLIMIT %d",
                                   list.len ? buf_cstr(&list) : "*", STR_ARG(from), BROWSED_ROWS));
        buf_putc(w->out, '}');
    }
    buf_free(&list);
}

static void write_by_category(struct writer *w, struct str column, struct str from)
{
    begin_starter(w, "category", arena_printf(&w->arena, "Count by %.*s", STR_ARG(column)),
                  arena_printf(&w->arena,
                               "SELECT %s, count(*) AS row_count\nFROM %.*s\n"
                               "GROUP BY 1\nORDER BY 2 DESC, 1\nLIMIT %d",
                               spell(w, column).ptr, STR_ARG(from), SHOWN_CATEGORIES));
    end_with_chart(w, "bar", column, "row_count");
}

static void write_over_time(struct writer *w, struct str column, struct str from)
{
    static const char *const month_of[][2] = {
        [DB_POSTGRES] = { "date_trunc('month', ", ")::date" },
        [DB_SQLITE] = { "date(", ", 'auto', 'start of month')" },
        [DB_MYSQL] = { "CAST(date_format(", ", '%Y-%m-01') AS date)" },
    };

    begin_starter(w, "time", arena_printf(&w->arena, "Count by month of %.*s", STR_ARG(column)),
                  arena_printf(&w->arena,
                               "SELECT %s%s%s AS month, count(*) AS row_count\nFROM %.*s\n"
                               "GROUP BY 1\nORDER BY 1",
                               month_of[w->engine][0], spell(w, column).ptr, month_of[w->engine][1],
                               STR_ARG(from)));
    end_with_chart(w, "line", STR("month"), "row_count");
}

static void write_likeliest(struct writer *w, const struct catalog_table *table, struct str from,
                            int (*score)(struct writer *, const struct catalog_column *),
                            void (*write)(struct writer *, struct str, struct str))
{
    size_t written = 0;

    for (int wanted = 3; wanted > 0; wanted--) {
        for (size_t i = 0; i < table->column_count && written < MAX_OF_A_KIND; i++) {
            if (table->columns[i].out_of_reach || score(w, &table->columns[i]) != wanted)
                continue;
            write(w, table->columns[i].name, from);
            written++;
        }
    }
}

bool starters_write(struct buf *out, const struct source *source, struct str table_name,
                    struct err *err)
{
    struct writer w = { out, db_engine(source_db(source)), source_default_schema(source) };
    const struct catalog_table *table =
        lookup_table(source_catalog(source), w.default_schema, table_name);

    if (!table)
        return err_set(err, ERR_NOT_FOUND, "the catalog has no table called \"%.*s\"",
                       STR_ARG(table_name));

    struct str from = spell(&w, table->name);
    if (needs_schema(&w, table))
        from = arena_printf(&w.arena, "%s.%s", spell(&w, table->schema).ptr, from.ptr);
    buf_puts(out, "{\"table\":");
    write_table(&w, table);
    json_put_str(out, "description", table->description);
    json_put_raw(out, "starters", STR("["));
    write_browse(&w, table, from);
    begin_starter(&w, "count", STR("Count rows"),
                  arena_printf(&w.arena, "SELECT count(*) AS row_count\nFROM %s", from.ptr));
    end_with_chart(&w, "metric", STR(""), "row_count");
    write_likeliest(&w, table, from, category_score, write_by_category);
    write_likeliest(&w, table, from, time_score, write_over_time);
    buf_puts(out, "]}");
    arena_free(&w.arena);
    return true;
}
