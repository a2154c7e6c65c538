#include "agent/source/edition.h"

/* Each conflict between files costs a build to find. */
#define MAX_BUILDS 12

/* A path that is in force, on the disk, or both. */
struct slot {
    struct str path;
    const struct catalog_file *old, *new;
    enum {
        UNCHANGED,
        PENDING,
        HELD, /* The old version stays. */
    } state;
    struct str reason; /* Why it is held, if that is to be reported. */
};

struct draft {
    const struct edition *last;
    const struct folder_state *folder;
    struct edition *next;
    struct slot *slots;
    size_t slot_count;
    struct map by_path;
    struct catalog_file *files; /* Room for one for each slot. */
    unsigned builds;
    struct arena arena;
};

static struct str text_of(struct draft *draft, const struct err *err)
{
    struct buf text = { 0 };

    err_write_text(&text, err);
    struct str copy = arena_copy(&draft->arena, buf_str(&text));
    buf_free(&text);
    return copy;
}

static void hold(struct slot *slot, struct str reason)
{
    slot->state = HELD;
    slot->reason = reason;
}

static void report(struct draft *draft, struct str path, struct str text)
{
    struct problem problem = problem_from_text(path, text);

    problems_add(&draft->next->problems, &problem);
}

static void hold_all(struct draft *draft, const struct err *err)
{
    for (size_t i = 0; i < draft->slot_count; i++) {
        if (draft->slots[i].state == PENDING)
            draft->slots[i].state = HELD;
    }
    report(draft, STR(""), text_of(draft, err));
}

static struct slot *slot_at(struct draft *draft, struct str path)
{
    void **slot = map_at(&draft->arena, &draft->by_path, path);

    if (!*slot) {
        draft->slots[draft->slot_count].path = path;
        *slot = &draft->slots[draft->slot_count++];
    }
    return *slot;
}

static struct slot *pending_slot(const struct draft *draft, struct str path)
{
    struct slot *slot = map_get(&draft->by_path, path);

    return slot && slot->state == PENDING ? slot : NULL;
}

static void pair_files(struct draft *draft)
{
    const struct folder_files *disk = draft->folder->files;
    size_t old_count, new_count = draft->folder->failure ? 0 : disk->count;
    const struct catalog_file *old = catalog_files(draft->last->accepted, &old_count);

    draft->slots = ARENA_NEW(&draft->arena, struct slot, old_count + new_count);
    draft->files = ARENA_NEW(&draft->arena, struct catalog_file, old_count + new_count);
    for (size_t i = 0; i < old_count; i++)
        slot_at(draft, old[i].path)->old = &old[i];
    for (size_t i = 0; i < new_count; i++)
        slot_at(draft, disk->items[i].path)->new = &disk->items[i];
    for (struct slot *slot = draft->slots; slot < draft->slots + draft->slot_count; slot++) {
        if (!slot->old || !slot->new || !str_eq(slot->old->text, slot->new->text))
            slot->state = PENDING;
    }
}

/* Whether the path, or a folder above it, is in the map. */
static bool is_within(const struct map *paths, struct str path)
{
    for (size_t end = 1; end <= path.len; end++) {
        if ((end == path.len || path.ptr[end] == '/') && map_get(paths, str_slice(path, 0, end)))
            return true;
    }
    return false;
}

/* Holds the changes that are unreadable, unfinished or wrong in themselves. */
static void screen_changes(struct draft *draft)
{
    const struct folder_state *folder = draft->folder;
    struct map unreadable = { 0 };
    struct err err;

    for (size_t i = 0; i < folder->files->fault_count; i++) {
        struct folder_fault *fault = &folder->files->faults[i];

        *map_at(&draft->arena, &unreadable, fault->path) = fault;
        report(draft, fault->path, fault->message);
    }
    for (struct slot *slot = draft->slots; slot < draft->slots + draft->slot_count; slot++) {
        if (slot->state != PENDING)
            continue;

        enum lookout_state state = !folder->lookout || str_eq(slot->path, folder->whole)
                                       ? LOOKOUT_SETTLED
                                       : lookout_state(folder->lookout, slot->path);
        if (state == LOOKOUT_JUST_CHANGED || is_within(&unreadable, slot->path))
            hold(slot, STR(""));
        else if (state == LOOKOUT_OPEN)
            hold(slot, STR("a program is still writing this file. It takes effect once closed."));
        else if (slot->new && !catalog_check_file(slot->new, &err))
            hold(slot, text_of(draft, &err));
    }
}

