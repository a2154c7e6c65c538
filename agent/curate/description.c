#include "agent/curate/description.h"

#include "agent/curate/emit.h"

struct str description_of(const struct yaml_node *entry)
{
    return str_trim(yaml_get_str(entry, "description"));
}

enum edit_result description_set(struct edit *edit, const struct yaml_node *entry, struct str text,
                                 bool is_draft)
{
    static const char *const neighbours[] = { "description", "type", "schema", "name" };
    const struct yaml_node *after = NULL;
    struct buf entries = { 0 };

    for (size_t i = 0; !after && i < ARRAY_LEN(neighbours); i++)
        after = yaml_get(entry, neighbours[i]);
    emit_entry(&entries, "description", text);

    /* Apart, so that the mark never changes on text that had to stay. */
    enum edit_result result = edit_set_after(edit, entry, after, buf_str(&entries));
    if (result != EDIT_REFUSED && (is_draft || yaml_get(entry, "description_draft")))
        result = edit_set_after(edit, entry, after,
                                is_draft ? STR("description_draft: true")
                                         : STR("description_draft: false"));
    buf_free(&entries);
    return result == EDIT_REFUSED ? EDIT_REFUSED : EDIT_DONE;
}
