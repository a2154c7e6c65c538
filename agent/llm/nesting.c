#include "agent/llm/nesting.h"

size_t nesting_scan(struct nesting *nesting, struct str text)
{
    size_t at = 0;

    while (at < text.len && !nesting->closed) {
        char c = text.ptr[at++];

        if (nesting->escaped)
            nesting->escaped = false;
        else if (c == '"')
            nesting->in_string = !nesting->in_string;
        else if (nesting->in_string)
            nesting->escaped = c == '\\';
        else if (c == '{' || c == '[')
            nesting->depth++;
        else if ((c == '}' || c == ']') && nesting->depth)
            nesting->closed = --nesting->depth == 0;
    }
    return at;
}
