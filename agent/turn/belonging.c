/* A chat belongs to one source, which only the store can name. */
#include "agent/turn/state.h"

static void use_source(struct turn *turn, struct source *source)
{
    turn->tools.source = source;
    turn->tools.actor.source = turn->asked.source =
        arena_copy(&turn->arena, str_of(source_name(source)));
}

void turn_set_asker(struct turn *turn, const struct turn_request *request, struct source *source)
{
    turn->asked.database_role = turn->account->database_role;
    turn->names_source = request->source.len > 0;
    use_source(turn, source);
}

bool turn_adopt_source(struct turn *turn, const struct store_chat *chat, struct err *err)
{
    if (str_eq(chat->source, turn->asked.source))
        return true;
    if (turn->names_source) {
        err_set(err, ERR_INVALID, "this chat is about the source %.*s, not %.*s",
                STR_ARG(chat->source), STR_ARG(turn->asked.source));
        return err_hint(err, "Start a new chat to ask another source.");
    }

    struct source *source = sources_find(turn->agent->sources, chat->source, turn->account, err);
    if (source && str_is(chat->source, source_name(source))) {
        use_source(turn, source);
        return true;
    }
    if (!source && err->code != ERR_NOT_FOUND)
        return false;
    err_set(err, ERR_NOT_FOUND, "this chat's source, %.*s, is gone or no longer yours to use",
            STR_ARG(chat->source));
    return err_hint(err, "Start a new chat.");
}
