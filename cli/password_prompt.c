#include "cli/password_prompt.h"

#include <unistd.h>

#include "base/file.h"
#include "base/utf8.h"

#define MAX_INPUT (64 * KIB)

static bool read_typed(struct buf *password, struct err *err)
{
    buf_puts(password, getpass("Password: "));
    return str_is(buf_str(password), getpass("Again: ")) ||
           err_set(err, ERR_INVALID, "the two passwords differ");
}

static bool take_line(struct buf *password, struct str input, struct err *err)
{
    struct str line, rest;

    str_cut(utf8_skip_bom(input), '\n', &line, &rest);
    if (str_ends(line, STR("\r")))
        line.len--;
    if (!line.len || str_trim(rest).len) {
        err_set(err, ERR_INVALID, "standard input must hold the password, as one line");
        return err_hint(err, "For a user who needs none, pass --no-password.");
    }
    buf_add(password, line);
    return true;
}

static bool read_piped(struct buf *password, struct err *err)
{
    struct buf input = { 0 };
    bool ok = file_read_fd(STDIN_FILENO, "standard input", MAX_INPUT, &input, err);

    if (ok && (!utf8_valid(buf_str(&input)) || memchr(input.ptr, '\0', input.len)))
        ok = err_set(err, ERR_INVALID, "the password is not UTF-8 text");
    ok = ok && take_line(password, buf_str(&input), err);
    buf_free(&input);
    return ok;
}

bool password_prompt(struct buf *password, struct err *err)
{
    return isatty(STDIN_FILENO) ? read_typed(password, err) : read_piped(password, err);
}
