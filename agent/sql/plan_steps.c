#include "agent/sql/plan_steps.h"

#include <ctype.h>

#include "base/json_write.h"
#include "catalog/hide/names.h"
#include "catalog/words.h"

/* Beyond the longest name that PostgreSQL and MySQL allow. */
#define MAX_NAME 256

enum {
    SQLITE_ID,
    SQLITE_PARENT,
    SQLITE_DETAIL = 3
};

struct writer {
    struct buf *out;
    const struct catalog *catalog;
    struct hidden_names *hidden;
    struct arena arena;
    bool reads_hidden; /* Then any condition may name that table's columns. */
    bool withheld;
};

static bool is_hidden(struct writer *w, struct str name)
{
    return w->hidden && hidden_names_maybe_in(w->hidden, name);
}

/* A secret-looking column is hidden even if no file lists it. */
static bool names_hidden(struct writer *w, struct str text)
{
    for (size_t start = 0, end = 0; start < text.len; start = ++end) {
        while (end < text.len && words_is_name_byte(text.ptr[end]))
            end++;
        if (end > start && catalog_hides_column(NULL, str_slice(text, start, end)))
            return true;
    }
    return is_hidden(w, text);
}

static bool is_seam(struct str name, size_t at)
{
    return at == 0 || at == name.len || name.ptr[at] == '_' || name.ptr[at - 1] == '_' ||
           (isupper((unsigned char)name.ptr[at]) && !isupper((unsigned char)name.ptr[at - 1]));
}

/* An index is usually named after its columns: people_ssn_idx, or PeopleSsnIdx. */
static bool index_names_hidden(struct writer *w, struct str name)
{
    if (name.len > MAX_NAME)
        return true;
    for (size_t start = 0; start < name.len; start++) {
        for (size_t end = start + 1; is_seam(name, start) && end <= name.len; end++) {
            if (is_seam(name, end) && names_hidden(w, str_slice(name, start, end)))
                return true;
        }
    }
    return false;
}

static struct str unless(struct writer *w, bool is_withheld, struct str text)
{
    w->withheld |= is_withheld && text.len;
    return is_withheld ? STR("") : text;
}

static struct str vetted(struct writer *w, struct str text)
{
    return unless(w, names_hidden(w, text), text);
}

void plan_put_estimate(struct buf *out, const char *key, double estimate)
{
    if (estimate < 0)
        return;
    json_key(out, key);
    buf_printf(out, "%.15g", estimate);
}

static void begin_step(struct writer *w, size_t depth, struct str operation, struct str subject,
                       double rows, double cost)
{
    json_comma(w->out);
    buf_putc(w->out, '{');
    json_put_int(w->out, "depth", (int64_t)depth);
    json_put_str(w->out, "operation", operation);
    if (subject.len)
        json_put_str(w->out, "subject", subject);
    plan_put_estimate(w->out, "rows", rows);
    plan_put_estimate(w->out, "cost", cost);
    json_put_raw(w->out, "details", STR("["));
}

static void add_detail(struct writer *w, const char *name, struct str text)
{
    if (!text.len)
        return;
    json_comma(w->out);
    buf_putc(w->out, '{');
    json_put_text(w->out, "name", name);
    json_put_str(w->out, "text", text);
    buf_putc(w->out, '}');
}

static void add_index(struct writer *w, struct str name)
{
    add_detail(w, "Index", unless(w, index_names_hidden(w, name), name));
}

static void end_step(struct writer *w)
{
    buf_puts(w->out, "]}");
}

/* The plan names no schema, so a hidden table hides its namesakes here. One that the catalog lacks
 * may be a partition of any hidden table. */
