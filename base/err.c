#include "base/err.h"

#include <errno.h>

#include "base/json_write.h"
#include "base/utf8.h"

PRINTF_LIKE(3, 0) static void fill(char *field, size_t size, const char *format, va_list args)
{
    struct buf whole = { 0 }, fitted = { 0 };

    buf_vprintf(&whole, format, args);
    utf8_add_shortened(&fitted, buf_str(&whole), size - sizeof("…"));
    memcpy(field, buf_cstr(&fitted), fitted.len + 1);
    buf_free(&whole);
    buf_free(&fitted);
}

bool err_set(struct err *err, enum err_code code, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    fill(err->message, sizeof(err->message), format, args);
    va_end(args);
    err->code = code;
    err->position = 0;
    err->quotes_rows = false;
    err->reaches_hidden = false;
    err->retry_after_s = 0;
    err->hint[0] = '\0';
    return false;
}

bool err_sys(struct err *err, const char *what, ...)
{
    const char *reason = strerror(errno);
    va_list args;

    va_start(args, what);
    fill(err->message, sizeof(err->message), what, args);
    va_end(args);
    return err_set(err, ERR_INTERNAL, "cannot %s: %s", err->message, reason);
}

bool err_hint(struct err *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    fill(err->hint, sizeof(err->hint), format, args);
    va_end(args);
    return false;
}

const char *err_code_name(enum err_code code)
{
    static const char *const names[] = {
        [ERR_NONE] = "none",
        [ERR_INVALID] = "invalid",
        [ERR_UNAUTHORIZED] = "unauthorized",
        [ERR_FORBIDDEN] = "forbidden",
        [ERR_NOT_FOUND] = "not_found",
        [ERR_CONFLICT] = "conflict",
        [ERR_STALE] = "stale",
        [ERR_NEEDS_VERSION] = "needs_version",
        [ERR_CANCELLED] = "cancelled",
        [ERR_TOO_LARGE] = "too_large",
        [ERR_REFUSED] = "refused",
        [ERR_SQL] = "sql_error",
        [ERR_CATALOG] = "catalog_error",
        [ERR_MODEL] = "model_error",
        [ERR_UNAVAILABLE] = "unavailable",
        [ERR_BUSY] = "busy",
        [ERR_RATE_LIMITED] = "rate_limited",
        [ERR_TIMEOUT] = "timeout",
        [ERR_INTERNAL] = "internal",
    };

    return names[code];
}

void err_write_text(struct buf *out, const struct err *err)
{
    buf_puts(out, err->message);
    if (err->position)
        buf_printf(out, " (at character %d)", err->position);
    if (err->hint[0]) {
        bool ended = out->len && strchr(".?!", out->ptr[out->len - 1]);

        buf_puts(out, ended ? " " : ". ");
        buf_puts(out, err->hint);
    }
}

void err_write_json(struct buf *out, const struct err *err)
{
    buf_putc(out, '{');
    json_put_text(out, "code", err_code_name(err->code));
    json_put_text(out, "message", err->message);
    if (err->hint[0])
        json_put_text(out, "hint", err->hint);
    if (err->position)
        json_put_int(out, "position", err->position);
    buf_putc(out, '}');
}

void err_write_reply(struct buf *out, const struct err *err)
{
    buf_puts(out, "{\"error\":");
    err_write_json(out, err);
    buf_putc(out, '}');
}
