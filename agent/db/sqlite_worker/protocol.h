/* The base/wire.h messages between the service and `assay-sqlite PATH TIME_ZONE`.
 *
 * A request is u64 max_rows, u64 max_bytes, u32 timeout_ms, u32 vet, u64 vet_rules, u32 explain,
 * u32 in_chunks, and the statement. Each reply starts with its u32 type. The last is REPLY_END or
 * REPLY_ERROR, sent once the file is unlocked.
 */
#pragma once

enum reply {
    /* If vet is set, unless all have been allowed under these rules: table, column, view and view's
     * column, repeated. The service answers u32 allowed. */
    REPLY_READS = 1,
    /* u32 column count, then the cells of whole rows, each terminated. */
    REPLY_ROWS,
    /* u32 column count, u32 whether a row was left out, then each column's name, type, u32 kind. */
    REPLY_END,
    /* u32 code, u32 position, u32 whether it had passed vet, message, hint. */
    REPLY_ERROR,
    /* Only if in_chunks is set, after each REPLY_ROWS but the last: as REPLY_END, for the rows so
     * far. The service answers when it wants more. */
    REPLY_CHUNK,
};
