#include "sandbox/worker/line.h"

bool line_refuse(struct line *line, const char *format, ...)
{
    va_list args;

    if (line_refused(line))
        return false;
    va_start(args, format);
    buf_vprintf(&line->refusal, format, args);
    va_end(args);
    buf_putc(&line->refusal, '\n');
    line->refusal_status = STATUS_MISUSE;
    return false;
}

bool line_unsupported(struct line *line, const char *what)
{
    return line_refuse(line,
                       "sh: %s is not supported. This read-only shell has ls, cat, grep, find, "
                       "head, tail, wc, cd, pwd, echo, true and false, with quotes, globs, braces, "
                       "|, &&, ||, ;, <, 2>/dev/null and 2>&1.",
                       what);
}
