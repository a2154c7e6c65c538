#include "web/http/route.h"

bool http_path_matches(struct str path, const char *pattern, struct str *parameter)
{
    struct str before, after;

    if (!str_cut(str_of(pattern), '*', &before, &after))
        return str_eq(path, before);

    bool takes_rest = str_is(after, "*");
    if (takes_rest)
        after = STR("");
    if (path.len <= before.len + after.len || !str_starts(path, before) || !str_ends(path, after))
        return false;
    *parameter = str_slice(path, before.len, path.len - after.len);
    return takes_rest || !str_contains(*parameter, STR("/"));
}
