/** The AI SDK's chat client. A chat that is only read never loads it. */
import "./jitless";

import { AbstractChat, DefaultChatTransport } from "ai";

import { refreshChats } from "../server/chats";
import { request } from "../server/request";
import type { Message } from "../server/types";
import type { Transcript } from "./transcript";

/** The server owns the history, and reads only a question or the decisions on a reply. */
function essentialsOf({ id, role, parts }: Message): Message {
  const isDecision = (part: Message["parts"][number]): boolean =>
    "state" in part && part.state === "approval-responded";
  return { id, role, parts: role === "user" ? parts : parts.filter(isDecision) };
}

export class Streamer extends AbstractChat<Message> {
  constructor(id: string, source: string | undefined, state: Transcript) {
    const transport = new DefaultChatTransport<Message>({
      async fetch(path, init) {
        const response = await request(path, init);
        // A chat is listed from the moment its stream opens.
        refreshChats();
        return response;
      },
      prepareSendMessagesRequest: ({ messages, trigger, messageId, body }) => ({
        body: {
          ...body,
          id,
          source,
          trigger,
          messageId,
          messages: messages.slice(-1).map(essentialsOf),
        },
      }),
    });
    super({ id, transport, state });
  }
}
