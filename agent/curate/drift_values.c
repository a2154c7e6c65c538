/* Compares lists of values with enum types and with samples. */
#include "agent/curate/drift_parts.h"
#include "agent/curate/emit.h"
#include "agent/curate/paths.h"
#include "agent/curate/render.h"

#define QUOTED_VALUES 5

/* Those of a that b lacks. */
static struct catalog_texts difference(struct drift *drift, struct catalog_texts a,
                                       struct catalog_texts b)
{
    struct catalog_texts rest = { 0 };
    struct map present = { 0 };

    for (size_t i = 0; i < b.count; i++)
        *map_at(&drift->file_arena, &present, b.items[i]) = drift;
    for (size_t i = 0; i < a.count; i++) {
        if (!map_get(&present, a.items[i]))
            *ARENA_PUSH(&drift->file_arena, rest.items, rest.count) = a.items[i];
    }
    return rest;
}

static const char *quote(struct drift *drift, struct catalog_texts values)
{
    struct buf text = { 0 };

    for (size_t i = 0; i < min_size(values.count, QUOTED_VALUES); i++)
        buf_printf(&text, "%s'%.*s'", i ? ", " : "", STR_ARG(values.items[i]));
    if (values.count > QUOTED_VALUES)
        buf_printf(&text, " and %zu more", values.count - QUOTED_VALUES);
    const char *kept = arena_copy(&drift->file_arena, buf_str(&text)).ptr;
    buf_free(&text);
    return kept;
}

static void report_unlisted(struct drift *drift, struct catalog_place place, const char *name,
                            struct catalog_texts values)
{
    if (values.count)
        report_add(drift->report, &drift->report->findings, place,
                   "%s has values that are not listed: %s", name, quote(drift, values));
}

static void report_gone(struct drift *drift, struct catalog_place place, const char *name,
                        struct catalog_texts values)
{
    if (values.count)
        report_add(drift->report, &drift->report->findings, place,
                   "%s does not have these listed values: %s", name, quote(drift, values));
}

/* The key of the map holds a list of the type's values, or of maps with a `value`. */
static void compare_enum(struct drift *drift, const struct yaml_node *map, const char *key,
                         const struct schema_enum *type, const char *name)
{
    const struct yaml_node *list = yaml_get(map, key);
    struct catalog_texts live = { type->values, type->value_count }, listed = { 0 };

    if (!yaml_is(list, YAML_LIST))
        return;
    YAML_EACH(item, list) {
        *ARENA_PUSH(&drift->file_arena, listed.items, listed.count) =
            yaml_is(item, YAML_MAP) ? yaml_get_str(item, "value") : item->text;
    }
    struct catalog_place place = { drift->path, list->key->line };
    struct catalog_texts unlisted = difference(drift, live, listed);
    report_gone(drift, place, name, difference(drift, listed, live));
    if (!unlisted.count)
        return;
    emit_list_entry(&drift->remedy, key, unlisted.items, unlisted.count);
    if (drift_add(drift, map) == EDIT_DONE)
        drift_change(drift, "added %s to the values of %s", quote(drift, unlisted), name);
    else
        report_unlisted(drift, place, name, unlisted);
}

/* A person's list may hold values that have yet to occur. A sampled one claims that they do. */
static void compare_with_sample(struct drift *drift, const struct catalog_values *list,
                                const struct sample *sample, const char *name)
{
    struct catalog_texts seen = { sample->values, sample->value_count };

    if (!list->complete || list->min.len)
        return;
    if (sample->kind == SAMPLE_MANY && list->values.count <= SURVEY_MAX_VALUES)
        report_add(drift->report, &drift->report->findings, list->place,
                   "%s has more than %d different values, but %zu are listed", name,
                   SURVEY_MAX_VALUES, list->values.count);
    report_unlisted(drift, list->place, name, difference(drift, seen, list->values));
    if (list->sampled && sample->kind == SAMPLE_VALUES && sample->complete)
        report_gone(drift, list->place, name, difference(drift, list->values, seen));
}

