/* Builds a revision: reads the model from the files, takes out what is hidden, then derives the
 * snapshot, the digest and the search index from what is left. */
#include <ctype.h>

#include "catalog/digest.h"
#include "catalog/files.h"
#include "catalog/hide/redact.h"
#include "catalog/lines.h"
#include "catalog/questions.h"
#include "catalog/read/folder.h"
#include "catalog/read/reading.h"
#include "catalog/search/index.h"

/* Small files must not each cost what the aliases of one may. */
#define MAX_TOTAL_EXPANSION (64 * MIB)

enum format {
    FORMAT_YAML,
    FORMAT_MARKDOWN,
    FORMAT_TEXT,
};

struct source {
    struct str path;
    struct str text; /* Without a byte-order mark or carriage returns. */
    enum format format;
    size_t table; /* The one that it describes, or NO_TABLE. */
    bool is_query;
    bool is_empty;
    bool left_out;
};

struct load {
    struct reading reading;
    struct source *sources;
    size_t source_count;
    struct arena tree; /* Of one file at a time. */
    size_t expansion;  /* What aliases add to the files that have been read. */
};

static enum format format_of(struct str path)
{
    if (catalog_is_yaml(path))
        return FORMAT_YAML;
    return catalog_has_extension(path, ".md") ? FORMAT_MARKDOWN : FORMAT_TEXT;
}

static void keep_files(struct catalog *catalog, const struct catalog_file *files, size_t count)
{
    catalog->files = ARENA_NEW(&catalog->arena, struct catalog_file, count);
    catalog->file_count = count;
    for (size_t i = 0; i < count; i++)
        catalog->files[i] = (struct catalog_file){ arena_copy(&catalog->arena, files[i].path),
                                                   arena_copy(&catalog->arena, files[i].text) };
    qsort(catalog->files, count, sizeof(*files), catalog_compare_paths);
}

const struct catalog_file *catalog_find_file(const struct catalog *catalog, struct str path)
{
    struct catalog_file key = { .path = path };

    return bsearch(&key, catalog->files, catalog->file_count, sizeof(key), catalog_compare_paths);
}

static bool gather_sources(struct load *load)
{
    struct reading *r = &load->reading;
    const struct catalog_file *files = r->catalog->files;
    size_t count = r->catalog->file_count;

    load->sources = ARENA_NEW(&r->scratch, struct source, count);
    for (size_t i = 0; i < count; i++) {
        struct source source = { .format = format_of(files[i].path), .table = NO_TABLE };

        source.path = files[i].path;
        /* So that `grep 'x$'` finds the same in a file saved on Windows. */
        source.text = lines_plain(&r->scratch, files[i].text);

        /* The YAML reader reports its own files. Images and the like are of no use to a model. */
        unsigned binary = source.format == FORMAT_YAML ? 0 : lines_first_binary(source.text);
        if (binary && source.format == FORMAT_MARKDOWN) {
            err_set(r->err, ERR_CATALOG, "%s:%u: this is not UTF-8 text", source.path.ptr, binary);
            return err_hint(r->err, "Save the file as UTF-8.");
        }
        if (!binary)
            load->sources[load->source_count++] = source;
    }
    return true;
}

static const struct yaml_node *parse(struct load *load, const struct source *source)
{
    arena_reset(&load->tree);
    return yaml_parse(&load->tree, source->path, source->text, load->reading.err);
}

static const struct yaml_node *parse_first(struct load *load, const struct source *source)
{
    const struct yaml_node *root = parse(load, source);

    load->expansion += root ? yaml_document_of(root)->expansion : 0;
    if (load->expansion <= MAX_TOTAL_EXPANSION)
        return root;
    err_set(load->reading.err, ERR_CATALOG,
            "%s: the catalog's aliases expand to more than the limit of %zu MiB", source->path.ptr,
            MAX_TOTAL_EXPANSION / MIB);
    return NULL;
}

/* A table's file that was put elsewhere must still hide what it says it hides. */
static bool describes_table(struct str path, const struct yaml_node *root)
{
    return catalog_is_table_path(path) || (yaml_get(root, "name") && !yaml_get(root, "question") &&
                                           (yaml_get(root, "columns") || yaml_get(root, "hidden")));
}

/* A `hidden` is judged here, while the anchors that can give it its effect are still there. */
static bool drop_samples(struct load *load)
{
    struct reading *r = &load->reading;
    struct buf kept = { 0 };

    for (size_t i = 0; !r->failed && i < load->source_count; i++, kept.len = 0) {
        struct source *source = &load->sources[i];

        if (source->format != FORMAT_YAML)
            continue;

        const struct yaml_node *root = parse_first(load, source);
        if ((r->failed = !root))
            break;
        r->path = source->path;
        refuse_misplaced_hidden(r, root, describes_table(source->path, root));
        redact_samples(root, source->text, &kept);
        source->text = arena_copy(&r->scratch, buf_str(&kept));
    }
    buf_free(&kept);
    load->expansion = 0;
    return !r->failed;
}

