/** OpenAI Responses. */
import type { Json } from "../json.ts";
import { openaiBasics, readTools } from "./openai.ts";
import {
  demand,
  halves,
  namedEvent,
  type Output,
  type Protocol,
  STREAM_ERROR,
  type StreamEvent,
  textOf,
  USAGE,
} from "./protocol.ts";
import type { Entry } from "./script.ts";

function readItem(item: Json, index: number, items: Json[]): Entry {
  switch (item.type ?? "message") {
    case "message": {
      const kind = item.role === "assistant" ? "assistant" : "user";
      const partType = kind === "assistant" ? "output_text" : "input_text";
      demand(
        typeof item.content === "string" || item.content.every((p: Json) => p.type === partType),
        `content from ${item.role} must have type ${partType}`,
      );
      return { kind, text: textOf(item.content) };
    }
    case "reasoning": {
      const next = items[index + 1];
      demand(
        next?.type === "function_call" || next?.role === "assistant",
        "a reasoning item was provided without its required following item",
      );
      return { kind: "reasoning", text: textOf(item.summary), signature: item.encrypted_content };
    }
    case "function_call":
      demand(typeof item.arguments === "string", "arguments must be a string");
      return { kind: "call", id: item.call_id, name: item.name, input: item.arguments };
    case "function_call_output":
      demand(item.output != null, "output is required");
      return { kind: "result", id: item.call_id, text: textOf(item.output) };
    default:
      demand(false, `unexpected item of type ${item.type}`);
  }
}

function stream({ id, model, reasoning, deltas, calls, hitTokenLimit }: Output): StreamEvent[] {
  const events: StreamEvent[] = [];
  const output: object[] = [];
  const emit = (type: string, fields: object, carries?: StreamEvent["carries"]) =>
    events.push(
      namedEvent(`response.${type}`, { sequence_number: events.length, ...fields }, carries),
    );
  /** `empty` holds the fields that are still blank when the item is announced. */
  const addItem = (item: Json, empty: object, emitDeltas: (place: object) => void) => {
    const output_index = output.length;
    emit("output_item.added", { output_index, item: { ...item, ...empty } });
    emitDeltas({ output_index, item_id: item.id });
    emit("output_item.done", { output_index, item });
    output.push(item);
  };

  const response = { id: `resp_${id}`, object: "response", created_at: 0, model };
  emit("created", { response: { ...response, status: "in_progress", output: [] } });
  if (reasoning) {
    const summary = [{ type: "summary_text", text: reasoning.text }];
    const item = {
      type: "reasoning",
      id: `rs_${id}`,
      summary,
      encrypted_content: reasoning.signature,
    };
    addItem(item, { summary: [], encrypted_content: null }, (place) => {
      const at = { ...place, summary_index: 0 };
      emit("reasoning_summary_part.added", { ...at, part: { ...summary[0], text: "" } });
      emit("reasoning_summary_text.delta", { ...at, delta: reasoning.text }, "other");
    });
  }
  if (deltas.length > 0) {
    const content = [{ type: "output_text", text: deltas.join(""), annotations: [] }];
    const item = {
      type: "message",
      id: `msg_${id}`,
      role: "assistant",
      status: "completed",
      content,
    };
    addItem(item, { status: "in_progress", content: [] }, (place) => {
      const at = { ...place, content_index: 0 };
      emit("content_part.added", { ...at, part: { ...content[0], text: "" } });
      for (const delta of deltas) emit("output_text.delta", { ...at, delta }, "text");
    });
  }
  for (const { id: call_id, name, input } of calls) {
    const item = { type: "function_call", id: `fc_${call_id}`, call_id, name, arguments: input };
    addItem({ ...item, status: "completed" }, { status: "in_progress", arguments: "" }, (place) => {
      for (const delta of halves(input)) {
        emit("function_call_arguments.delta", { ...place, delta }, "other");
      }
    });
  }

  const usage = {
    input_tokens: USAGE.inputTokens,
    input_tokens_details: { cached_tokens: USAGE.cachedInputTokens },
    output_tokens: USAGE.outputTokens,
  };
  const status = hitTokenLimit ? "incomplete" : "completed";
  const incomplete_details = hitTokenLimit ? { reason: "max_output_tokens" } : null;
  emit(status, { response: { ...response, status, incomplete_details, output, usage } });
  return events;
}

export const responses: Protocol = {
  ...openaiBasics,
  path: "/v1/responses",
  env: (origin, key) => ({
    ASSAY_PROVIDER: "openai",
    OPENAI_BASE_URL: `${origin}/v1`,
    OPENAI_API_KEY: key,
  }),
  read(body) {
    for (const key of ["messages", "max_tokens", "temperature"]) {
      demand(!(key in body), `unsupported parameter: ${key}`);
    }
    return {
      system: body.instructions ?? "",
      ...readTools(body.tools ?? [], body.tool_choice),
      entries: body.input.map(readItem),
    };
  },
  stream,
  errorEvent: namedEvent("error", { code: "server_error", message: STREAM_ERROR, param: null }),
};
