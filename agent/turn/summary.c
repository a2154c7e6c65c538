#include "agent/turn/summary.h"

#include "base/json_write.h"
#include "base/utf8.h"

size_t turn_summary_count_unsupported(const struct turn_summary *summary)
{
    size_t count = 0;

    for (size_t i = 0; i < summary->figure_count; i++)
        count += !summary->figures[i].supported;
    return count;
}

const char *turn_confidence_name(enum turn_confidence confidence)
{
    static const char *const names[] = {
        [CONFIDENCE_NONE] = "none",
        [CONFIDENCE_LOW] = "low",
        [CONFIDENCE_MEDIUM] = "medium",
        [CONFIDENCE_HIGH] = "high",
    };

    return names[confidence];
}

const char *turn_status_name(enum turn_status status)
{
    static const char *const names[] = {
        [TURN_COMPLETE] = "complete",
        [TURN_AWAITING_APPROVAL] = "awaiting-approval",
        [TURN_STOPPED] = "stopped",
        [TURN_FAILED] = "failed",
    };

    return names[status];
}

static void begin_item(struct buf *out)
{
    json_comma(out);
    buf_putc(out, '{');
}

static void put_result(struct buf *out, unsigned number)
{
    if (number) {
        json_key(out, "result");
        buf_printf(out, "\"r%u\"", number);
    }
}

static void put_remarks(struct buf *out, struct turn_notes notes, struct turn_warnings warnings)
{
    json_put_strs(out, "assumptions", notes.assumptions.items, notes.assumptions.count);
    json_put_strs(out, "caveats", notes.caveats.items, notes.caveats.count);
    json_put_raw(out, "warnings", STR("["));
    for (size_t i = 0; i < warnings.count; i++) {
        begin_item(out);
        json_put_str(out, "code", warnings.items[i].code);
        json_put_str(out, "message", warnings.items[i].message);
        put_result(out, warnings.items[i].result);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}

static void put_figures(struct buf *out, const struct turn_summary *summary)
{
    size_t bytes = 0, characters = 0;

    json_put_raw(out, "figures", STR("["));
    for (size_t i = 0; i < summary->figure_count; i++) {
        const struct figure *figure = &summary->figures[i];

        characters += utf8_count(str_slice(summary->answer, bytes, figure->offset));
        bytes = figure->offset;
        begin_item(out);
        json_put_str(out, "text", figure->text);
        json_put_text(out, "status", figure->supported ? "supported" : "unsupported");
        json_put_int(out, "offset", (int64_t)characters);
        put_result(out, figure->result);
        if (figure->row >= 0)
            json_put_int(out, "row", figure->row);
        if (figure->column >= 0)
            json_put_int(out, "column", figure->column);
        if (figure->how.len)
            json_put_str(out, "how", figure->how);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}

static void put_estimate(struct buf *out, const char *key, double value)
{
    if (value >= 0) {
        json_key(out, key);
        buf_printf(out, "%.0f", value);
    }
}

static void put_approvals(struct buf *out, const struct turn_summary *summary)
{
    json_put_raw(out, "approvals", STR("["));
    for (size_t i = 0; i < summary->approval_count; i++) {
        const struct turn_approval *approval = &summary->approvals[i];

        begin_item(out);
        json_put_str(out, "id", approval->id);
        json_put_str(out, "toolCallId", approval->call_id);
        json_put_str(out, "sql", approval->sql);
        json_put_strs(out, "tables", approval->tables.items, approval->tables.count);
        put_remarks(out, approval->notes, approval->warnings);
        json_put_raw(out, "estimate", STR("{"));
        put_estimate(out, "rows", approval->rows);
        put_estimate(out, "cost", approval->cost);
        buf_puts(out, "}}");
    }
    buf_putc(out, ']');
}

static void put_usage(struct buf *out, const struct turn_summary *summary)
{
    json_put_raw(out, "usage", STR("{"));
    json_put_int(out, "rounds", summary->rounds);
    json_put_int(out, "inputTokens", (int64_t)summary->usage.input_tokens);
    json_put_int(out, "cachedInputTokens", (int64_t)summary->usage.cached_input_tokens);
    json_put_int(out, "outputTokens", (int64_t)summary->usage.output_tokens);
    buf_putc(out, '}');
}

void turn_summary_put(struct buf *out, const struct turn_summary *summary)
{
    static const char *const modes[] = {
        [TURN_BY_MODEL] = "model",
        [TURN_BY_VERIFIED_QUERY] = "verified",
        [TURN_UNANSWERED] = "unanswered",
        [TURN_ASKED_BACK] = "question",
    };

    json_put_text(out, "status", turn_status_name(summary->status));
    json_put_text(out, "mode", modes[summary->mode]);
    if (summary->time_zone.len)
        json_put_str(out, "timeZone", summary->time_zone);
    put_usage(out, summary);
    if (summary->status == TURN_FAILED) {
        json_key(out, "error");
        err_write_json(out, &summary->err);
    }
    if (summary->suggestions.count)
        json_put_strs(out, "suggestions", summary->suggestions.items, summary->suggestions.count);
    put_figures(out, summary);
    put_remarks(out, summary->notes, summary->warnings);
    json_put_text(out, "confidence", turn_confidence_name(summary->confidence));
    if (summary->verified) {
        json_put_raw(out, "verifiedQuery", STR("{"));
        json_put_str(out, "question", summary->verified->question);
        json_put_str(out, "path", summary->verified->path);
        buf_putc(out, '}');
    }
    /* Always there: a client merges a resumed turn's metadata into what it had. */
    put_approvals(out, summary);
}

void turn_summary_write_metadata(struct buf *out, const struct turn_summary *summary)
{
    buf_putc(out, '{');
    turn_summary_put(out, summary);
    buf_putc(out, '}');
}
