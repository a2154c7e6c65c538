#include "agent/source/overlay.h"

#include "agent/source/files.h"

static bool says_the_same(const struct catalog_edit *edit, const struct catalog_file *file)
{
    return edit->deletes ? !file : file && str_eq(file->text, edit->text);
}

static enum layer_state judge(struct arena *arena, const struct catalog_edit *edit,
                              const struct catalog_file *file, bool generated)
{
    /* What was generated is no lasting home for an edit: the next time may differ. */
    if (says_the_same(edit, file))
        return generated ? LAYER_APPLIES : LAYER_DEPLOYED;
    return str_eq(edit->base, file_version(arena, file, generated)) ? LAYER_APPLIES
                                                                    : LAYER_CONFLICTS;
}

struct overlay overlay_make(struct catalog_edits *edits, const struct folder_files *deployed,
                            bool generated, const struct overlay *last)
{
    struct overlay overlay = { .edits = catalog_edits_ref(edits) };
    struct arena scratch = { 0 };
    struct map files = { 0 };

    overlay.layers = ARENA_NEW(&overlay.arena, struct layer, edits->count);
    for (size_t i = 0; edits->count && i < deployed->count; i++)
        *map_at(&scratch, &files, deployed->items[i].path) = &deployed->items[i];
    for (size_t i = 0; i < edits->count; i++) {
        const struct catalog_edit *edit = &edits->items[i];
        const struct layer *before = overlay_find(last, edit->path);
        enum layer_state state = judge(&scratch, edit, map_get(&files, edit->path), generated);

        if (edit->retired && (state != LAYER_APPLIES || !before || before->state != LAYER_APPLIES))
            continue;
        overlay.layers[overlay.count] = (struct layer){ edit, state };
        *map_at(&overlay.arena, &overlay.by_path, edit->path) = &overlay.layers[overlay.count++];
    }
    arena_free(&scratch);
    return overlay;
}

void overlay_free(struct overlay *overlay)
{
    catalog_edits_unref(overlay->edits);
    arena_free(&overlay->arena);
}

const struct layer *overlay_find(const struct overlay *overlay, struct str path)
{
    return map_get(&overlay->by_path, path);
}

struct folder_files overlay_merge(const struct overlay *overlay, struct arena *arena,
                                  const struct folder_files *deployed)
{
    struct folder_files merged = { .faults = deployed->faults,
                                   .fault_count = deployed->fault_count };

    for (size_t i = 0; i < deployed->count; i++) {
        const struct layer *layer = overlay_find(overlay, deployed->items[i].path);

        if (!layer || layer->state != LAYER_APPLIES)
            *ARENA_PUSH(arena, merged.items, merged.count) = deployed->items[i];
    }
    for (size_t i = 0; i < overlay->count; i++) {
        const struct catalog_edit *edit = overlay->layers[i].edit;

        if (overlay->layers[i].state == LAYER_APPLIES && !edit->deletes)
            *ARENA_PUSH(arena, merged.items, merged.count) =
                (struct catalog_file){ edit->path, edit->text };
    }
    return merged;
}

bool layer_is_left_out(const struct layer *layer, const struct catalog *catalog)
{
    return layer->state == LAYER_CONFLICTS ||
           !says_the_same(layer->edit, catalog_find_file(catalog, layer->edit->path));
}