static bool has_pending(const struct draft *draft)
{
    for (size_t i = 0; i < draft->slot_count; i++) {
        if (draft->slots[i].state == PENDING)
            return true;
    }
    return false;
}

static struct catalog *build(struct draft *draft, struct err *err)
{
    size_t count = 0;

    for (const struct slot *slot = draft->slots; slot < draft->slots + draft->slot_count; slot++) {
        const struct catalog_file *file = slot->state == HELD ? slot->old : slot->new;

        if (file)
            draft->files[count++] = *file;
    }
    draft->builds++;
    return catalog_revise(draft->last->accepted, draft->files, count, err);
}

/* Whether the error goes away without this change. */
static bool causes(struct draft *draft, struct slot *slot, const struct err *err)
{
    struct err without;

    slot->state = HELD;
    struct catalog *catalog = build(draft, &without);
    bool caused = catalog || strcmp(without.message, err->message) != 0;
    catalog_unref(catalog);
    slot->state = PENDING;
    return caused;
}

/* The change behind a conflict between files; NULL if the folder as a whole is at fault. */
static struct slot *find_culprit(struct draft *draft, const struct err *err)
{
    struct str message = str_of(err->message), path, rest;
    struct slot *end = draft->slots + draft->slot_count;

    str_cut(message, ':', &path, &rest);
    if (!map_get(&draft->by_path, path))
        return NULL;
    if (pending_slot(draft, path))
        return pending_slot(draft, path);
    for (struct slot *slot = draft->slots; slot < end; slot++) {
        if (slot->state == PENDING && str_contains(rest, slot->path))
            return slot;
    }
    for (struct slot *slot = draft->slots; slot < end && draft->builds < MAX_BUILDS; slot++) {
        if (slot->state == PENDING && causes(draft, slot, err))
            return slot;
    }
    return NULL;
}

/* The change that exposes the table: to its file, to the one that it had, or to a relationship. */
static struct slot *find_exposer(const struct draft *draft, const struct catalog *catalog,
                                 const struct catalog_table *table, const struct hiding *hiding)
{
    struct slot *slot = pending_slot(draft, table->path);
    size_t count;
    const struct catalog_relationship *joins = catalog_relationships(catalog, &count);

    if (!slot)
        slot = pending_slot(draft, hiding->file.path);
    for (size_t i = 0; !slot && i < count; i++) {
        if (joins[i].from == table || joins[i].to == table)
            slot = pending_slot(draft, joins[i].place.path);
    }
    return slot;
}

/* A stored edit was checked when it was made, and what it hid stays hidden while another file
 * stands in its place. Files that come from no folder are never cut short. */
static bool is_trusted(const struct folder_state *folder, const struct slot *slot)
{
    return slot && slot->new && !str_eq(slot->path, folder->whole) &&
           (!folder->lookout || overlay_find(folder->overlay, slot->path) ||
            overlay_find(folder->last_overlay, slot->path));
}

/* False if the catalog exposes nothing by accident. */
static bool hold_exposures(struct draft *draft, const struct catalog *catalog)
{
    const struct hidings *hidings = &draft->last->hidings;
    bool exposes = false, held = false;
    struct err why;

    for (const struct hiding *hiding = hidings->items;
         hiding && hiding < hidings->items + hidings->count; hiding++) {
        const struct catalog_table *table =
            hiding_lost(hiding, catalog, draft->folder->whole, &why);
        struct slot *slot = table ? find_exposer(draft, catalog, table, hiding) : NULL;

        if (is_trusted(draft->folder, slot))
            continue;
        exposes |= table != NULL;
        held |= slot != NULL;
        if (slot)
            hold(slot, text_of(draft, &why));
    }
    if (exposes && !held)
        hold_all(draft, &why);
    return exposes;
}

