/* In private mode the model writes {{r1[2].revenue}}, and the user reads that cell. This fills
 * such references in as the text streams. A zeroed one is ready. */
#pragma once

#include "agent/checks/figures.h"
#include "agent/turn/evidence.h"

struct references {
    struct buf held; /* What may be the start of a reference. */
    /* Of the current step: each cell that was filled in, or as unsupported, could not be. */
    struct figure *filled;
    size_t count;
    size_t filled_bytes;
    struct arena arena;
};

/* Appends the delta to out with its references filled in. Before is the step's text so far. With
 * last set, nothing is held back. */
void references_fill(struct references *references, struct evidence *evidence, struct str before,
                     struct str delta, bool last, struct buf *out);
/* Forgets the step's references. */
void references_clear(struct references *references);
void references_free(struct references *references);

/* Appends text so that Markdown shows it as it is, on one line. */
void markdown_add_text(struct buf *out, struct str text);
