#include "cli/settings.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/db/url.h"
#include "base/file.h"
#include "base/log.h"
#include "base/nearest.h"

#define MAX_FILE MIB

bool settings_is_key(struct str name, const char *key)
{
    bool same = name.len == strlen(key);

    for (size_t i = 0; same && i < name.len; i++)
        same = name.ptr[i] == '-' ? key[i] == '_' : tolower((unsigned char)name.ptr[i]) == key[i];
    return same;
}

const struct setting *settings_find(struct str name)
{
    size_t count;
    const struct setting *table = settings_table(&count);

    for (size_t i = 0; i < count; i++) {
        if (settings_is_key(name, table[i].key))
            return &table[i];
    }
    return NULL;
}

struct str settings_flag_name(struct arena *arena, const struct setting *setting)
{
    struct str name = arena_copy(arena, str_of(setting->key));

    for (char *at = (char *)name.ptr; (at = strchr(at, '_'));)
        *at = '-';
    return name;
}

/* NULL if none is close. */
static const struct setting *nearest_setting(struct nearest *nearest)
{
    size_t count;
    const struct setting *table = settings_table(&count), *meant = NULL;

    for (size_t i = 0; i < count; i++) {
        if (nearest_offer(nearest, str_of(table[i].key)))
            meant = &table[i];
    }
    return meant;
}

