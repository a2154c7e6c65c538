#include "agent/turn/event.h"

#include "base/json_write.h"

void turn_summary_put(struct buf *out, const struct turn_summary *summary)
{
    static const char *const modes[] = {
        [TURN_BY_MODEL] = "model",
        [TURN_BY_VERIFIED_QUERY] = "verified",
        [TURN_UNANSWERED] = "unanswered",
    };

    json_put_text(out, "mode", modes[summary->mode]);
    if (summary->time_zone.len)
        json_put_str(out, "timeZone", summary->time_zone);
    json_put_raw(out, "usage", STR("{"));
    json_put_int(out, "rounds", summary->rounds);
    json_put_int(out, "inputTokens", (int64_t)summary->usage.input_tokens);
    json_put_int(out, "cachedInputTokens", (int64_t)summary->usage.cached_input_tokens);
    json_put_int(out, "outputTokens", (int64_t)summary->usage.output_tokens);
    buf_putc(out, '}');
}

void turn_summary_write_metadata(struct buf *out, const struct turn_summary *summary)
{
    static const char *const statuses[] = {
        [TURN_COMPLETE] = "complete",
        [TURN_STOPPED] = "stopped",
        [TURN_FAILED] = "failed",
    };

    buf_putc(out, '{');
    json_put_text(out, "status", statuses[summary->status]);
    turn_summary_put(out, summary);
    if (summary->status == TURN_FAILED) {
        json_key(out, "error");
        err_write_json(out, &summary->err);
    }
    if (summary->suggestion_count) {
        json_put_raw(out, "suggestions", STR("["));
        for (size_t i = 0; i < summary->suggestion_count; i++) {
            json_comma(out);
            json_write_str(out, summary->suggestions[i]);
        }
        buf_putc(out, ']');
    }
    buf_putc(out, '}');
}
