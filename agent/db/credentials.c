#include "agent/db/credentials.h"

#include <ctype.h>

/* Where "?name=" first stands, or the end. Any other question mark belongs to the password. */
static size_t find_parameters(const char *text, const char *letters)
{
    for (const char *mark = text; (mark = strchr(mark, '?')); mark++) {
        size_t name_len = strspn(mark + 1, letters);

        if (name_len && mark[1 + name_len] == '=')
            return (size_t)(mark - text);
    }
    return strlen(text);
}

struct credentials credentials_split(const char *text, const char *parameter_letters)
{
    const char *at = memrchr(text, '@', find_parameters(text, parameter_letters));
    struct credentials credentials = { .rest = at ? at + 1 : text };

    if (at)
        str_cut((struct str){ text, (size_t)(at - text) }, ':', &credentials.user,
                &credentials.password);
    return credentials;
}

bool credentials_are_encoded(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '%' && (i + 2 >= text.len || !isxdigit((unsigned char)text.ptr[i + 1]) ||
                                   !isxdigit((unsigned char)text.ptr[i + 2])))
            return false;
    }
    return true;
}