static bool read_source(struct load *load, struct source *source)
{
    struct reading *r = &load->reading;
    const struct yaml_node *root = parse_first(load, source);

    source->is_empty = yaml_is(root, YAML_NOTHING);
    if (source->is_empty)
        return root != NULL;
    r->path = source->path;
    if (describes_table(source->path, root)) {
        if (reading_expect(r, root, YAML_MAP, "a table's file"))
            source->table = read_table(r, root, catalog_is_in_folder(source->path, "views"));
    } else if (catalog_is_in_folder(source->path, "queries")) {
        source->is_query = true;
        if (reading_expect(r, root, YAML_MAP, "a verified query's file"))
            read_query(r, root);
    } else if (catalog_is_in_folder(source->path, "relationships")) {
        if (reading_expect(r, root, YAML_MAP, "a file of relationships"))
            read_relationships(r, root);
    } else if (catalog_is_in_folder(source->path, "enums")) {
        read_enums(r, root);
    }
    if (!source->is_query)
        read_examples(r, root);
    if (!r->catalog->without_samples)
        refuse_misplaced_hidden(r, root, source->table != NO_TABLE);
    return !r->failed;
}

static bool read_sources(struct load *load)
{
    for (size_t i = 0; i < load->source_count; i++) {
        if (load->sources[i].format == FORMAT_YAML && !read_source(load, &load->sources[i]))
            return false;
    }
    return true;
}

static bool resolve(struct reading *r)
{
    redact_view_columns(r->catalog);
    references_index(r);
    resolve_relationships(r);
    resolve_enums(r);
    if (!r->failed && !r->catalog->table_count) {
        err_set(r->err, ERR_CATALOG, "the catalog describes no table");
        return err_hint(r->err, "Add tables/NAME.yaml, or write a catalog with `assay catalog "
                                "init`.");
    }
    return !r->failed;
}

static struct str skip_punctuation(struct str text)
{
    while (text.len && isascii(text.ptr[0]) && !isalnum((unsigned char)text.ptr[0]))
        text = str_from(text, 1);
    return text;
}

/* As init names files: `Order_Details` is that of "Order Details", and so is `Order_Details-2`. */
static bool is_named_after(struct str stem, struct str table)
{
    uint64_t number;

    for (; (table = skip_punctuation(table)).len; table = str_from(table, 1)) {
        stem = skip_punctuation(stem);
        if (!str_eq_nocase(str_slice(stem, 0, 1), str_slice(table, 0, 1)))
            return false;
        stem = str_from(stem, 1);
    }

    struct str rest = skip_punctuation(stem);
    return !rest.len || (str_contains(stem, STR("-")) && str_to_u64(rest, &number));
}

/* A save that failed must not turn a table that hid something into one that hides nothing. */
static bool check_not_emptied(struct load *load, const struct source *source)
{
    const struct catalog *catalog = load->reading.catalog;
    struct str stem = str_of(strrchr(source->path.ptr, '/') + 1), schema, name;

    stem.len = (size_t)(strrchr(stem.ptr, '.') - stem.ptr);
    if (!str_cut(stem, '.', &schema, &name))
        name = stem;
    for (size_t i = 0; i < catalog->table_count; i++) {
        if (catalog->tables[i].path.len || !is_named_after(name, catalog->tables[i].name))
            continue;
        err_set(load->reading.err, ERR_CATALOG,
                "%s:1: this file is empty, but a relationship lets its table be queried",
                source->path.ptr);
        return err_hint(load->reading.err, "Restore the file, or delete it.");
    }
    return true;
}

static bool check_none_emptied(struct load *load)
{
    for (size_t i = 0; i < load->source_count; i++) {
        const struct source *source = &load->sources[i];

        if (source->is_empty && catalog_is_table_path(source->path) &&
            !check_not_emptied(load, source))
            return false;
    }
    return true;
}

static bool redact_source(struct load *load, struct source *source, const struct redaction *file)
{
    struct buf kept = { 0 };

    if (source->format == FORMAT_YAML) {
        const struct yaml_node *root = parse(load, source);

        if (!root)
            return false;
        redact_yaml(file, root, &kept);
    } else {
        redact_markdown(file, &kept);
    }
    if (!str_eq(buf_str(&kept), source->text))
        source->text = arena_copy(&load->reading.scratch, buf_str(&kept));
    buf_free(&kept);
    return true;
}

/* Of a format that is not understood, no part can be cut out safely. */
static bool is_withheld_whole(const struct source *source, const struct redaction *file)
{
    bool named_by_format = str_in_list(" glossary.md schema-overview.md relationships/joins.yaml"
                                       " enums/enums.yaml ",
                                       source->path);

    if (source->format == FORMAT_TEXT &&
        hidden_names_in(file->names, NULL, HIDDEN_NO_CONTEXT, source->text))
        return true;
    return !file->owner && !named_by_format && !source->is_query &&
           hidden_names_in(file->names, NULL, HIDDEN_NO_CONTEXT, source->path);
}

