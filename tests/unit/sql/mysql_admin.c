/* The gateway's tests use the same scratch databases as the drivers'. */
#include "tests/unit/db/mysql_admin.c" // NOLINT(bugprone-suspicious-include)
