#include "base/log.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/control.h"
#include "base/json_write.h"
#include "base/timestamp.h"
#include "base/utf8.h"

#define PATIENCE_MS 500

static enum log_format chosen_format;
static bool drops_lines;
/* Under the lock of stderr. */
static size_t lost_count;
static bool is_mid_line;

void log_set_format(enum log_format format)
{
    chosen_format = format;
}

void log_drop_when_unread(void)
{
    drops_lines = true;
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

static void write_text(struct buf *line, struct str message)
{
    buf_puts(line, "assay: ");
    while (message.len) {
        struct str c = str_slice(message, 0, utf8_char_len(message));

        buf_add(line, !c.len ? STR(UTF8_REPLACEMENT) : control_character(c) ? STR(" ") : c);
        message = str_from(message, max_size(c.len, 1));
    }
}

/* A pipe that has any room takes PIPE_BUF bytes at once. O_NONBLOCK would also be set for whoever
 * shares the descriptor. */
static bool send_in_time(struct str text)
{
    struct pollfd reader = { STDERR_FILENO, POLLOUT };

    while (text.len) {
        size_t size = min_size(text.len, PIPE_BUF);

        if (drops_lines && poll(&reader, 1, lost_count ? 0 : PATIENCE_MS) <= 0)
            return false;
        fwrite(text.ptr, 1, size, stderr);
        is_mid_line = text.ptr[size - 1] != '\n';
        text = str_from(text, size);
    }
    return true;
}

static bool send_line(const char *level, struct str message, struct str members)
{
    struct buf line = { 0 };

    if (chosen_format == LOG_JSON)
        write_json(&line, level, message, members);
    else
        write_text(&line, message);
    buf_putc(&line, '\n');

    bool was_sent = (!is_mid_line || send_in_time(STR("\n"))) && send_in_time(buf_str(&line));
    buf_free(&line);
    return was_sent;
}

static void report_loss(void)
{
    char message[80];

    snprintf(message, sizeof(message), "log lines lost while no one read them: %zu", lost_count);
    if (send_line("error", str_of(message), STR("")))
        lost_count = 0;
}

static void emit(const char *level, struct str message, struct str members)
{
    flockfile(stderr);
    if (lost_count)
        report_loss();
    if (lost_count || !send_line(level, message, members))
        lost_count++;
    funlockfile(stderr);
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