static bool redact_sources(struct load *load, struct hidden_names *names)
{
    struct catalog *catalog = load->reading.catalog;
    size_t queries_seen = 0;

    catalog->query_count = 0;
    for (size_t i = 0; i < load->source_count; i++) {
        struct source *source = &load->sources[i];
        struct redaction file = { catalog, names, source->path, source->text,
                                  source->table == NO_TABLE ? NULL
                                                            : &catalog->tables[source->table] };
        const struct catalog_query *query =
            source->is_query ? &catalog->queries[queries_seen++] : NULL;

        if (file.owner && file.owner->hidden) {
            source->left_out = true;
        } else if (query ? redact_withholds_query(names, query)
                         : is_withheld_whole(source, &file)) {
            source->left_out = true;
            redact_note(&file, query ? query->line : 1);
        } else if (source->format != FORMAT_TEXT &&
                   (redact_has_hidden_column(file.owner) ||
                    hidden_names_maybe_in(names, source->text)) &&
                   !redact_source(load, source, &file)) {
            return false;
        }
        if (query && !source->left_out)
            catalog->queries[catalog->query_count++] = *query;
    }
    return true;
}

static bool redact(struct load *load)
{
    struct hidden_names *names = hidden_names_new(load->reading.catalog);

    if (!names)
        return true;
    redact_model(load->reading.catalog, names);
    bool ok = redact_sources(load, names);
    hidden_names_free(names);
    return ok;
}

static bool publish(struct load *load)
{
    struct reading *r = &load->reading;
    struct catalog *catalog = r->catalog;
    struct catalog_file *files = ARENA_NEW(&r->scratch, struct catalog_file, load->source_count);
    size_t count = 0;

    for (size_t i = 0; i < load->source_count; i++) {
        const struct source *source = &load->sources[i];

        if (source->left_out)
            continue;
        files[count++] = (struct catalog_file){ source->path, source->text };
        if (str_is_nocase(source->path, "schema-overview.md"))
            catalog->overview = arena_copy(r->arena, source->text);
        if (str_is_nocase(source->path, "glossary.md")) {
            catalog->glossary = arena_copy(r->arena, source->text);
            read_glossary(catalog, source->path, source->text);
        }
    }
    if (!questions_prepare(catalog, r->err))
        return false;
    digest_prepare(catalog);
    index_prepare(catalog);
    catalog->snapshot = snapshot_new(files, count, r->err);
    return catalog->snapshot != NULL;
}

static bool load_whole(struct load *load)
{
    return read_sources(load) && resolve(&load->reading) && check_none_emptied(load) &&
           redact(load) && publish(load);
}

static bool load_without_samples(struct load *load)
{
    load->reading.catalog->without_samples = true;
    return drop_samples(load) && load_whole(load);
}

static struct catalog *run(bool (*steps)(struct load *load), const struct catalog_file *files,
                           size_t count, struct err *err)
{
    static atomic_uint_fast64_t last_serial;
    struct catalog *catalog = NEW(struct catalog);
    struct load load = { .reading = { .catalog = catalog, .arena = &catalog->arena, .err = err } };

    catalog->references = 1;
    catalog->serial = ++last_serial;
    keep_files(catalog, files, count);
    bool ok = gather_sources(&load) && steps(&load);
    arena_free(&load.tree);
    arena_free(&load.reading.scratch);
    if (ok)
        return catalog;
    err->code = ERR_CATALOG;
    catalog_unref(catalog);
    return NULL;
}

struct catalog *catalog_from_files(const struct catalog_file *files, size_t count, struct err *err)
{
    return run(load_whole, files, count, err);
}

struct catalog *catalog_without_samples(const struct catalog *catalog, struct err *err)
{
    return run(load_without_samples, catalog->files, catalog->file_count, err);
}

struct catalog *catalog_revise(const struct catalog *catalog, const struct catalog_file *files,
                               size_t count, struct err *err)
{
    return run(catalog->without_samples ? load_without_samples : load_whole, files, count, err);
}

bool catalog_check_file(const struct catalog_file *file, struct err *err)
{
    struct catalog *partial = run(read_sources, file, 1, err);
    bool ok = partial != NULL;

    catalog_unref(partial);
    return ok;
}

/* So that the place can be clicked, and says which source's catalog it is. */
static void put_folder_before_path(struct err *err, const char *folder, struct folder_files files)
{
    struct str message = str_of(err->message);
    struct err cause = *err;

    for (size_t i = 0; i < files.count; i++) {
        struct str path = files.items[i].path;

        if (str_starts(message, path) && str_starts(str_from(message, path.len), STR(":"))) {
            err_set(err, cause.code, "%s%s%s", folder,
                    str_ends(str_of(folder), STR("/")) ? "" : "/", cause.message);
            err_hint(err, "%s", cause.hint);
            return;
        }
    }
}

struct catalog *catalog_load(const char *folder, struct err *err)
{
    struct arena arena = { 0 };
    struct folder_files files = { 0 };
    struct catalog *catalog = NULL;

    if (folder_read(&arena, folder, &(struct folder_options){ 0 }, &files, err))
        catalog = catalog_from_files(files.items, files.count, err);
    else
        err->code = ERR_CATALOG;
    if (!catalog)
        put_folder_before_path(err, folder, files);
    arena_free(&arena);
    return catalog;
}
