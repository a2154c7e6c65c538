/* Each table offers the names by which others would refer to its key: customers.id offers
 * "customerid". A column joins the one table that offers its name, or its name's ending, as in
 * billing_customer_id. Names are compared as lower-case letters without breaks. */
#include "agent/curate/infer.h"

#include <ctype.h>

#include "catalog/words.h"

static const char *const key_suffixes[] = { "id", "key", "code", "uuid", "sk", "no", "number" };
/* Words of a table's name that say nothing of what a row is. */
static const char decorations[] = " dim fact fct stg tbl tb t d f raw src ref lookup table ";
/* Before a key's name, these make it another system's. */
static const char foreign_qualifiers[] = " external ext legacy remote old is has num ";

/* A better claim to a name beats a worse one, and equal claims cancel out. */
enum claim {
    CLAIM_INITIAL = 1, /* Its initial comes before "id", as in author.aid. */
    CLAIM_PRIMARY_KEY, /* Its primary key has that name. */
    CLAIM_NAME_ENDING, /* Its own name ends with the entity's, as olist_orders does. */
    CLAIM_NAME,
    CLAIM_NAME_AND_KEY,
};

struct offer {
    const struct schema_table *table; /* NULL once claims have cancelled out. */
    const struct schema_column *column;
    enum claim claim;
};

struct inference {
    struct schema *schema;
    struct arena arena;
    struct map offers;
    struct buf scratch;
};

bool infer_looks_like_id(struct str column)
{
    return words_last_is(column, " id key sk uuid ");
}

static void add_words(struct buf *out, const struct words *words, size_t from)
{
    for (size_t i = from; i < words->count; i++) {
        for (size_t k = 0; k < words->items[i].len; k++)
            buf_putc(out, (char)tolower((unsigned char)words->items[i].ptr[k]));
    }
}

/* Valid until the next call. */
static struct str joined(struct inference *in, const struct words *words, size_t from)
{
    in->scratch.len = 0;
    add_words(&in->scratch, words, from);
    return buf_str(&in->scratch);
}

/* The name without its key suffix; ptr is NULL if it has none. */
static struct str entity_of(struct str name)
{
    for (size_t i = 0; i < ARRAY_LEN(key_suffixes); i++) {
        if (str_ends(name, str_of(key_suffixes[i])))
            return str_slice(name, 0, name.len - strlen(key_suffixes[i]));
    }
    return (struct str){ 0 };
}

static void add_offer(struct inference *in, struct str name, struct offer offer)
{
    struct offer *held = map_get(&in->offers, name);

    if (!held) {
        held = ARENA_NEW(&in->arena, struct offer, 1);
        *map_at(&in->arena, &in->offers, arena_copy(&in->arena, name)) = held;
    }
    if (offer.claim > held->claim)
        *held = offer;
    else if (offer.claim == held->claim && offer.table != held->table)
        held->table = NULL;
}

/* The name itself, and each singular that it could be the plural of. */
static size_t singulars(struct arena *arena, struct str name, struct str forms[static 3])
{
    static const char *const endings[][2] = {
        { "ies", "y" }, { "es", "" }, { "people", "person" }, { "children", "child" }, { "s", "" },
    };
    size_t count = 0;

    forms[count++] = arena_copy(arena, name);
    for (size_t i = 0; i < ARRAY_LEN(endings) && count < 3; i++) {
        if (!str_ends(name, str_of(endings[i][0])))
            continue;
        struct str stem = str_slice(name, 0, name.len - strlen(endings[i][0]));
        /* Only boxes, statuses and the like lose both letters; the rest are rates, not rats. */
        if (str_is(str_of(endings[i][0]), "es") &&
            !(stem.len && strchr("sxzho", stem.ptr[stem.len - 1])))
            continue;
        forms[count++] = arena_printf(arena, "%.*s%s", STR_ARG(stem), endings[i][1]);
    }
    return count;
}

static bool is_unique(const struct schema_table *table, const struct schema_column *column)
{
    return schema_is_unique(table, (struct schema_columns){ &column, 1 });
}

/* TPC-H and its like start every column with the table's initials. */
static size_t first_telling_word(const struct words *words)
{
    return words->count > 1 && words->items[0].len <= 2 &&
           !str_in_list_nocase(" id ", words->items[1]);
}

/* Offers a column that is called like `id` or `order_id` in a table that is called like `orders`.
 */
static void offer_by_table_name(struct inference *in, const struct schema_table *table,
                                struct str entity, enum claim claim)
{
    for (size_t i = 0; entity.len && i < table->column_count; i++) {
        const struct schema_column *column = &table->columns[i];
        struct words words = words_split(column->name);
        struct str name = joined(in, &words, first_telling_word(&words));
        struct str own = entity_of(name);

        if (!own.ptr || (own.len && !str_eq(own, entity)))
            continue;
        bool unique = is_unique(table, column);
        /* Where a table declares its key, no other column is one. */
        if (!unique && (schema_primary_key(table) || (!own.len && !str_is(name, "id"))))
            continue;
        struct offer offer = { table, column, claim + (claim == CLAIM_NAME && unique) };
        add_offer(
            in,
            arena_printf(&in->arena, "%.*s%.*s", STR_ARG(entity), STR_ARG(str_from(name, own.len))),
            offer);
    }
}

