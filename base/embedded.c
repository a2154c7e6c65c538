#include "base/embedded.h"

struct str embedded_find(const struct embedded_folder *folder, struct str path)
{
    for (size_t i = 0; i < folder->count; i++) {
        if (str_is(path, folder->files[i].path))
            return embedded_text(&folder->files[i]);
    }
    return (struct str){ 0 };
}
