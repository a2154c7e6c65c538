/* Pieces of synthetic streams, one event a line, for events_of. */
#pragma once

#define CHAT(delta) "{'choices':[{'index':0,'delta':{" delta "}}]}\n"
#define CHAT_TEXT(text) CHAT("'content':'" text "'")
#define CHAT_CALL(members) CHAT("'tool_calls':[{" members "}]")
#define CHAT_FINISH(reason) "{'choices':[{'delta':{},'finish_reason':'" reason "'}]}\n"
#define CHAT_END CHAT_FINISH("stop") "[DONE]\n"

#define BLOCK(index, block) \
    "{'type':'content_block_start','index':" #index ",'content_block':{" block "}}\n"
#define BLOCK_DELTA(index, delta) \
    "{'type':'content_block_delta','index':" #index ",'delta':{" delta "}}\n"
#define TEXT_BLOCK(index, text)             \
    BLOCK(index, "'type':'text','text':''") \
    BLOCK_DELTA(index, "'type':'text_delta','text':'" text "'")
#define MESSAGE_END(reason) \
    "{'type':'message_delta','delta':{'stop_reason':'" reason "'}}\n{'type':'message_stop'}\n"

#define ITEM(stage, index, item) \
    "{'type':'response.output_item." stage "','output_index':" #index ",'item':" item "}\n"
#define ITEM_DELTA(kind, index, delta) \
    "{'type':'response." kind ".delta','output_index':" #index ",'delta':'" delta "'}\n"
#define RESPONSE_END(stage, response) "{'type':'response." stage "','response':{" response "}}\n"
