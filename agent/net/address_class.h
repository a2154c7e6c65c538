/* What kind of place an IP address names. Pure: nothing is looked up or connected to. */
#pragma once

#include <netinet/in.h>

#include "base/str.h"

enum address_class {
    ADDRESS_PUBLIC,
    ADDRESS_UNSPECIFIED,
    ADDRESS_LOOPBACK,
    ADDRESS_PRIVATE,
    ADDRESS_SHARED, /* Carrier-grade NAT, which overlay networks use too. */
    ADDRESS_LINK_LOCAL,
    ADDRESS_METADATA, /* Where a cloud hands a machine its credentials. */
    ADDRESS_MULTICAST,
    ADDRESS_RESERVED, /* Whatever else is not routed on the internet, or is not IP at all. */
};

/* IPv4 is held in its IPv6-mapped form, so the bits of its ranges count from 96. */
struct address_range {
    struct in6_addr start;
    unsigned bits;
};

/* An IPv6 address that carries an IPv4 one (mapped, NAT64, 6to4) has the class of that. */
enum address_class address_classify(const struct sockaddr *address);
/* Like "a loopback address". */
const char *address_class_phrase(enum address_class class);

/* Reads a host that is an address, in any spelling that a resolver takes: 0x7f.1, 2130706433,
 * [::ffff:7f00:1], fe80::1%eth0. False for a name. */
MUST_USE bool address_parse(struct str host, struct sockaddr_in6 *address);

/* Reads ADDRESS or ADDRESS/BITS, in the standard spelling alone. */
MUST_USE bool address_range_parse(struct str text, struct address_range *range);
bool address_range_holds(const struct address_range *range, const struct sockaddr *address);
