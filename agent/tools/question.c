/* askUser: a question back. The turn ends with it. */
#include "agent/tools/tool.h"
#include "base/json_write.h"

static void start(struct tool_call *call)
{
    struct str question;

    if (!tool_text_argument(call, "question", &question))
        return;
    buf_putc(&call->output, '{');
    json_put_str(&call->output, "question", question);
    json_put_raw(&call->output, "choices", STR("["));
    JSON_EACH(choice, json_get(call->input, "choices")) {
        if (str_trim(json_str(choice)).len) {
            json_comma(&call->output);
            json_write_str(&call->output, json_str(choice));
        }
    }
    buf_puts(&call->output, "]}");
    buf_puts(&call->for_model, "The user has been asked, and replies in the next message.");
    tool_finish(call, NULL);
}

const struct tool tool_question = {
    .name = "askUser",
    .description = "Asks the user what they mean, and ends your turn. Only for a question whose "
                   "readings differ greatly and that the catalog does not settle.",
    .schema = TOOL_SCHEMA("\"question\":{\"type\":\"string\"},"
                          "\"choices\":{\"type\":\"array\",\"items\":{\"type\":\"string\"}}",
                          "\"question\""),
    .product = TOOL_MAKES_QUESTION,
    .withheld_by = TOOLS_PLAIN | TOOLS_OUTSIDE,
    .start = start,
};
