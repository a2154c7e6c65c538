#include "agent/db/sqlite_worker/text.h"

#include <ctype.h>

#include "base/utf8.h"

const char *text_skip_filler(const char *sql)
{
    for (;;) {
        if (isspace((unsigned char)*sql) || *sql == ';') {
            sql++;
        } else if (strncmp(sql, "\xEF\xBB\xBF", 3) == 0) {
            sql += 3;
        } else if (strncmp(sql, "--", 2) == 0) {
            sql = strchrnul(sql, '\n');
        } else if (strncmp(sql, "/*", 2) == 0) {
            const char *end = strstr(sql + 2, "*/");

            sql = end ? end + 2 : strchr(sql, '\0');
        } else {
            return sql;
        }
    }
}

int text_position(const char *sql, ptrdiff_t offset)
{
    if (offset < 0 || (size_t)offset > strlen(sql))
        return 0;
    return (int)utf8_count((struct str){ sql, (size_t)offset }) + 1;
}
