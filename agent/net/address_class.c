#include "agent/net/address_class.h"

#include <arpa/inet.h>
#include <stdlib.h>

#define IPV4_AT 12 /* In the bytes of a mapped address. */
#define IPV4_FIRST_BIT 96

// clang-format off
#define V4(a, b, c, d, bits) \
    { { { { [10] = 0xff, 0xff, a, b, c, d } } }, IPV4_FIRST_BIT + (bits) }
#define V6(bits, ...) { { { { __VA_ARGS__ } } }, bits }
// clang-format on

/* The first range that holds an address decides. From IANA's special-purpose registries, and the
 * clouds' own manuals. */
static const struct {
    struct address_range range;
    enum address_class class;
} classes[] = {
    { V4(169, 254, 169, 254, 32), ADDRESS_METADATA },
    { V4(169, 254, 170, 2, 32), ADDRESS_METADATA },   /* Amazon ECS. */
    { V4(169, 254, 170, 23, 32), ADDRESS_METADATA },  /* Amazon EKS. */
    { V4(168, 63, 129, 16, 32), ADDRESS_METADATA },   /* Azure. */
    { V4(100, 100, 100, 200, 32), ADDRESS_METADATA }, /* Alibaba. */
    { V4(192, 0, 0, 192, 32), ADDRESS_METADATA },     /* Oracle. */
    { V4(0, 0, 0, 0, 8), ADDRESS_UNSPECIFIED },
    { V4(10, 0, 0, 0, 8), ADDRESS_PRIVATE },
    { V4(100, 64, 0, 0, 10), ADDRESS_SHARED },
    { V4(127, 0, 0, 0, 8), ADDRESS_LOOPBACK },
    { V4(169, 254, 0, 0, 16), ADDRESS_LINK_LOCAL },
    { V4(172, 16, 0, 0, 12), ADDRESS_PRIVATE },
    { V4(192, 0, 0, 0, 24), ADDRESS_RESERVED },
    { V4(192, 0, 2, 0, 24), ADDRESS_RESERVED },
    { V4(192, 88, 99, 0, 24), ADDRESS_RESERVED },
    { V4(192, 168, 0, 0, 16), ADDRESS_PRIVATE },
    { V4(198, 18, 0, 0, 15), ADDRESS_RESERVED },
    { V4(198, 51, 100, 0, 24), ADDRESS_RESERVED },
    { V4(203, 0, 113, 0, 24), ADDRESS_RESERVED },
    { V4(224, 0, 0, 0, 4), ADDRESS_MULTICAST },
    { V4(240, 0, 0, 0, 4), ADDRESS_RESERVED },
    { V4(0, 0, 0, 0, 0), ADDRESS_PUBLIC },

    { V6(128, 0xfd, 0x00, 0x0e, 0xc2, [14] = 0x02, 0x54), ADDRESS_METADATA }, /* Amazon. */
    { V6(128, 0xfd, 0x00, 0x0e, 0xc2, [15] = 0x23), ADDRESS_METADATA },       /* Amazon EKS. */
    { V6(128, 0xfd, 0x20, 0x00, 0xce, [14] = 0x02, 0x54), ADDRESS_METADATA }, /* Google. */
    { V6(128, 0), ADDRESS_UNSPECIFIED },
    { V6(128, [15] = 1), ADDRESS_LOOPBACK },
    { V6(23, 0x20, 0x01), ADDRESS_RESERVED }, /* Teredo is in here. */
    { V6(32, 0x20, 0x01, 0x0d, 0xb8), ADDRESS_RESERVED },
    { V6(20, 0x3f, 0xff), ADDRESS_RESERVED },
    { V6(3, 0x20), ADDRESS_PUBLIC },
    { V6(7, 0xfc), ADDRESS_PRIVATE },
    { V6(10, 0xfe, 0x80), ADDRESS_LINK_LOCAL },
    { V6(10, 0xfe, 0xc0), ADDRESS_PRIVATE },
    { V6(8, 0xff), ADDRESS_MULTICAST },
};

/* Ranges whose addresses lead to the IPv4 address in the four bytes after the prefix. */
static const struct address_range carriers[] = {
    V6(96, 0x00, 0x64, 0xff, 0x9b), /* NAT64. */
    V6(16, 0x20, 0x02),             /* 6to4. */
};