/* As render_sample writes it: "30 of 60", or "30 of 60 or more". */
static bool is_count_note(struct str note)
{
    struct str word;
    uint64_t number;
    bool has_number = false;

    while (str_next(&note, ' ', &word)) {
        if (str_to_u64(word, &number))
            has_number = true;
        else if (!str_in_list(" of or more ", word))
            return false;
    }
    return has_number;
}

static bool is_sampled_fact(const struct yaml_node *item)
{
    return str_in_list(" values distinct complete min max ", item->key->text) ||
           (str_is(item->key->text, "note") && is_count_note(item->text));
}

static bool explains_values(const struct yaml_node *sampled)
{
    YAML_EACH(item, yaml_get(sampled, "values")) {
        if (item->kind == YAML_MAP)
            return true;
    }
    return false;
}

/* False if the file's sample may be out of date still. What a person has put in it stays. */
static bool refresh_sample(struct drift *drift, const struct yaml_node *node,
                           const struct schema_column *column, const char *name)
{
    if (!drift->mend || explains_values(yaml_get(node, "sampled")))
        return false;
    render_sample(&drift->remedy, 0, drift->survey, column);
    if (!drift->remedy.len)
        buf_puts(&drift->remedy, "sampled: {complete: false}\n");

    enum edit_result result =
        edit_set_part(drift->edit, node, drift_take_remedy(drift), is_sampled_fact);
    if (result == EDIT_DONE)
        drift_change(drift, "refreshed the sample of %s", name);
    return result != EDIT_REFUSED;
}

void drift_values(struct drift *drift, const struct yaml_node *node,
                  const struct catalog_column *entry, const struct schema_column *column,
                  const char *name)
{
    const struct sample *sample = &survey_column(drift->survey, column)->sample;

    if (column->enum_type)
        compare_enum(drift, node, "enum_values", column->enum_type, name);
    for (size_t i = 0; sample->kind != SAMPLE_NONE && i < entry->list_count; i++) {
        if (!entry->lists[i].sampled || !refresh_sample(drift, node, column, name))
            compare_with_sample(drift, &entry->lists[i], sample, name);
    }
}

bool drift_enum_types(struct drift *drift, struct err *err)
{
    const struct schema *schema = drift->survey->schema;
    struct map unlisted = { 0 };
    size_t stray_count;
    const struct catalog_place *strays = catalog_stray_lists(drift->catalog, &stray_count);

    for (size_t i = 0; i < stray_count; i++)
        report_add(drift->report, &drift->report->findings, strays[i],
                   "these values are listed for a table or column that the catalog lacks");
    if (!drift_open_usual(drift, PATH_ENUMS, err))
        return false;
    for (size_t i = 0; i < schema->enum_count; i++)
        *map_at(&drift->arena, &unlisted, schema->enums[i].name) = &schema->enums[i];
    YAML_EACH(node, yaml_get(edit_root(drift->edit), "enum_types")) {
        if (!node->key || !yaml_get(node, "values"))
            continue;
        void **type = map_at(&drift->arena, &unlisted, node->key->text);
        if (*type)
            compare_enum(drift, node, "values", *type, node->key->text.ptr);
        else
            drift_finding(drift, node->key->line, "type %s " DRIFT_ABSENT, node->key->text.ptr);
        *type = NULL;
    }
    for (size_t i = 0; i < schema->enum_count; i++) {
        if (!map_get(&unlisted, schema->enums[i].name))
            continue;
        buf_puts(&drift->remedy, drift->remedy.len ? "" : "enum_types:\n");
        render_enum(&drift->remedy, &schema->enums[i]);
    }
    if (drift_add(drift, edit_root(drift->edit)) == EDIT_DONE)
        drift_change(drift, "added enum types");
    return drift_close(drift, err);
}
