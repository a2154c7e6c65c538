/* Runs a fuzz target on each file of a folder, so that tests need neither clang nor libFuzzer. */
#include <glob.h>
#include <stdio.h>

#include "base/file.h"
#include "base/log.h"
#include "base/mem.h"
#include "tests/fuzz/fuzz.h"

static bool replay(const char *path, struct err *err)
{
    struct buf bytes = { 0 };
    bool ok = file_read(path, SIZE_MAX, &bytes, err);

    if (ok) {
        /* An exact copy, so that ASan sees a read past its end. */
        uint8_t *input = mem_zalloc(bytes.len);

        str_copy_to((char *)input, buf_str(&bytes));
        log_line("%s", path);
        LLVMFuzzerTestOneInput(input, bytes.len);
        free(input);
    }
    buf_free(&bytes);
    return ok;
}

int main(int argc, char **argv)
{
    char pattern[4096];
    struct err err = { 0 };
    glob_t seeds;
    bool ok = true;

    snprintf(pattern, sizeof pattern, "%s/*", argv[argc - 1]);
    if (glob(pattern, 0, NULL, &seeds) != 0) {
        log_line("no seeds in %s", argv[argc - 1]);
        return 1;
    }
    for (size_t i = 0; ok && i < seeds.gl_pathc; i++)
        ok = replay(seeds.gl_pathv[i], &err);
    if (!ok)
        log_err(&err);
    globfree(&seeds);
    return !ok;
}
