#include "base/nearest.h"

#include <ctype.h>

#define LONGEST_NAME 128

static bool same(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours each count one. */
static size_t edit_distance(struct str a, struct str b)
{
    size_t rows[3][LONGEST_NAME + 1];

    for (size_t j = 0; j <= b.len; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a.len; i++) {
        size_t *row = rows[i % 3], *above = rows[(i - 1) % 3], *two_above = rows[(i + 1) % 3];

        row[0] = i;
        for (size_t j = 1; j <= b.len; j++) {
            row[j] = min_size(min_size(above[j], row[j - 1]) + 1,
                              above[j - 1] + !same(a.ptr[i - 1], b.ptr[j - 1]));
            if (i > 1 && j > 1 && same(a.ptr[i - 1], b.ptr[j - 2]) &&
                same(a.ptr[i - 2], b.ptr[j - 1]))
                row[j] = min_size(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a.len % 3][b.len];
}

bool nearest_offer(struct nearest *nearest, struct str name)
{
    struct str wanted = nearest->wanted;

    if (name.len > LONGEST_NAME || wanted.len > LONGEST_NAME)
        return false;

    size_t distance = edit_distance(wanted, name);
    bool one_holds_other = min_size(wanted.len, name.len) >= 3 &&
                           (str_contains(name, wanted) || str_contains(wanted, name));
    bool close = one_holds_other || distance * 5 <= max_size(wanted.len, name.len) * 2;
    if (!close || (nearest->best.len && distance >= nearest->distance))
        return false;
    nearest->best = name;
    nearest->distance = distance;
    return true;
}