static void look_up(struct writer *w, struct str name, bool *listed, bool *hidden)
{
    size_t count;
    const struct catalog_table *tables = catalog_tables(w->catalog, &count);
    bool hides_any = false;

    *listed = *hidden = false;
    for (size_t i = 0; name.len && i < count; i++) {
        hides_any |= tables[i].hidden;
        if (str_eq(tables[i].name, name)) {
            *listed = true;
            *hidden |= tables[i].hidden;
        }
    }
    *hidden |= hides_any && !*listed;
}

static bool postgres_reads_hidden(struct writer *w, const cJSON *node)
{
    bool listed, hidden;

    look_up(w, json_get_str(node, "Relation Name"), &listed, &hidden);
    JSON_EACH(child, json_get(node, "Plans"))
        hidden |= postgres_reads_hidden(w, child);
    return hidden;
}

static struct str postgres_operation(struct writer *w, const cJSON *node)
{
    static const char *const qualities[] = { "Join Type", "Strategy" };
    struct str type = json_get_str(node, "Node Type");

    for (size_t i = 0; i < ARRAY_LEN(qualities); i++) {
        struct str quality = json_get_str(node, qualities[i]);

        if (quality.len && !str_in_list(" Inner Plain ", quality))
            return arena_printf(&w->arena, "%.*s (%s)", STR_ARG(type), quality.ptr);
    }
    return type;
}

static void add_postgres_details(struct writer *w, const cJSON *node)
{
    static const char *const keys[] = { "Subplan Name", "Index Cond",      "Recheck Cond",
                                        "Hash Cond",    "Merge Cond",      "Join Filter",
                                        "Filter",       "One-Time Filter", "Group Key",
                                        "Sort Key" };
    struct buf text = { 0 };

    add_index(w, unless(w, w->reads_hidden, json_get_str(node, "Index Name")));
    for (size_t i = 0; i < ARRAY_LEN(keys); i++, text.len = 0) {
        buf_add(&text, json_get_str(node, keys[i]));
        JSON_EACH(item, json_get(node, keys[i]))
            buf_printf(&text, "%s%.*s", text.len ? ", " : "", STR_ARG(json_str(item)));
        add_detail(w, keys[i], vetted(w, unless(w, w->reads_hidden, buf_str(&text))));
    }
    buf_free(&text);
}

static double number_of(const cJSON *node, const char *key)
{
    return cJSON_IsNumber(json_get(node, key)) ? json_get(node, key)->valuedouble : -1;
}

/* The JSON parser bounds the depth. */
static void write_postgres_node(struct writer *w, const cJSON *node, size_t depth)
{
    struct str table = json_get_str(node, "Relation Name");
    struct str other =
        json_get_str(node, json_get(node, "CTE Name") ? "CTE Name" : "Function Name");
    bool listed, hidden;

    look_up(w, table, &listed, &hidden);
    if (table.len && (hidden || !listed)) {
        w->withheld = true;
        begin_step(w, depth, postgres_operation(w, node), STR(""),
                   hidden ? -1 : number_of(node, "Plan Rows"),
                   hidden ? -1 : number_of(node, "Total Cost"));
        end_step(w);
        return;
    }
    begin_step(w, depth, postgres_operation(w, node), table.len ? table : vetted(w, other),
               number_of(node, "Plan Rows"), number_of(node, "Total Cost"));
    add_postgres_details(w, node);
    end_step(w);
    JSON_EACH(child, json_get(node, "Plans"))
        write_postgres_node(w, child, depth + 1);
}

static void write_postgres(struct writer *w, const struct db_rows *rows)
{
    struct err too_deep;
    const cJSON *root =
        json_get(json_first(json_parse(&w->arena, db_cell(rows, 0, 0), &too_deep)), "Plan");

    if (!root)
        return;
    w->reads_hidden = postgres_reads_hidden(w, root);
    write_postgres_node(w, root, 0);
}

/* Splits around the first marker. Without one, after is empty. */
static struct str cut_at(struct str text, struct str marker, struct str *after)
{
    const char *found = text.len ? memmem(text.ptr, text.len, marker.ptr, marker.len) : NULL;
    size_t at = found ? (size_t)(found - text.ptr) : text.len;

