#include "sandbox/worker/pattern/needles.h"

#include <assert.h>
#include <ctype.h>
#include <endian.h>
#include <limits.h>

#define VECTORS 4
#define BLOCK (VECTORS * sizeof(byte_vector))
/* Probes come from this many of a needle's first bytes. */
#define PROBE_REACH 32
#define CASE_BIT 0x20

typedef signed char signed_vector __attribute__((vector_size(sizeof(byte_vector))));

struct byte_range byte_range_of(char byte, bool ignore_case)
{
    unsigned char fold = ignore_case && isalpha((unsigned char)byte) ? CASE_BIT : 0;
    unsigned char value = (unsigned char)byte | fold;

    return (struct byte_range){ value, value, fold };
}

static bool is_broad(struct byte_range range)
{
    return range.low < range.high && range.high >= 'a';
}

size_t shape_strength(struct shape shape)
{
    size_t strength = 0;

    for (size_t i = 0; i < shape.len; i++)
        strength += is_broad(shape.ranges[i]) ? 1 : BYTE_STRENGTH;
    return strength;
}

/* Lower for bytes that English and YAML use less. */
static size_t commonness(struct byte_range range)
{
    static const char rising[] = "zqjx0123456789kvw-.bygf:_hpumdclrsoniate ";
    const char *found = memchr(rising, tolower(range.low), sizeof(rising) - 1);

    /* In text that is not ASCII, the same few lead bytes come again and again. */
    if (range.low >= 0xC0 || is_broad(range))
        return sizeof(rising);
    return (found ? (size_t)(found - rising) + 1 : 0) + (size_t)(range.high - range.low) / 2;
}

static inline struct probe probe_of(struct shape shape, size_t offset)
{
    struct byte_range range = shape.ranges[offset];
    byte_vector zero = { 0 };

    /* The shift moves the range to the top of the signed bytes, so one comparison tests it. */
    return (struct probe){ .fold = zero + range.fold,
                           .shift = zero + (unsigned char)(SCHAR_MAX - range.high),
                           .floor = zero + (unsigned char)(SCHAR_MAX - 1 - range.high + range.low),
                           .offset = offset };
}

void needles_add(struct needles *needles, struct shape shape)
{
    assert(needles->count < NEEDLES_MAX && shape.len > 0);
    struct needle *needle = &needles->items[needles->count++];
    size_t reach = min_size(shape.len, PROBE_REACH);
    bool used[PROBE_REACH] = { 0 };

    needle->shape = shape;
    for (size_t i = 0; i < NEEDLE_PROBES; i++) {
        size_t best = 0;

        for (size_t at = 1; at < reach; at++) {
            if (!used[at] &&
                (used[best] || commonness(shape.ranges[at]) < commonness(shape.ranges[best])))
                best = at;
        }
        used[best] = true;
        needle->probes[i] = probe_of(shape, best);
    }
}

static bool starts_with_shape(struct shape shape, struct str text)
{
    for (size_t i = 0; i < min_size(shape.len, text.len); i++) {
        struct byte_range range = shape.ranges[i];
        unsigned char byte = (unsigned char)text.ptr[i] | range.fold;

        if (byte < range.low || byte > range.high)
            return false;
    }
    return shape.len <= text.len;
}

static bool starts_with_needle(const struct needles *needles, struct str text)
{
    for (size_t i = 0; i < needles->count; i++) {
        if (starts_with_shape(needles->items[i].shape, text))
            return true;
    }
    return false;
}

static inline byte_vector fits(const struct probe *probe, const char *bytes)
{
    byte_vector loaded;

    memcpy(&loaded, bytes + probe->offset, sizeof(loaded));
    loaded = (loaded | probe->fold) + probe->shift;
    return (byte_vector)((signed_vector)loaded > (signed_vector)probe->floor);
}

static inline bool has_any(const byte_vector found[VECTORS])
{
    byte_vector any = found[0] | found[1] | found[2] | found[3];
    uint64_t halves[2];

    memcpy(halves, &any, sizeof(halves));
    return halves[0] | halves[1];
}

/* The next two read BLOCK + PROBE_REACH bytes. */

/* False if no needle starts in the block. */
static inline bool probe_block(const struct needles *needles, const char *bytes)
{
    byte_vector found[VECTORS] = { 0 };

    for (size_t i = 0; i < needles->count; i++) {
        const struct probe *probes = needles->items[i].probes;

#pragma GCC unroll 4
        for (size_t v = 0; v < VECTORS; v++) {
            const char *at = bytes + v * sizeof(byte_vector);

            found[v] |= fits(&probes[0], at) & fits(&probes[1], at) & fits(&probes[2], at);
        }
    }
    return has_any(found);
}

/* Sets a byte of hits for each place in the block where the shape fits, as far as probes reach. */
static void mark_shape(struct shape shape, const char *bytes, byte_vector hits[VECTORS])
{
    byte_vector found[VECTORS];

    memset(found, UCHAR_MAX, sizeof(found));
    for (size_t i = 0; i < min_size(shape.len, PROBE_REACH) && has_any(found); i++) {
        struct probe probe = probe_of(shape, i);

#pragma GCC unroll 4
        for (size_t v = 0; v < VECTORS; v++)
            found[v] &= fits(&probe, bytes + v * sizeof(byte_vector));
    }
    for (size_t v = 0; v < VECTORS; v++)
        hits[v] |= found[v];
}

size_t needles_find(const struct needles *needles, struct str text)
{
    char padded[BLOCK + PROBE_REACH];

    for (size_t at = 0; at < text.len; at += BLOCK) {
        const char *bytes = text.ptr + at;

        if (text.len - at < sizeof(padded))
            bytes = memcpy(memset(padded, 0, sizeof(padded)), bytes, text.len - at);
        if (!probe_block(needles, bytes))
            continue;

        union {
            byte_vector vectors[VECTORS];
            uint64_t words[BLOCK / sizeof(uint64_t)];
        } hits = { 0 };
        for (size_t i = 0; i < needles->count; i++)
            mark_shape(needles->items[i].shape, bytes, hits.vectors);
        for (size_t i = 0; i < ARRAY_LEN(hits.words); i++) {
            /* One bit for each byte that is set. */
            uint64_t bits = le64toh(hits.words[i]) & UINT64_C(0x0101010101010101);

            for (; bits; bits &= bits - 1) {
                size_t start = at + i * sizeof(uint64_t) + (size_t)__builtin_ctzll(bits) / 8;

                if (starts_with_needle(needles, str_from(text, start)))
                    return start;
            }
        }
    }
    return text.len;
}