bool settings_may_exist(const char *path)
{
    struct stat entry;

    return lstat(path, &entry) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

static bool find_choice(const char *choices, struct str value, unsigned *index)
{
    struct str rest = str_of(choices), choice;

    for (*index = 0; str_next(&rest, '|', &choice); ++*index) {
        if (str_eq_nocase(choice, value))
            return true;
    }
    return false;
}

/* No shell expands the ~ in a file, or in an MCP client's configuration. */
static const char *resolve_path(struct arena *arena, const char *folder, struct str path)
{
    const char *home = getenv("HOME");

    if (home && str_starts(path, STR("~/")))
        return arena_printf(arena, "%s%.*s", home, STR_ARG(str_from(path, 1))).ptr;
    return arena_printf(arena, "%s%.*s", str_starts(path, STR("/")) ? "" : folder, STR_ARG(path))
        .ptr;
}

static const char *resolve_database(struct arena *arena, const char *folder, const char *text)
{
    struct db_url url = db_url_split(text);
    struct str file = db_url_file(url.address);

    if (!db_url_is_sqlite(url) || !file.len || str_is(file, ":memory:"))
        return text;
    return arena_printf(arena, "%.*s%s", (int)(file.ptr - text), text,
                        resolve_path(arena, folder, file))
        .ptr;
}

static bool read_web_address(struct str *value, const char *origin, struct err *err)
{
    while (str_ends(*value, STR("/")))
        value->len--;
    return str_starts(*value, STR("https://")) || str_starts(*value, STR("http://")) ||
           err_set(err, ERR_INVALID, "%s must start with https:// or http://, and a host", origin);
}

/* A relative path in the value starts at the folder. */
static bool set_from(struct settings *settings, const struct setting *setting, struct str value,
                     const char *folder, const char *origin, struct err *err)
{
    struct arena *arena = &settings->arena;
    void *field = (char *)settings + setting->offset;
    const char **text = field;
    uint64_t number;

    value = str_trim(value);
    if (value.len == 0)
        return true;
    if (memchr(value.ptr, '\0', value.len))
        return err_set(err, ERR_INVALID, "%s holds a NUL character", origin);
    switch (setting->type) {
    case TEXT:
    case LIST:
        *text = arena_copy(arena, value).ptr;
        break;
    case FOLDER:
        *text = resolve_path(arena, folder, value);
        break;
    case DATABASE:
        *text = resolve_database(arena, folder, arena_copy(arena, value).ptr);
        break;
    case WEB_ADDRESS:
        if (!read_web_address(&value, origin, err))
            return false;
        *text = arena_copy(arena, value).ptr;
        break;
    case NUMBER:
        if (!str_to_u64(value, &number) || number < setting->least || number > setting->most)
            return err_set(err, ERR_INVALID,
                           "%s must be a whole number from %u to %u, not \"%.*s\"", origin,
                           setting->least, setting->most, STR_ARG(value));
        *(unsigned *)field = (unsigned)number;
        break;
    case CHOICE:
        if (!find_choice(setting->choices, value, field))
            return err_set(err, ERR_INVALID, "%s must be one of %s, not \"%.*s\"", origin,
                           setting->choices, STR_ARG(value));
        break;
    case SWITCH:
        if (!yaml_to_bool(&(struct yaml_node){ .kind = YAML_SCALAR, .text = value }, field))
            return err_set(err, ERR_INVALID, "%s must be true or false, not \"%.*s\"", origin,
                           STR_ARG(value));
        break;
    }
    return true;
}

bool settings_set(struct settings *settings, const struct setting *setting, struct str value,
                  const char *origin, struct err *err)
{
    return set_from(settings, setting, value, "", origin, err);
}

static bool join_list(struct buf *out, struct str file, const struct yaml_node *list,
                      struct err *err)
{
    YAML_EACH(item, list) {
        if (item->kind == YAML_LIST || item->kind == YAML_MAP)
            return yaml_fail(err, file, item, "%s takes a list of single values",
                             yaml_str(list->key).ptr);
        buf_puts(out, out->len && yaml_str(item).len ? "," : "");
        buf_add(out, yaml_str(item));
    }
    return true;
}

bool settings_set_node(struct settings *settings, const struct setting *setting,
                       const struct yaml_node *item, struct err *err)
{
    const char *key = yaml_str(item->key).ptr;
    struct buf value = { 0 }, origin = { 0 };

    if (item->kind == YAML_MAP || (item->kind == YAML_LIST && setting->type != LIST))
        return yaml_fail(err, settings->file, item, "%s takes a single value", key);
    buf_printf(&origin, "%s:%u: %s", settings->file.ptr, item->line, key);
    buf_add(&value, yaml_str(item));

    bool ok =
        join_list(&value, settings->file, item, err) &&
        set_from(settings, setting, buf_str(&value), settings->folder, buf_cstr(&origin), err);
    buf_free(&value);
    buf_free(&origin);
    return ok;
}

bool settings_claim_key(struct settings *settings, struct map *claimed, const char *key,
                        const struct yaml_node *item, struct err *err)
{
    void **slot = map_at(&settings->arena, claimed, str_of(key));
    const struct yaml_node *first = *slot;

    if (first)
        return yaml_fail(err, settings->file, item->key, "this is set already, as %s on line %u",
                         yaml_str(first).ptr, first->line);
    *slot = (void *)item->key;
    return true;
}

static bool apply_item(struct settings *settings, struct map *claimed, const struct yaml_node *item,
                       struct err *err)
{
    struct str key = yaml_str(item->key);
    const struct setting *setting = settings_find(key);
    struct nearest nearest = { .wanted = key };

    if (setting)
        return settings_claim_key(settings, claimed, setting->key, item, err) &&
               settings_set_node(settings, setting, item, err);
    if (settings_is_key(key, "sources")) {
        settings->sources = item;
        return settings_claim_key(settings, claimed, "sources", item, err);
    }
    nearest_setting(&nearest);
    nearest_offer(&nearest, STR("sources"));
    yaml_fail(err, settings->file, item->key, "unknown setting \"%s\"", key.ptr);
    return nearest.best.len ? err_hint(err, "Did you mean %s?", nearest.best.ptr)
                            : err_hint(err, "`assay --help` lists the settings.");
}

static bool apply_file(struct settings *settings, struct err *err)
{
    struct buf text = { 0 };
    struct map claimed = { 0 };
    const struct yaml_node *root = NULL;

    if (file_read(settings->file.ptr, MAX_FILE, &text, err))
        root = yaml_parse(&settings->arena, settings->file, buf_str(&text), err);
    buf_free(&text);
    if (!root)
        return false;
    if (!yaml_is(root, YAML_MAP) && !yaml_is(root, YAML_NOTHING))
        return yaml_fail(err, settings->file, root, "expected lines of `setting: value`");
    YAML_EACH(item, root) {
        if (!apply_item(settings, &claimed, item, err))
            return false;
    }
    return true;
}

/* Leaves the file empty if there is none. */
static bool find_file_in_folder(struct settings *settings, struct err *err)
{
    static const char *const names[] = { SETTINGS_FILE, "assay.yml" };

    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        struct str path = arena_printf(&settings->arena, "%s%s", settings->folder, names[i]);

        if (!settings_may_exist(path.ptr))
            continue;
        if (settings->file.len && access(path.ptr, F_OK) == 0)
            return err_set(err, ERR_INVALID, "there are both %s and %s; keep one",
                           settings->file.ptr, path.ptr);
        if (!settings->file.len)
            settings->file = path;
    }
    return true;
}