static void offer_by_initial(struct inference *in, const struct schema_table *table,
                             struct str name)
{
    struct str key = arena_printf(&in->arena, "%cid", tolower((unsigned char)name.ptr[0]));

    for (size_t i = 0; i < table->column_count; i++) {
        const struct schema_column *column = &table->columns[i];

        if (str_eq_nocase(column->name, key) &&
            (!schema_primary_key(table) || is_unique(table, column)))
            add_offer(in, key, (struct offer){ table, column, CLAIM_INITIAL });
    }
}

static void offer_keys(struct inference *in, const struct schema_table *table)
{
    const struct schema_index *primary = schema_primary_key(table);
    struct words words = words_split(table->name);
    size_t first = 0;

    if (words.count > 1 && str_in_list_nocase(decorations, words.items[words.count - 1]))
        words.count--;
    while (first + 1 < words.count && str_in_list_nocase(decorations, words.items[first]))
        first++;
    for (size_t from = first; from < min_size(first + 2, words.count); from++) {
        struct str forms[3];
        size_t count = singulars(&in->arena, joined(in, &words, from), forms);

        for (size_t i = 0; i < count; i++)
            offer_by_table_name(in, table, forms[i],
                                from == first ? CLAIM_NAME : CLAIM_NAME_ENDING);
    }

    if (words.count == first + 1)
        offer_by_initial(in, table, words.items[first]);
    if (primary && primary->columns.count == 1) {
        const struct schema_column *key = primary->columns.items[0];
        struct words key_words = words_split(key->name);
        struct str name = joined(in, &key_words, first_telling_word(&key_words));

        if (entity_of(name).len > 1 && !str_in_list(" row uu gu ", entity_of(name)))
            add_offer(in, name, (struct offer){ table, key, CLAIM_PRIMARY_KEY });
    }
}

static bool is_numeric(const struct schema_column *column)
{
    return column->class == SCHEMA_INTEGER || column->class == SCHEMA_DECIMAL;
}

static bool can_compare(const struct schema_column *a, const struct schema_column *b)
{
    return (is_numeric(a) && is_numeric(b)) ||
           (a->class == b->class && (a->class != SCHEMA_OTHER || str_eq_nocase(a->type, b->type)));
}

static const struct offer *find_offer(struct inference *in, const struct schema_column *column)
{
    struct words words = words_split(column->name);

    for (size_t from = 0; from < words.count; from++) {
        const struct offer *offer = map_get(&in->offers, joined(in, &words, from));

        if (offer)
            return offer;
        if (str_in_list_nocase(foreign_qualifiers, words.items[from]))
            break;
    }
    return NULL;
}

static struct schema_columns only(struct arena *arena, const struct schema_column *column)
{
    struct schema_columns columns = { ARENA_NEW(arena, const struct schema_column *, 1), 1 };

    columns.items[0] = column;
    return columns;
}

static void join_columns(struct inference *in, struct schema_table *table)
{
    struct arena *arena = &in->schema->arena;

    for (size_t i = 0; i < table->column_count; i++) {
        const struct schema_column *column = &table->columns[i];
        const struct offer *offer = find_offer(in, column);

        if (!offer || !offer->table || offer->column == column ||
            !can_compare(column, offer->column))
            continue;
        /* In orders, order_id beside id is another name for the row, not a reference. */
        if (offer->table == table &&
            !str_in_list_nocase(" parent prev previous next root original ",
                                words_split(column->name).items[0]))
            continue;
        *ARENA_PUSH(arena, table->joins, table->join_count) = (struct schema_join){
            .from = table,
            .to = offer->table,
            .from_columns = only(arena, column),
            .to_columns = only(arena, offer->column),
            .inferred = true,
        };
    }
}

/* Beside tables with declared keys, views are reports on them and take no part. */
static bool takes_part(const struct schema_table *table, bool keys_are_declared)
{
    return !keys_are_declared ||
           (table->kind != SCHEMA_VIEW && table->kind != SCHEMA_MATERIALIZED_VIEW);
}

static void infer_within(struct inference *in, struct schema_table *tables, size_t count)
{
    bool keys_are_declared = false;

    for (size_t i = 0; i < count; i++)
        keys_are_declared |= tables[i].join_count > 0;
    for (size_t i = 0; i < count; i++) {
        if (takes_part(&tables[i], keys_are_declared))
            offer_keys(in, &tables[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (takes_part(&tables[i], keys_are_declared) && !tables[i].join_count)
            join_columns(in, &tables[i]);
    }
    in->offers = (struct map){ 0 };
    arena_reset(&in->arena);
}

void infer_joins(struct schema *schema)
{
    struct inference in = { .schema = schema };

    for (size_t start = 0, end = 0; start < schema->table_count; start = end) {
        while (end < schema->table_count &&
               str_eq(schema->tables[end].schema, schema->tables[start].schema))
            end++;
        infer_within(&in, schema->tables + start, end - start);
    }
    arena_free(&in.arena);
    buf_free(&in.scratch);
}
