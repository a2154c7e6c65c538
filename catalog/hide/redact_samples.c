#include "catalog/hide/cutter.h"
#include "catalog/hide/redact.h"

static void empty_samples(struct cutter *cutter, const struct yaml_node *node)
{
    YAML_EACH(item, node) {
        if (item->key && str_is_nocase(item->key->text, "sampled"))
            cutter_empty(cutter, item);
        else
            empty_samples(cutter, item);
    }
}

void redact_samples(const struct yaml_node *root, struct str text, struct buf *out)
{
    struct cutter cutter = cutter_start(root, text);

    empty_samples(&cutter, cutter.root);
    cutter_finish(&cutter, out);
}