    *after = str_from(text, at + marker.len);
    return str_slice(text, 0, at);
}

/* Like "SEARCH o USING COVERING INDEX orders_by_day (day>?)". */
static void write_sqlite_step(struct writer *w, size_t depth, struct str text)
{
    struct str verb, rest, how, index, condition;

    str_cut(text, ' ', &verb, &rest);
    if (!str_in_list(" SCAN SEARCH ", verb)) {
        struct str whole = vetted(w, text);

        begin_step(w, depth, whole.len ? whole : verb, STR(""), -1, -1);
        end_step(w);
        return;
    }
    begin_step(w, depth, verb, vetted(w, cut_at(rest, STR(" USING "), &how)), -1, -1);
    how = cut_at(cut_at(how, STR(" ("), &condition), STR("INDEX "), &index);
    if (index.len)
        add_index(w, index);
    else
        add_detail(w, "Using", how);
    add_detail(w, "Condition", vetted(w, cut_at(condition, STR(")"), &rest)));
    end_step(w);
}

/* A step follows its parent. */
static void write_sqlite(struct writer *w, const struct db_rows *rows)
{
    struct str *above = ARENA_NEW(&w->arena, struct str, rows->row_count);
    size_t depth = 0;

    for (size_t row = 0; row < rows->row_count; row++) {
        while (depth && !str_eq(above[depth - 1], db_cell(rows, row, SQLITE_PARENT)))
            depth--;
        write_sqlite_step(w, depth, db_cell(rows, row, SQLITE_DETAIL));
        above[depth++] = db_cell(rows, row, SQLITE_ID);
    }
}

static struct str mysql_operation(struct str access)
{
    static const char *const names[][2] = {
        { "ALL", "Table scan" },       { "index", "Index scan" }, { "range", "Index range scan" },
        { "ref", "Index lookup" },     { "const", "Single row" }, { "system", "Single row" },
        { "eq_ref", "Unique lookup" }, { "", "No table read" },
    };

    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        if (str_is(access, names[i][0]))
            return str_of(names[i][1]);
    }
    return access;
}

static void write_mysql(struct writer *w, const struct db_rows *rows)
{
    for (size_t row = 0; row < rows->row_count; row++) {
        struct str count = db_named_cell(rows, row, "rows");
        struct str part = db_named_cell(rows, row, "select_type");
        bool is_main = str_in_list(" SIMPLE PRIMARY ", part);

        begin_step(w, !is_main, mysql_operation(db_named_cell(rows, row, "type")),
                   vetted(w, db_named_cell(rows, row, "table")),
                   count.len ? strtod(count.ptr, NULL) : -1, -1);
        add_detail(w, "Part", is_main ? STR("") : part);
        add_index(w, db_named_cell(rows, row, "key"));
        add_detail(w, "Compared with", vetted(w, db_named_cell(rows, row, "ref")));
        add_detail(w, "Notes", vetted(w, db_named_cell(rows, row, "Extra")));
        end_step(w);
    }
}

void plan_put_steps(struct buf *out, const struct sql_plan *plan, const struct db *db,
                    const struct catalog *catalog)
{
    static void (*const writers[])(struct writer *, const struct db_rows *) = {
        [DB_POSTGRES] = write_postgres,
        [DB_SQLITE] = write_sqlite,
        [DB_MYSQL] = write_mysql,
    };
    struct writer w = { out, catalog, hidden_names_new(catalog) };

    json_put_raw(out, "steps", STR("["));
    if (!db_is_remote(db))
        writers[db_engine(db)](&w, plan->explained);
    buf_putc(out, ']');
    json_put_bool(out, "truncated", plan->explained->cut != DB_WHOLE);
    json_put_bool(out, "withheld", w.withheld);
    hidden_names_free(w.hidden);
    arena_free(&w.arena);
}
