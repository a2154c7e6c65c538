#include "base/utf8.h"
#include "catalog/revision.h"
#include "catalog/search.h"
#include "catalog/words.h"

/* A longer text blurs into one vector, and costs more to embed. */
#define MAX_GIST_BYTES 400
#define MAX_DESCRIPTION_BYTES 200

static void add_name(struct buf *out, const char *before, struct str name)
{
    struct words words = words_split(name);

    for (size_t i = 0; i < words.count; i++)
        buf_printf(out, "%s%.*s", i ? " " : before, STR_ARG(words.items[i]));
}

void search_write_gist(struct buf *out, const struct catalog_table *table)
{
    struct buf gist = { 0 };
    const char *separator = ": ";

    if (!revision_is_usual_schema(table->schema))
        add_name(&gist, "", table->schema);
    add_name(&gist, gist.len ? ", " : "", table->name);
    for (size_t i = 0; i < table->synonyms.count; i++)
        add_name(&gist, ", ", table->synonyms.items[i]);
    if (table->description.len) {
        buf_puts(&gist, ". ");
        buf_add(&gist, utf8_prefix(table->description, MAX_DESCRIPTION_BYTES));
    }
    for (size_t i = 0; i < table->column_count && gist.len < MAX_GIST_BYTES; i++) {
        if (table->columns[i].out_of_reach)
            continue;
        add_name(&gist, separator, table->columns[i].name);
        separator = ", ";
    }
    buf_add(out, utf8_prefix(buf_str(&gist), MAX_GIST_BYTES));
    buf_free(&gist);
}
