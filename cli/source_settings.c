#include "cli/source_settings.h"

#include <ctype.h>

#include "agent/source/sources.h"
#include "base/nearest.h"
#include "catalog/yaml.h"

#define DEFAULT_NAME "default"
#define FIRST_CATALOG "semantic-catalog"
#define FROM_VARIABLE "_env"
#define MAX_SOURCES 1000

const char *source_usual_catalog(struct arena *arena, const struct settings *settings,
                                 const char *name)
{
    return arena_printf(arena, "%scatalogs/%s", settings->folder, name).ptr;
}

static const char *key_in_entry(const struct setting *setting)
{
    return setting->offset == offsetof(struct settings, database_url) ? "url" : setting->key;
}

static const struct setting *find_setting(struct str file, const struct yaml_node *item,
                                          struct str key, struct err *err)
{
    struct nearest nearest = { .wanted = key };
    size_t count;
    const struct setting *table = settings_table(&count);

    nearest_offer(&nearest, STR("name"));
    for (const struct setting *setting = table; setting < table + count; setting++) {
        bool named =
            settings_is_key(key, setting->key) || settings_is_key(key, key_in_entry(setting));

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
    struct map claimed = { 0 };

    YAML_EACH(item, entry) {
        struct str key = yaml_str(item->key);
        size_t stem = key.len - min_size(key.len, strlen(FROM_VARIABLE));
        bool from_variable = settings_is_key(str_from(key, stem), FROM_VARIABLE);

        if (settings_is_key(key, "name")) {
            if (!settings_claim_key(source, &claimed, "name", item, err))
                return false;
            if (!sources_check_name(yaml_str(item), err))
                return yaml_fail(err, source->file, item, "%s", err->message);
            source->source_name = yaml_str(item).ptr;
            continue;
        }

        const struct setting *setting =
            find_setting(source->file, item, from_variable ? str_slice(key, 0, stem) : key, err);
        if (!setting || !settings_claim_key(source, &claimed, setting->key, item, err) ||
            !(from_variable ? apply_variable(source, setting, item, err)
                            : settings_set_node(source, setting, item, err)))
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
            if (yaml_str(item).ptr && settings_is_key(yaml_str(item->key), "url" FROM_VARIABLE) &&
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
    source.usual_catalog = source_usual_catalog(&settings->arena, settings, source.source_name);
    *ARENA_PUSH(&settings->arena, list->items, list->count) = source;
    return true;
}

static bool read_entries(struct source_list *list, struct settings *settings, struct err *err)
{
    const struct yaml_node *entries = settings->sources;

    if (!yaml_is(entries, YAML_LIST) && !yaml_is(entries, YAML_NOTHING))
        return yaml_fail(err, settings->file, entries,
                         "sources is a list: start each with `- name:`");
    if (entries && entries->count > MAX_SOURCES)
        return yaml_fail(err, settings->file, entries,
                         "there are more sources than the limit of %d", MAX_SOURCES);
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
    return true;
}

static bool give_first_catalog(struct source_list *list, struct settings *settings, struct err *err)
{
    const char *folder = arena_printf(&settings->arena, "%s" FIRST_CATALOG, settings->folder).ptr;
    struct settings *first = list->items, *second = first + 1;
    bool is_entry = first->url_name != NULL;

    for (size_t i = 1; i < list->count; i++) {
        if (str_is(str_of(list->items[i].catalog), folder) && is_entry)
            return true;
    }
    first->usual_catalog = folder;
    /* A stray DATABASE_URL would take the first entry's catalog, and with it all that it hides. */
    if (is_entry || list->count < 2 || first->catalog || second->catalog ||
        !settings_may_exist(folder) || settings_may_exist(second->usual_catalog))
        return true;
    err_set(err, ERR_INVALID, "%s could describe either DATABASE_URL or the source %s", folder,
            second->source_name);
    return err_hint(err, "Name it in ASSAY_CATALOG for the first, or in that source's `catalog`.");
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
    if (!read_entries(list, settings, err) || !give_first_catalog(list, settings, err))
        return false;

    struct settings run_time = list->others, *chosen = settings->source ? &run_time : list->items;
    for (size_t i = 0; settings->source && i < list->count; i++) {
        if (!strcmp(list->items[i].source_name, settings->source))
            chosen = &list->items[i];
    }
    if (chosen == &run_time)
        run_time.usual_catalog = source_usual_catalog(&settings->arena, settings, settings->source);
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
