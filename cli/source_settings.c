#include "cli/source_settings.h"

#include <ctype.h>

#include "agent/source/sources.h"
#include "base/nearest.h"
#include "catalog/yaml.h"

#define DEFAULT_NAME "default"
#define FIRST_CATALOG "semantic-catalog"
#define FROM_VARIABLE "_env"

const char *source_usual_catalog(struct arena *arena, const char *name)
{
    return arena_printf(arena, "catalogs/%s", name).ptr;
}

static const char *key_in_entry(const struct setting *setting)
{
    return setting->offset == offsetof(struct settings, database_url) ? "url" : setting->key;
}

static bool is_key(struct str key, const char *name)
{
    bool same = key.len == strlen(name);

    for (size_t i = 0; same && i < key.len; i++)
        same = key.ptr[i] == '-' ? name[i] == '_' : tolower((unsigned char)key.ptr[i]) == name[i];
    return same;
}

static const struct setting *find_setting(struct str file, const struct yaml_node *item,
                                          struct str key, struct err *err)
{
    struct nearest nearest = { .wanted = key };
    size_t count;
    const struct setting *table = settings_table(&count);

    nearest_offer(&nearest, STR("name"));
    for (const struct setting *setting = table; setting < table + count; setting++) {
        bool named = is_key(key, setting->key) || is_key(key, key_in_entry(setting));

        if (named && setting->scope != SCOPE_SERVICE)
            return setting;
        if (named) {
            yaml_fail(err, file, item->key, "%s is a setting of the whole service", setting->key);
            err_hint(err, "Move it out of `sources`.");
            return NULL;
        }
        if (setting->scope != SCOPE_SERVICE)
            nearest_offer(&nearest, str_of(key_in_entry(setting)));
    }
    yaml_fail(err, file, item->key, "unknown setting \"%s\" of a source", yaml_str(item->key).ptr);
    if (nearest.best.len)
        err_hint(err, "Did you mean %s%s?", nearest.best.ptr, yaml_str(item->key).ptr + key.len);
    else
        err_hint(err, "docs/sources.md lists what a source takes.");
    return NULL;
}

static bool is_variable_name(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (!isalnum((unsigned char)text.ptr[i]) && text.ptr[i] != '_')
            return false;
    }
    return text.len > 0;
}

/* A variable that is unset is the fault of this source alone, so that others can still be used. */
static bool apply_variable(struct settings *source, const struct setting *setting,
                           const struct yaml_node *item, struct err *err)
{
    struct str variable = yaml_str(item);

    if (!is_variable_name(variable))
        return yaml_fail(err, source->file, item, "%s takes the name of an environment variable",
                         yaml_str(item->key).ptr);

    struct str value = str_trim(str_of(getenv(variable.ptr)));
    if (!value.len)
        source->unset_variable = variable.ptr;
    if (!strcmp(key_in_entry(setting), "url"))
        source->url_name = variable.ptr;
    return settings_set(source, setting, value, variable.ptr, err);
}

static bool apply_entry(struct settings *source, const struct yaml_node *entry, struct err *err)
{
    YAML_EACH(item, entry) {
        struct str key = yaml_str(item->key);
        size_t stem = key.len - min_size(key.len, strlen(FROM_VARIABLE));
        bool from_variable = is_key(str_from(key, stem), FROM_VARIABLE);

        if (is_key(key, "name")) {
            if (!sources_check_name(yaml_str(item), err))
                return yaml_fail(err, source->file, item, "%s", err->message);
            source->source_name = yaml_str(item).ptr;
            continue;
        }

        const struct setting *setting =
            find_setting(source->file, item, from_variable ? str_slice(key, 0, stem) : key, err);
        if (!setting ||
            !(from_variable ? apply_variable(source, setting, item, err)
                            : settings_set_node(source, setting, source->file, item, err)))
            return false;
    }
    if (source->source_name && (source->database_url || source->url_name))
        return true;
    return yaml_fail(err, source->file, entry, "a source needs a name, and a url or url_env");
}

/* A source's settings borrow the service's arena while they change. */
static void lend_arena(struct settings *from, struct settings *to)
{
    to->arena = from->arena;
    from->arena = (struct arena){ 0 };
}

static struct settings without_own(const struct settings *settings)
{
    struct settings shared = *settings;
    size_t count;
    const struct setting *table = settings_table(&count);