static bool holds(const struct address_range *range, const struct in6_addr *ip)
{
    unsigned bytes = range->bits / 8, rest = range->bits % 8;

    return memcmp(&range->start, ip, bytes) == 0 &&
           (!rest || (range->start.s6_addr[bytes] ^ ip->s6_addr[bytes]) >> (8 - rest) == 0);
}

static struct in6_addr mapped(const void *ipv4)
{
    struct in6_addr ip = { .s6_addr = { [10] = 0xff, 0xff } };

    memcpy(&ip.s6_addr[IPV4_AT], ipv4, sizeof(struct in_addr));
    return ip;
}

/* Where a packet for the address ends up. False if it is not IP. */
static bool destination(const struct sockaddr *address, struct in6_addr *ip)
{
    if (address->sa_family == AF_INET) {
        *ip = mapped(&((const struct sockaddr_in *)address)->sin_addr);
        return true;
    }
    if (address->sa_family != AF_INET6)
        return false;
    *ip = ((const struct sockaddr_in6 *)address)->sin6_addr;
    for (size_t i = 0; i < ARRAY_LEN(carriers); i++) {
        if (holds(&carriers[i], ip))
            *ip = mapped(&ip->s6_addr[carriers[i].bits / 8]);
    }
    return true;
}

enum address_class address_classify(const struct sockaddr *address)
{
    struct in6_addr ip;

    if (!destination(address, &ip))
        return ADDRESS_RESERVED;
    for (size_t i = 0; i < ARRAY_LEN(classes); i++) {
        if (holds(&classes[i].range, &ip))
            return classes[i].class;
    }
    return ADDRESS_RESERVED;
}

const char *address_class_phrase(enum address_class class)
{
    static const char *const phrases[] = {
        [ADDRESS_PUBLIC] = "a public address",
        [ADDRESS_UNSPECIFIED] = "an unspecified address",
        [ADDRESS_LOOPBACK] = "a loopback address",
        [ADDRESS_PRIVATE] = "a private address",
        [ADDRESS_SHARED] = "a carrier-grade NAT address",
        [ADDRESS_LINK_LOCAL] = "a link-local address",
        [ADDRESS_METADATA] = "a cloud metadata address",
        [ADDRESS_MULTICAST] = "a multicast address",
        [ADDRESS_RESERVED] = "a reserved address",
    };

    return phrases[class];
}

static bool read_ip(struct str text, bool any_spelling, struct in6_addr *ip)
{
    char *copy = str_dup(text);
    struct in_addr ipv4;
    bool is_ipv4 = any_spelling ? inet_aton(copy, &ipv4) : inet_pton(AF_INET, copy, &ipv4);
    bool ok = is_ipv4 || inet_pton(AF_INET6, copy, ip);

    if (is_ipv4)
        *ip = mapped(&ipv4);
    free(copy);
    return ok;
}

bool address_parse(struct str host, struct sockaddr_in6 *address)
{
    struct str zone;

    if (str_starts(host, STR("[")) && str_ends(host, STR("]")))
        host = str_slice(host, 1, host.len - 1);
    else if (str_ends(host, STR(".")))
        host.len--;
    str_cut(host, '%', &host, &zone);
    *address = (struct sockaddr_in6){ .sin6_family = AF_INET6 };
    return read_ip(host, true, &address->sin6_addr);
}

bool address_range_parse(struct str text, struct address_range *range)
{
    struct str ip, suffix;
    bool has_bits = str_cut(text, '/', &ip, &suffix);
    unsigned first_bit = str_contains(ip, STR(":")) ? 0 : IPV4_FIRST_BIT;
    uint64_t bits = 128 - first_bit;

    if (has_bits && (!str_to_u64(suffix, &bits) || bits > 128 - first_bit))
        return false;
    range->bits = first_bit + (unsigned)bits;
    return read_ip(ip, false, &range->start);
}

bool address_range_holds(const struct address_range *range, const struct sockaddr *address)
{
    struct in6_addr ip;

    /* A wide IPv6 range does not take in all of IPv4. */
    return destination(address, &ip) && holds(range, &ip) &&
           (range->bits >= IPV4_FIRST_BIT || !IN6_IS_ADDR_V4MAPPED(&ip));
}
