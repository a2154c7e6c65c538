/* Finds tables that are tied together only by columns which no relationship connects. */
#include "agent/checks/grounding/review.h"

#define MAX_SUGGESTED 2

static struct shape_source *root_of(const struct shape_value *column)
{
    struct shape_source *source = column->source;

    while (source->joined_under)
        source = source->joined_under;
    return source;
}

/* False if they were tied already. */
static bool tie(const struct shape_join *join)
{
    struct shape_source *a = root_of(join->sides[0]), *b = root_of(join->sides[1]);

    if (a != b)
        b->joined_under = a;
    return a != b;
}

static const struct facts_family *family_of(const struct shape_value *column)
{
    return facts_family_of(column->source->table, column->position);
}

static struct str name_of(const struct shape_value *column)
{
    return column->source->table->columns[column->position];
}

/* As user_id does to the key of users, unless the catalog has it refer to something else. */
static bool refers_by_name(const struct shape_value *reference, const struct shape_value *key)
{
    const struct facts_table *target = key->source->table;
    struct str rest = facts_after_table_name(target->entry->name, name_of(reference));

    return rest.len < name_of(reference).len && str_is_nocase(rest, "id") &&
           str_is_nocase(str_from(name_of(key), name_of(key).len - rest.len), "id") &&
           facts_is_key(target, key->position) && !family_of(reference);
}

static bool is_known(const struct shape_value *a, const struct shape_value *b)
{
    return (a->source->table == b->source->table && a->position == b->position) ||
           (family_of(a) && family_of(a) == family_of(b)) || refers_by_name(a, b) ||
           refers_by_name(b, a);
}

static bool has_declared_joins(const struct facts_table *table)
{
    return table->links && table->links->declared;
}

/* Whether a catalog could not be expected to list this join. */
static bool is_beyond_catalog(const struct shape_value *a, const struct shape_value *b)
{
    const struct facts_table *left = a->source->table, *right = b->source->table;
    struct str name = name_of(a);

    /* Guesses leave gaps, so they count only against a column that they give another meaning. */
    if (!has_declared_joins(left) && !has_declared_joins(right))
        return !family_of(a) || !family_of(b);
    if ((left->is_view && !left->links) || (right->is_view && !right->links))
        return true;
    if (facts_type_has(left, a->position, "date time") &&
        facts_type_has(right, b->position, "date time"))
        return true;
    return (!left->links || !right->links) && str_eq_nocase(name, name_of(b)) &&
           !str_is_nocase(name, "id");
}

static void write_relationship(struct buf *out, const struct catalog_relationship *relationship)
{
    for (size_t i = 0; i < relationship->from_columns.count; i++)
        buf_printf(out, "%s%.*s.%.*s = %.*s.%.*s", i ? " AND " : "",
                   STR_ARG(relationship->from->name), STR_ARG(relationship->from_columns.items[i]),
                   STR_ARG(relationship->to->name), STR_ARG(relationship->to_columns.items[i]));
}

static const struct catalog_table *far_end(const struct catalog_relationship *relationship,
                                           const struct catalog_table *near)
{
    if (relationship->hidden)
        return NULL;
    return relationship->from == near ? relationship->to : relationship->from;
}

/* The relationships between the two tables, or failing those, a way through a third. */
static void write_routes(struct review *review, struct buf *out, const struct facts_links *a,
                         const struct facts_links *b)
{
    size_t count = 0;

    for (size_t i = 0; i < a->relationship_count && count < MAX_SUGGESTED; i++) {
        if (far_end(a->relationships[i], a->entry) != b->entry)
            continue;
        buf_puts(out, count++ ? ", or on " : " It joins them on ");
        write_relationship(out, a->relationships[i]);
    }
    for (size_t i = 0; i < a->relationship_count && !count && a != b; i++) {
        const struct catalog_table *middle = far_end(a->relationships[i], a->entry);

        if (!middle || !shape_spend(&review->shape, b->relationship_count / 16))
            continue;
        for (size_t k = 0; k < b->relationship_count && !count; k++) {
            if (far_end(b->relationships[k], b->entry) != middle)
                continue;
            buf_printf(out, " It joins them through %.*s, on ", STR_ARG(middle->name));
            write_relationship(out, a->relationships[i]);
            buf_puts(out, " and ");
            write_relationship(out, b->relationships[k]);
            count++;
        }
    }
    buf_puts(out, count ? "." : "");
}

static void warn(struct review *review, const struct shape_value *a, const struct shape_value *b)
{
    const struct facts_links *left = a->source->table->links, *right = b->source->table->links;
    struct buf message = { 0 };

    buf_printf(&message,
               "The catalog knows no relationship between %s and %s, so this join may pair "
               "unrelated rows.",
               show_column(review, a), show_column(review, b));
    if (left && right)
        write_routes(review, &message, left, right);
    buf_puts(&message, " Keep the join only if both columns hold the same thing.");
    review_warn(review, "unknown_join", arena_copy(review->arena, buf_str(&message)));
    buf_free(&message);
}

/* Between tables that known joins tie already, any further equality is only a filter. */
void check_joins(struct review *review)
{
    const struct shape *shape = &review->shape;

    for (size_t i = 0; i < shape->join_count; i++)
        if (is_known(shape->joins[i].sides[0], shape->joins[i].sides[1]))
            tie(&shape->joins[i]);
    for (size_t i = 0; i < shape->join_count; i++) {
        const struct shape_value *a = shape->joins[i].sides[0], *b = shape->joins[i].sides[1];

        if (root_of(a) != root_of(b) && !is_beyond_catalog(a, b) && tie(&shape->joins[i]))
            warn(review, a, b);
    }
}
