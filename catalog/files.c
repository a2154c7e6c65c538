#include "catalog/files.h"

bool catalog_has_extension(struct str path, const char *extension)
{
    size_t len = strlen(extension);

    return path.len >= len && str_is_nocase(str_from(path, path.len - len), extension);
}

bool catalog_is_yaml(struct str path)
{
    return catalog_has_extension(path, ".yaml") || catalog_has_extension(path, ".yml");
}

bool catalog_is_in_folder(struct str path, const char *folder)
{
    struct str first, rest;

    return str_cut(path, '/', &first, &rest) && str_is_nocase(first, folder);
}

bool catalog_is_table_path(struct str path)
{
    return catalog_is_in_folder(path, "tables") || catalog_is_in_folder(path, "views");
}

int catalog_compare_paths(const void *a, const void *b)
{
    return str_cmp(((const struct catalog_file *)a)->path, ((const struct catalog_file *)b)->path);
}
