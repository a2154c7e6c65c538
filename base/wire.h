/* Messages between the service and its helper processes: a 32-bit length, then fields in the
 * machine's own byte order. Uses no library but libc, so that helpers stay small. */
#pragma once

#include "base/buf.h"

#define WIRE_HEADER_LEN sizeof(uint32_t)

/* Empties the buffer and leaves room for the length. */
void wire_begin(struct buf *message);
void wire_put_u32(struct buf *message, uint32_t value);
void wire_put_u64(struct buf *message, uint64_t value);
/* A NULL ptr arrives as one. */
void wire_put_str(struct buf *message, struct str value);
/* Fills in the length, and gives the bytes to send. */
struct str wire_end(struct buf *message);

/* Reading past the end gives zeros and sets failed, so check once, after the last field. */
struct wire_reader {
    struct str rest;
    bool failed;
};

uint32_t wire_get_u32(struct wire_reader *reader);
uint64_t wire_get_u64(struct wire_reader *reader);
/* Borrowed from the message. */
struct str wire_get_str(struct wire_reader *reader);

/* A helper's side: these block, on standard input and output. False once the service has gone. */
MUST_USE bool wire_receive(struct buf *storage, struct wire_reader *reader);
MUST_USE bool wire_send(struct buf *message);
