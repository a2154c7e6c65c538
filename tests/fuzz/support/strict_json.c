#include "tests/fuzz/support/strict_json.h"

#include <assert.h>
#include <sqlite3.h>

#include "base/utf8.h"

bool is_strict_json(struct str text)
{
    static sqlite3 *db;
    static sqlite3_stmt *check;

    if (!text.len || !utf8_valid(text) || memchr(text.ptr, '\0', text.len))
        return false;
    if (!db) {
        sqlite3_open(":memory:", &db);
        sqlite3_prepare_v2(db, "SELECT json_valid(?)", -1, &check, NULL);
    }
    sqlite3_bind_text64(check, 1, text.ptr, text.len, SQLITE_TRANSIENT, SQLITE_UTF8);
    int stepped = sqlite3_step(check);
    bool is_valid = sqlite3_column_int(check, 0);

    assert(stepped == SQLITE_ROW);
    sqlite3_reset(check);
    return is_valid;
}
