/** Chat Completions, with reasoning as DeepSeek and llama.cpp send it. */
import type { Json } from "../json.ts";
import { openaiBasics, readTools } from "./openai.ts";
import {
  demand,
  halves,
  type Output,
  type Protocol,
  STREAM_ERROR,
  type StreamEvent,
  textOf,
  USAGE,
} from "./protocol.ts";
import type { Entry } from "./script.ts";

function dataEvent(data: object, carries?: StreamEvent["carries"]): StreamEvent {
  return { wire: `data: ${JSON.stringify(data)}\n\n`, carries };
}

function readCall({ id, type, function: { name, arguments: input } }: Json): Entry {
  demand(type === "function", 'a call must have type "function"');
  demand(typeof input === "string", "arguments must be a string");
  // Servers that render a chat template (llama.cpp, vLLM, Ollama) parse them.
  JSON.parse(input);
  return { kind: "call", id, name, input };
}

function readMessage(message: Json): Entry[] {
  const text = textOf(message.content);
  switch (message.role) {
    case "user":
      return [{ kind: "user", text }];
    case "tool":
      demand(message.content != null, "a tool message needs content");
      return [{ kind: "result", id: message.tool_call_id, text }];
    case "assistant": {
      demand(message.tool_calls?.length !== 0, "tool_calls must not be an empty array");
      demand(text || message.tool_calls, "an assistant message needs content or tool_calls");
      const entries: Entry[] = [];
      if (message.reasoning_content) {
        entries.push({ kind: "reasoning", text: message.reasoning_content });
      }
      if (text) entries.push({ kind: "assistant", text });
      return [...entries, ...(message.tool_calls ?? []).map(readCall)];
    }
    default:
      demand(false, `unexpected role ${message.role}`);
  }
}

function stream({ id, model, reasoning, deltas, calls, hitTokenLimit }: Output): StreamEvent[] {
  const chunk = { id: `chatcmpl-${id}`, object: "chat.completion.chunk", created: 0, model };
  const choice = (delta: object, carries?: StreamEvent["carries"], reason: string | null = null) =>
    dataEvent({ ...chunk, choices: [{ index: 0, delta, finish_reason: reason }] }, carries);

  const events = [choice({ role: "assistant", content: "" })];
  if (reasoning) events.push(choice({ reasoning_content: reasoning.text }, "other"));
  events.push(...deltas.map((content) => choice({ content }, "text")));
  calls.forEach((call, index) => {
    const opening = { id: call.id, type: "function", function: { name: call.name, arguments: "" } };
    const pieces = halves(call.input).map((piece) => ({ function: { arguments: piece } }));
    for (const piece of [opening, ...pieces]) {
      events.push(choice({ tool_calls: [{ index, ...piece }] }, "other"));
    }
  });

  const usualReason = calls.length > 0 ? "tool_calls" : "stop";
  const usage = {
    prompt_tokens: USAGE.inputTokens,
    prompt_tokens_details: { cached_tokens: USAGE.cachedInputTokens },
    completion_tokens: USAGE.outputTokens,
  };
  return [
    ...events,
    choice({}, undefined, hitTokenLimit ? "length" : usualReason),
    dataEvent({ ...chunk, choices: [], usage }),
    { wire: "data: [DONE]\n\n" },
  ];
}

export const completions: Protocol = {
  ...openaiBasics,
  path: "/v1/chat/completions",
  env: (origin, key) => ({
    ASSAY_PROVIDER: "openai-compatible",
    ASSAY_MODEL: "mock-model",
    OPENAI_BASE_URL: `${origin}/v1`,
    OPENAI_API_KEY: key,
  }),
  read(body) {
    const [first, ...rest] = body.messages;
    const hasSystem = ["system", "developer"].includes(first?.role);
    const functions = (body.tools ?? []).map((tool: Json) => tool.function);
    return {
      system: hasSystem ? textOf(first.content) : "",
      ...readTools(functions, body.tool_choice),
      entries: (hasSystem ? rest : body.messages).flatMap(readMessage),
    };
  },
  stream,
  errorEvent: dataEvent({ error: { message: STREAM_ERROR, type: "server_error", code: 503 } }),
};
