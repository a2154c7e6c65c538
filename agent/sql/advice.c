#include "agent/sql/advice.h"

#include <ctype.h>

#include "base/nearest.h"
#include "base/utf8.h"

/* Leaves room in a hint for what comes before and after a list. */
#define MAX_LIST_BYTES 700

void advice_offer(struct advice *advice, struct str qualifier, struct str name)
{
    struct nearest nearest = { .wanted = advice->wanted };
    struct advice_name offer = { qualifier, name };
    size_t at = 0;

    for (size_t i = 0; i < min_size(advice->offered, ADVICE_LISTED); i++)
        if (str_eq(advice->listed[i].name, name) && str_eq(advice->listed[i].qualifier, qualifier))
            return;
    if (advice->offered < ADVICE_LISTED)
        advice->listed[advice->offered] = offer;
    advice->offered++;
    if (!advice->wanted.len || !nearest_offer(&nearest, name))
        return;

    offer.distance = nearest.distance;
    for (; at < advice->nearest_count && advice->nearest[at].distance <= offer.distance; at++)
        if (str_eq(advice->nearest[at].name, name) &&
            str_eq(advice->nearest[at].qualifier, qualifier))
            return;
    if (at == ADVICE_NEAREST)
        return;
    advice->nearest_count = min_size(advice->nearest_count + 1, ADVICE_NEAREST);
    for (size_t i = advice->nearest_count - 1; i > at; i--)
        advice->nearest[i] = advice->nearest[i - 1];
    advice->nearest[at] = offer;
}

const struct names_unknown *advice_find_unknown(const struct names *names, struct str name)
{
    for (size_t i = 0; names && i < names->unknown_count; i++)
        if (str_eq_nocase(names->unknowns[i].name, name))
            return &names->unknowns[i];
    return NULL;
}

void advice_offer_columns(struct advice *advice, const struct names *names,
                          const struct names_unknown *unknown,
                          struct str (*spell)(const void *ctx, const struct names_column *column),
                          const void *ctx)
{
    for (size_t at = 0; at < (unknown->row ? 1 : names->row_count); at++) {
        const struct names_row *row = unknown->row ? unknown->row : names->rows[at];

        for (size_t i = 0; i < row->count; i++) {
            struct str name = spell(ctx, &row->columns[i]);

            if (name.len && !str_eq(row->columns[i].name, unknown->name))
                advice_offer(advice, STR(""), name);
        }
    }
}

/* Ready to be pasted into a query. */
static void write_identifier(struct buf *out, struct str name, bool ignore_case)
{
    bool plain = name.len && !isdigit((unsigned char)name.ptr[0]);

    for (size_t i = 0; i < name.len; i++) {
        unsigned char c = (unsigned char)name.ptr[i];
        plain &= islower(c) || isdigit(c) || c == '_' || c >= 0x80 || (ignore_case && isupper(c));
    }
    if (plain)
        buf_add(out, name);
    else
        buf_add_quoted(out, name, '"');
}

static void write_names(struct buf *out, const struct advice *advice,
                        const struct advice_name *names, size_t count)
{
    size_t i = 0;

    for (; i < min_size(count, ADVICE_LISTED) && out->len < MAX_LIST_BYTES; i++) {
        if (i)
            buf_puts(out, ", ");
        if (names[i].qualifier.len) {
            write_identifier(out, names[i].qualifier, advice->ignore_case);
            buf_putc(out, '.');
        }
        write_identifier(out, names[i].name, advice->ignore_case);
    }
    if (i < count)
        buf_printf(out, " and %zu more, which the catalog lists", count - i);
    buf_putc(out, '.');
}

bool advice_give(const struct advice *advice, const char *plural, struct err *err)
{
    struct buf text = { 0 };

    if (advice->nearest_count) {
        buf_puts(&text, "Nearest names: ");
        write_names(&text, advice, advice->nearest, advice->nearest_count);
    } else if (plural && advice->offered) {
        buf_printf(&text, "%s that can be used: ", plural);
        write_names(&text, advice, advice->listed, advice->offered);
    }
    if (text.len)
        err_hint(err, "%s%s%s", err->hint, err->hint[0] ? " " : "", buf_cstr(&text));
    buf_free(&text);
    return false;
}

bool advise_tables(const struct catalog *catalog, const struct catalog_naming *naming,
                   struct str schema, struct str name, struct err *err)
{
    struct advice advice = { .wanted = name, .ignore_case = naming->ignore_case };
    const struct catalog_table *itself =
        catalog_find_table(catalog, naming, schema.len ? schema : naming->default_schema, name);
    size_t count;
    const struct catalog_table *tables = catalog_tables(catalog, &count);

    for (const struct catalog_table *table = tables; table < tables + count; table++)
        if (!table->hidden && table != itself)
            advice_offer(&advice,
                         str_eq(table->schema, naming->default_schema) ? STR("") : table->schema,
                         table->name);
    return advice_give(&advice, "Tables", err);
}

bool refuse_table(const struct catalog *catalog, const struct catalog_naming *naming,
                  struct str schema, struct str name, struct err *err)
{
    bool qualify = schema.len && !str_eq(schema, naming->default_schema);

    err_set(err, ERR_REFUSED, "\"%.*s%s%.*s\" is not in the catalog, so it cannot be queried",
            STR_ARG(qualify ? schema : STR("")), qualify ? "." : "", STR_ARG(name));
    return advise_tables(catalog, naming, schema, name, err);
}

bool refuse_column(struct str table, struct str column, struct err *err)
{
    err_set(err, ERR_REFUSED,
            "column \"%.*s\" of \"%.*s\" is hidden, so it cannot be read, compared or "
            "sorted on",
            STR_ARG(column), STR_ARG(table));
    err->reaches_hidden = true;
    return false;
}

bool refuse_definitions(struct str route, struct err *err)
{
    err_set(err, ERR_REFUSED,
            "%.*s would show definitions, such as defaults and views' bodies, which may quote "
            "hidden values",
            STR_ARG(route));
    return err_hint(err, "Select only names and types, or read the catalog.");
}

bool refuse_route(struct str table, const char *route, struct err *err)
{
    err_set(err, ERR_REFUSED, "%s would reach a hidden column of \"%.*s\"", route, STR_ARG(table));
    return err_hint(err, "Name each column that you need instead.");
}

bool refuse_view(struct str view, struct err *err)
{
    err_set(err, ERR_REFUSED, "view \"%.*s\" depends on hidden data, so it cannot be queried",
            STR_ARG(view));
    err->reaches_hidden = true;
    return err_hint(err, "Query the catalog's tables directly.");
}

int position_of(struct str text, int offset)
{
    return offset < 0 ? 0 : (int)utf8_count(str_slice(text, 0, (size_t)offset)) + 1;
}

bool point_at(struct str text, int offset, struct err *err)
{
    err->position = position_of(text, offset);
    return false;
}
