#pragma once

#include "base/str.h"

/* The host of example.com:80, of [2001:db8::1]:80 or of a bare address. */
struct str http_without_port(struct str authority);