/* Holds changes until the rest make a good catalog. */
static struct catalog *accept_changes(struct draft *draft)
{
    struct err err;

    while (has_pending(draft)) {
        struct catalog *catalog = build(draft, &err);

        if (catalog && !hold_exposures(draft, catalog))
            return catalog;
        if (!catalog) {
            struct slot *culprit = draft->builds < MAX_BUILDS ? find_culprit(draft, &err) : NULL;

            if (culprit)
                hold(culprit, text_of(draft, &err));
            else
                hold_all(draft, &err);
        }
        catalog_unref(catalog);
    }
    return catalog_ref(draft->last->accepted);
}

/* Once withheld, a table stays so until its file is accepted, through any further broken save. */
static bool must_withhold(const struct draft *draft, const struct slot *slot)
{
    return slot && slot->state == HELD && slot->old && !str_eq(slot->path, draft->folder->whole) &&
           (map_get(&draft->last->withheld, slot->path) ||
            (slot->new &&hiding_attempted(slot->old->text, slot->new->text)));
}

/* The author of a broken edit may believe that it hid something, and what cannot be parsed cannot
 * be hidden exactly, so the whole table goes. */
static struct catalog *withhold_tables(struct draft *draft)
{
    struct edition *next = draft->next;
    size_t table_count, count;
    const struct catalog_table *tables = catalog_tables(next->accepted, &table_count);
    const struct catalog_file *files = catalog_files(next->accepted, &count);
    bool as_before = next->accepted == draft->last->accepted;
    struct err err;

    memcpy(draft->files, files, count * sizeof(*files));
    for (const struct catalog_table *table = tables; table < tables + table_count; table++) {
        struct slot *slot = map_get(&draft->by_path, table->path);

        if (table->hidden || !must_withhold(draft, slot))
            continue;
        draft->files[catalog_find_file(next->accepted, slot->path) - files].text =
            hiding_whole_file(&draft->arena, table);
        *map_at(&next->arena, &next->withheld, arena_copy(&next->arena, slot->path)) = next;
        as_before &= map_get(&draft->last->withheld, slot->path) != NULL;
        if (slot->reason.len)
            slot->reason = arena_printf(
                &draft->arena,
                "%s%s This edit seems to hide something, so all of \"%s\" is hidden until then.",
                slot->reason.ptr, str_ends(slot->reason, STR(".")) ? "" : ". Mend the file.",
                table->name.ptr);
    }
    if (!next->withheld.count)
        return catalog_ref(next->accepted);
    if (as_before && next->withheld.count == draft->last->withheld.count)
        return catalog_ref(draft->last->served);

    struct catalog *catalog = catalog_revise(draft->last->accepted, draft->files, count, &err);
    if (catalog)
        return catalog;
    report(draft, STR(""), text_of(draft, &err));
    return catalog_ref(draft->last->served);
}

struct edition *edition_first(struct catalog *catalog)
{
    struct edition *edition = NEW(struct edition);

    edition->accepted = catalog_ref(catalog);
    edition->served = catalog_ref(catalog);
    edition->hidings = hidings_of(&edition->arena, catalog, &(struct hidings){ 0 });
    return edition;
}

struct edition *edition_next(const struct edition *last, const struct folder_state *folder)
{
    struct edition *next = NEW(struct edition);
    struct draft draft = { .last = last, .folder = folder, .next = next };

    pair_files(&draft);
    if (folder->failure)
        hold_all(&draft, folder->failure);
    else
        screen_changes(&draft);
    next->accepted = accept_changes(&draft);
    next->served = withhold_tables(&draft);
    next->hidings = hidings_of(&next->arena, next->accepted, &last->hidings);
    for (size_t i = 0; i < draft.slot_count; i++) {
        if (draft.slots[i].reason.len)
            report(&draft, draft.slots[i].path, draft.slots[i].reason);
    }
    arena_free(&draft.arena);
    return next;
}

void edition_free(struct edition *edition)
{
    if (!edition)
        return;
    catalog_unref(edition->accepted);
    catalog_unref(edition->served);
    problems_free(&edition->problems);
    arena_free(&edition->arena);
    free(edition);
}
