/* A test is linked only with the files of its own folder. */
#include "tests/unit/net/server.c" // NOLINT(bugprone-suspicious-include)
