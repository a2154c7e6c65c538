#include "sandbox/worker/pattern/needles.h"

#include <assert.h>
#include <ctype.h>
#include <endian.h>

#define VECTORS 4
#define BLOCK (VECTORS * sizeof(byte_vector))
/* Probes come from this many of a needle's first bytes. */
#define PROBE_REACH 32
#define CASE_BIT 0x20

/* Lower for bytes that English and YAML use less. */
static size_t commonness(char byte)
{
    static const char rising[] = "zqjx0123456789kvw-.bygf:_hpumdclrsoniate ";
    const char *found = memchr(rising, tolower((unsigned char)byte), sizeof(rising) - 1);

    /* In text that is not ASCII, the same few lead bytes come again and again. */
    if ((unsigned char)byte >= 0xC0)
        return sizeof(rising);
    return found ? (size_t)(found - rising) + 1 : 0;
}

void needles_add(struct needles *needles, struct str text)
{
    assert(needles->count < NEEDLES_MAX && text.len > 0);
    struct needle *needle = &needles->items[needles->count++];
    size_t reach = min_size(text.len, PROBE_REACH);
    bool used[PROBE_REACH] = { 0 };

    needle->text = text;
    for (size_t i = 0; i < NEEDLE_PROBES; i++) {
        size_t best = 0;

        for (size_t at = 1; at < reach; at++) {
            if (!used[at] && (used[best] || commonness(text.ptr[at]) < commonness(text.ptr[best])))
                best = at;
        }
        used[best] = true;

        unsigned char byte = (unsigned char)text.ptr[best];
        int fold = needles->ignore_case && isalpha(byte) ? CASE_BIT : 0;
        needle->probes[i].offset = best;
        memset(&needle->probes[i].fold, fold, sizeof(byte_vector));
        memset(&needle->probes[i].value, byte | fold, sizeof(byte_vector));
    }
}

static bool starts_with_needle(const struct needles *needles, struct str text)
{
    for (size_t i = 0; i < needles->count; i++) {
        struct str needle = needles->items[i].text, start = str_slice(text, 0, needle.len);

        if (needles->ignore_case ? str_eq_nocase(start, needle) : str_eq(start, needle))
            return true;
    }
    return false;
}

static inline byte_vector probe(const struct needle *needle, size_t which, const char *bytes)
{
    byte_vector loaded;

    memcpy(&loaded, bytes + needle->probes[which].offset, sizeof(loaded));
    return (byte_vector)((loaded | needle->probes[which].fold) == needle->probes[which].value);
}

/* Sets a byte of hits for each place in the block where a needle may start; false if none may.
 * Reads BLOCK + PROBE_REACH bytes. */
static inline bool probe_block(const struct needles *needles, const char *bytes, void *hits)
{
    byte_vector found[VECTORS] = { 0 };
    uint64_t halves[2];

    for (size_t i = 0; i < needles->count; i++) {
        const struct needle *needle = &needles->items[i];

#pragma GCC unroll 4
        for (size_t v = 0; v < VECTORS; v++) {
            const char *at = bytes + v * sizeof(byte_vector);

            found[v] |= probe(needle, 0, at) & probe(needle, 1, at) & probe(needle, 2, at);
        }
    }
    byte_vector any = found[0] | found[1] | found[2] | found[3];
    memcpy(halves, &any, sizeof(halves));
    if (!(halves[0] | halves[1]))
        return false;
    memcpy(hits, found, sizeof(found));
    return true;
}

size_t needles_find(const struct needles *needles, struct str text)
{
    uint64_t hits[BLOCK / sizeof(uint64_t)];
    char padded[BLOCK + PROBE_REACH];

    for (size_t at = 0; at < text.len; at += BLOCK) {
        const char *bytes = text.ptr + at;

        if (text.len - at < sizeof(padded))
            bytes = memcpy(memset(padded, 0, sizeof(padded)), bytes, text.len - at);
        if (!probe_block(needles, bytes, hits))
            continue;
        for (size_t i = 0; i < ARRAY_LEN(hits); i++) {
            /* One bit for each byte that is set. */
            uint64_t bits = le64toh(hits[i]) & UINT64_C(0x0101010101010101);

            for (; bits; bits &= bits - 1) {
                size_t start = at + i * sizeof(uint64_t) + (size_t)__builtin_ctzll(bits) / 8;

                if (starts_with_needle(needles, str_from(text, start)))
                    return start;
            }
        }
    }
    return text.len;
}