    shared.arena = (struct arena){ 0 };
    for (size_t i = 0; i < count; i++) {
        if (table[i].scope == SCOPE_ONE_SOURCE)
            *(const char **)((char *)&shared + table[i].offset) = NULL;
    }
    return shared;
}

static bool is_claimed(const struct yaml_node *entries, const char *url)
{
    YAML_EACH(entry, entries) {
        YAML_EACH(item, entry) {
            if (yaml_str(item).ptr && is_key(yaml_str(item->key), "url" FROM_VARIABLE) &&
                str_is(str_trim(str_of(getenv(yaml_str(item).ptr))), url))
                return true;
        }
    }
    return false;
}

static bool read_entry(struct source_list *list, struct settings *settings,
                       const struct yaml_node *entry, struct err *err)
{
    /* What is said of one source outside `sources` is said of the first. */
    struct settings source = list->count ? list->others : *settings;

    if (!yaml_is(entry, YAML_MAP))
        return yaml_fail(err, settings->file, entry, "a source is a map with a name and a url");
    source.database_url = NULL;
    lend_arena(settings, &source);
    bool ok = apply_entry(&source, entry, err);
    lend_arena(&source, settings);
    if (!ok)
        return false;
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i].source_name, source.source_name) != 0)
            continue;
        yaml_fail(err, settings->file, entry, "two sources are called \"%s\"", source.source_name);
        return err_hint(err,
                        "Rename one. DATABASE_URL, if it is set, is the source " DEFAULT_NAME ".");
    }
    if (!source.url_name)
        source.url_name = arena_printf(&settings->arena, "the url of %s", source.source_name).ptr;
    source.usual_catalog = source_usual_catalog(&settings->arena, source.source_name);
    *ARENA_PUSH(&settings->arena, list->items, list->count) = source;
    return true;
}

static bool read_entries(struct source_list *list, struct settings *settings, struct err *err)
{
    const struct yaml_node *entries = settings->sources;

    if (!yaml_is(entries, YAML_LIST) && !yaml_is(entries, YAML_NOTHING))
        return yaml_fail(err, settings->file, entries,
                         "sources is a list: start each with `- name:`");
    if (!yaml_next(entries, NULL) ||
        (settings->database_url && !is_claimed(entries, settings->database_url))) {
        struct settings *first = ARENA_PUSH(&settings->arena, list->items, list->count);

        *first = *settings;
        first->arena = (struct arena){ 0 };
        first->source_name = DEFAULT_NAME;
    }
    YAML_EACH(entry, entries) {
        if (!read_entry(list, settings, entry, err))
            return false;
    }
    for (size_t i = 1; i < list->count; i++) {
        if (str_is(str_of(list->items[i].catalog), FIRST_CATALOG) && list->items[0].usual_catalog)
            return true;
    }
    list->items[0].usual_catalog = FIRST_CATALOG;
    return true;
}

static bool apply_flags(struct settings *source, struct settings *settings, bool is_chosen,
                        const struct setting_flag *flags, size_t count, struct err *err)
{
    bool ok = true;

    lend_arena(settings, source);
    for (const struct setting_flag *flag = flags; ok && count; flag++, count--) {
        if (is_chosen || flag->setting->scope != SCOPE_ONE_SOURCE)
            ok = settings_set(source, flag->setting, str_of(flag->value), flag->spelling, err);
    }
    lend_arena(source, settings);
    return ok;
}

bool source_list_read(struct source_list *list, struct settings *settings,
                      const struct setting_flag *flags, size_t flag_count, struct err *err)
{
    list->others = without_own(settings);
    if (!read_entries(list, settings, err))
        return false;

    struct settings run_time = list->others, *chosen = settings->source ? &run_time : list->items;
    for (size_t i = 0; settings->source && i < list->count; i++) {
        if (!strcmp(list->items[i].source_name, settings->source))
            chosen = &list->items[i];
    }
    if (chosen == &run_time)
        run_time.usual_catalog = source_usual_catalog(&settings->arena, settings->source);
    for (size_t i = 0; i < list->count; i++) {
        if (!apply_flags(&list->items[i], settings, false, flags, flag_count, err))
            return false;
    }
    if (!apply_flags(chosen, settings, true, flags, flag_count, err))
        return false;

    struct arena arena = settings->arena;
    *settings = *chosen;
    settings->arena = arena;
    return true;
}
