/* The user and password of a server's URL, as people paste them. Private to agent/db. */
#pragma once

#include "base/str.h"

struct credentials {
    struct str user, password;
    const char *rest; /* From the host on. */
};

/* The text follows the URL's "//". The credentials run to the last @ before the parameters, whose
 * names are made of those letters. */
struct credentials credentials_split(const char *text, const char *parameter_letters);
/* False if a % stands for itself, in which case all do. */
bool credentials_are_encoded(struct str text);
