#include "catalog/hide/redact.h"

/* Copies the text up to the last `sampled` value below the node, from *done on. */
static void copy_around_samples(const struct yaml_node *node, struct str text, size_t *done,
                                struct buf *out)
{
    YAML_EACH(item, node->alias ? NULL : node) {
        if (item->merged || item->start < *done)
            continue;
        if (!item->key || !str_is_nocase(item->key->text, "sampled")) {
            copy_around_samples(item, text, done, out);
            continue;
        }
        buf_add(out, str_slice(text, *done, item->start));
        for (*done = item->start; *done < item->end; ++*done) {
            if (text.ptr[*done] == '\n')
                buf_putc(out, '\n');
        }
    }
}

void redact_samples(const struct yaml_node *root, struct str text, struct buf *out)
{
    size_t done = 0;

    copy_around_samples(root, text, &done, out);
    buf_add(out, str_from(text, done));
}
