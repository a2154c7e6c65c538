#include "base/log.h"

#include <ctype.h>
#include <stdio.h>

#include "base/json_write.h"
#include "base/timestamp.h"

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

static void emit(const char *level, struct str message, struct str members)
{
    struct buf line = { 0 };

    if (chosen_format == LOG_JSON) {
        write_json(&line, level, message, members);
    } else {
        buf_puts(&line, "assay: ");
        for (size_t i = 0; i < message.len; i++)
            buf_add(&line, iscntrl((unsigned char)message.ptr[i]) ? STR(" ")
                                                                  : str_slice(message, i, i + 1));
    }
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