static bool find_file(struct settings *settings, struct str config, struct err *err)
{
    struct arena *arena = &settings->arena;
    const char *path = resolve_path(arena, "", config), *slash = strrchr(path, '/');
    struct stat entry;

    if (config.len && (stat(path, &entry) < 0 || !S_ISDIR(entry.st_mode))) {
        settings->file = str_of(path);
        settings->folder =
            arena_copy(arena, (struct str){ path, slash ? (size_t)(slash + 1 - path) : 0 }).ptr;
        return true;
    }
    settings->folder =
        !config.len || str_ends(config, STR("/")) ? path : arena_printf(arena, "%s/", path).ptr;
    return find_file_in_folder(settings, err);
}

/* Kubernetes sets these in every pod, for a service that is called assay. */
static bool is_service_link(struct str name, struct str value)
{
    return str_contains(name, STR("_SERVICE_")) || str_contains(name, STR("_TCP")) ||
           str_starts(value, STR("tcp://"));
}

static bool check_unknown(struct str name, struct str value, struct err *err)
{
    struct str prefix = STR("ASSAY_"), key = str_from(name, prefix.len);

    if (!str_starts(name, prefix) || str_is(name, SETTINGS_FILE_VARIABLE) ||
        str_starts(key, STR("TEST_")) || is_service_link(name, value))
        return true;

    struct nearest nearest = { .wanted = key };
    const struct setting *setting = nearest_setting(&nearest);
    const char *meant = nearest_offer(&nearest, STR("CONFIG")) ? SETTINGS_FILE_VARIABLE
                        : setting                              ? setting->variable
                                                               : NULL;
    if (meant) {
        err_set(err, ERR_INVALID, "unknown setting %.*s", STR_ARG(name));
        return err_hint(err, "Did you mean %s?", meant);
    }
    log_line("%.*s is not a setting, and has no effect", STR_ARG(name));
    return true;
}

static bool apply_variable(struct settings *settings, struct str assignment, struct err *err)
{
    struct str name, value;
    size_t count;
    const struct setting *table = settings_table(&count);

    str_cut(assignment, '=', &name, &value);
    for (size_t i = 0; i < count; i++) {
        if (str_is(name, table[i].variable))
            return settings_set(settings, &table[i], value, table[i].variable, err);
        /* A .env with assay_private=true must not pass for one that turns it on. */
        if (str_is_nocase(name, table[i].variable) &&
            str_starts(str_of(table[i].variable), STR("ASSAY_")))
            return err_set(err, ERR_INVALID, "write %s in capitals", table[i].variable);
    }
    return check_unknown(name, value, err);
}

bool settings_load(struct settings *settings, const char *config, struct err *err)
{
    size_t count;
    const struct setting *table = settings_table(&count);
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++)
        ok = settings_set(settings, &table[i], str_of(table[i].fallback), table[i].key, err);
    if (!config || !config[0])
        config = getenv(SETTINGS_FILE_VARIABLE);
    ok = ok && find_file(settings, str_of(config), err) &&
         (!settings->file.len || apply_file(settings, err));
    for (char **variable = environ; ok && *variable; variable++)
        ok = apply_variable(settings, str_of(*variable), err);
    return ok;
}
