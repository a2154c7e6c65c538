#include "base/log.h"

#include <ctype.h>
#include <stdio.h>

#include "base/json_write.h"
#include "base/timestamp.h"
#include "base/utf8.h"

static enum log_format chosen_format;

void log_set_format(enum log_format format)
{
    chosen_format = format;
}

static void write_json(struct buf *line, const char *level, struct str message, struct str members)
{
    struct arena arena = { 0 };

    buf_putc(line, '{');
    json_put_str(line, "time", timestamp_in(&arena, 0));
    json_put_text(line, "level", level);
    json_put_str(line, "message", message);
    if (members.len)
        buf_putc(line, ',');
    buf_add(line, members);
    buf_putc(line, '}');
    arena_free(&arena);
}

static bool is_between(struct str c, struct str first, struct str last)
{
    return str_cmp(c, first) >= 0 && str_cmp(c, last) <= 0;
}

/* Terminals obey U+0080 to U+009F too, and U+202A to U+202E and U+2066 to U+2069 reorder a line. */
static bool is_control(struct str c)
{
    return iscntrl((unsigned char)c.ptr[0]) || is_between(c, STR("\xC2\x80"), STR("\xC2\x9F")) ||
           is_between(c, STR("\xE2\x80\xAA"), STR("\xE2\x80\xAE")) ||
           is_between(c, STR("\xE2\x81\xA6"), STR("\xE2\x81\xA9"));
}

static void write_text(struct buf *line, struct str message)
{
    buf_puts(line, "assay: ");
    while (message.len) {
        struct str c = str_slice(message, 0, utf8_char_len(message));

        buf_add(line, !c.len ? STR(UTF8_REPLACEMENT) : is_control(c) ? STR(" ") : c);
        message = str_from(message, max_size(c.len, 1));
    }
}

static void emit(const char *level, struct str message, struct str members)
{
    struct buf line = { 0 };

    if (chosen_format == LOG_JSON)
        write_json(&line, level, message, members);
    else
        write_text(&line, message);
    buf_putc(&line, '\n');
    fwrite(line.ptr, 1, line.len, stderr);
    buf_free(&line);
}

void log_event(struct str message, struct str members)
{
    emit("info", message, members);
}

void log_line(const char *format, ...)
{
    struct buf message = { 0 };
    va_list args;

    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    log_event(buf_str(&message), STR(""));
    buf_free(&message);
}

void log_err(const struct err *err)
{
    struct buf text = { 0 }, members = { 0 };

    err_write_text(&text, err);
    json_put_text(&members, "code", err_code_name(err->code));
    emit("error", buf_str(&text), buf_str(&members));
    buf_free(&text);
    buf_free(&members);
}
