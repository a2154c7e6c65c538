#include "base/wire.h"

#include <assert.h>
#include <errno.h>
#include <unistd.h>

#include "base/fd.h"

void wire_begin(struct buf *message)
{
    message->len = 0;
    wire_put_u32(message, 0);
}

void wire_put_u32(struct buf *message, uint32_t value)
{
    buf_add(message, (struct str){ (const char *)&value, sizeof(value) });
}

void wire_put_u64(struct buf *message, uint64_t value)
{
    buf_add(message, (struct str){ (const char *)&value, sizeof(value) });
}

void wire_put_str(struct buf *message, struct str value)
{
    assert(value.len < WIRE_NULL);
    wire_put_u32(message, value.ptr ? (uint32_t)value.len : WIRE_NULL);
    buf_add(message, value);
}

struct str wire_end(struct buf *message)
{
    assert(message->len >= WIRE_HEADER_LEN && message->len <= UINT32_MAX);
    uint32_t length = (uint32_t)(message->len - WIRE_HEADER_LEN);

    memcpy(message->ptr, &length, sizeof(length));
    return buf_str(message);
}

static inline void take_into(struct wire_reader *reader, void *value, size_t size)
{
    struct str bytes = wire_take(reader, size);

    if (bytes.len)
        memcpy(value, bytes.ptr, size);
}

uint32_t wire_get_u32(struct wire_reader *reader)
{
    uint32_t value = 0;

    take_into(reader, &value, sizeof(value));
    return value;
}

uint64_t wire_get_u64(struct wire_reader *reader)
{
    uint64_t value = 0;

    take_into(reader, &value, sizeof(value));
    return value;
}

struct str wire_get_str(struct wire_reader *reader)
{
    uint32_t length = wire_get_u32(reader);

    return length == WIRE_NULL ? (struct str){ 0 } : wire_take(reader, length);
}

static bool read_exactly(char *into, size_t count)
{
    while (count) {
        ssize_t got = TEMP_FAILURE_RETRY(read(STDIN_FILENO, into, count));

        if (got <= 0)
            return false;
        into += got;
        count -= (size_t)got;
    }
    return true;
}

bool wire_receive(struct buf *storage, struct wire_reader *reader)
{
    uint32_t length;

    storage->len = 0;
    if (!read_exactly((char *)&length, sizeof(length)) ||
        !read_exactly(buf_reserve(storage, length), length))
        return false;
    storage->len = length;
    *reader = (struct wire_reader){ .rest = buf_str(storage) };
    return true;
}

bool wire_send(struct buf *message)
{
    return fd_write_all(STDOUT_FILENO, wire_end(message));
}
