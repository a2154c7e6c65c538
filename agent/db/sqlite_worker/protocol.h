/* The base/wire.h messages between the service and `assay-sqlite PATH TIME_ZONE`.
 *
 * A request is u64 max_rows, u64 max_bytes, u32 timeout_ms, u32 vet, u32 explain, and the
 * statement. Each reply starts with its u32 type. The last is REPLY_END or REPLY_ERROR, sent once
 * the file is unlocked.
 */
#pragma once

enum reply {
    /* Only if vet is set: table, column and view, repeated. The service answers u32 allowed. */
    REPLY_READS = 1,
    /* u32 column count, then the cells of whole rows. */
    REPLY_ROWS,
    /* u32 column count, u32 whether a row was left out, then each column's name, type, u32 kind. */
    REPLY_END,
    /* u32 code, u32 position, message, hint. */
    REPLY_ERROR,
};
