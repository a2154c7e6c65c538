/* Each draft is a JSON object of its own, so that a fault in a reply loses only the one it is in.
 */
#include "agent/curate/drafts_batch.h"
#include "base/json_bound.h"
#include "catalog/describe.h"

/* Many times what is asked for: a longer text is a model that has lost its way. */
#define MAX_DRAFT_BYTES 1000

/* Takes the next object that holds no other off rest. */
static bool next_object(struct str *rest, struct str *object)
{
    size_t start = SIZE_MAX;
    bool in_string = false;

    for (size_t at = 0; at < rest->len; at++) {
        char c = rest->ptr[at];

        if (in_string) {
            at += c == '\\';
            in_string = c != '"' && c != '\n';
        } else if (c == '{') {
            start = at;
        } else if (c == '}' && start != SIZE_MAX) {
            *object = str_slice(*rest, start, at + 1);
            *rest = str_from(*rest, at + 1);
            return true;
        } else {
            in_string = c == '"' && start != SIZE_MAX;
        }
    }
    return false;
}

/* The one that has these names, or failing that, the only one that nearly has. */
static struct draft *find_draft(struct drafts_batch *batch, struct str table, struct str column)
{
    struct draft *near = NULL;
    size_t near_count = 0;

    for (size_t i = 0; i < batch->count; i++) {
        struct draft *draft = &batch->drafts[i];
        struct str name = draft->column ? draft->column->name : STR("");

        if (str_eq(table, draft->table_name) && str_eq(column, name))
            return draft;
        if (str_eq_nocase(column, name) &&
            (str_eq_nocase(table, draft->table_name) || str_eq_nocase(table, draft->table->name))) {
            near = draft;
            near_count++;
        }
    }
    return near_count == 1 ? near : NULL;
}

size_t drafts_read_reply(struct arena *arena, struct drafts_batch *batch, struct str reply)
{
    struct arena scratch = { 0 };
    struct buf line = { 0 };
    struct err unused;
    size_t count = 0;

    for (struct str written; next_object(&reply, &written); arena_reset(&scratch)) {
        const cJSON *object = json_parse_bounded(&scratch, written, &unused);
        struct str text = str_trim(json_get_str(object, "description"));
        struct draft *draft =
            find_draft(batch, json_get_str(object, "table"), json_get_str(object, "column"));

        if (!draft || draft->text.len || !text.len || text.len > MAX_DRAFT_BYTES)
            continue;
        line.len = 0;
        describe_prose(&line, text, MAX_DRAFT_BYTES);
        draft->text = arena_copy(arena, buf_str(&line));
        count++;
    }
    buf_free(&line);
    arena_free(&scratch);
    return count;
}
