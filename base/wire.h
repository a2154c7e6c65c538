/* Messages between the service and its helper processes: a 32-bit length, then fields in the
 * machine's own byte order. Uses no library but libc, so that helpers stay small. */
#pragma once

#include "base/buf.h"

#define WIRE_HEADER_LEN sizeof(uint32_t)
#define WIRE_NULL UINT32_MAX /* In place of a string's length. */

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

static inline struct str wire_take(struct wire_reader *reader, size_t count)
{
    if (reader->failed || reader->rest.len < count) {
        reader->failed = true;
        return (struct str){ 0 };
    }
    struct str taken = { reader->rest.ptr, count };
    reader->rest = (struct str){ taken.ptr + count, reader->rest.len - count };
    return taken;
}

/* A string below 4 GiB with a NUL after it, so that it can be used where it lies. These two are
 * inline because they run for every cell of a result. */
static inline void wire_put_terminated(struct buf *message, struct str value)
{
    uint32_t length = value.ptr ? (uint32_t)value.len : WIRE_NULL;
    char *to = buf_reserve(message, sizeof(length) + value.len + 1);

    message->len += sizeof(length) + value.len + 1;
    memcpy(to, &length, sizeof(length));
    *str_copy_to(to + sizeof(length), value) = '\0';
}

static inline struct str wire_get_terminated(struct wire_reader *reader)
{
    struct str header = wire_take(reader, sizeof(uint32_t));
    uint32_t length = WIRE_NULL;

    if (header.ptr)
        memcpy(&length, header.ptr, sizeof(length));

    struct str text = wire_take(reader, length == WIRE_NULL ? 1 : (size_t)length + 1);
    reader->failed = !text.ptr || text.ptr[text.len - 1] != '\0';
    return reader->failed || length == WIRE_NULL ? (struct str){ 0 }
                                                 : (struct str){ text.ptr, length };
}

/* A helper's side: these block, on standard input and output. False once the service has gone. */
MUST_USE bool wire_receive(struct buf *storage, struct wire_reader *reader);
MUST_USE bool wire_send(struct buf *message);
