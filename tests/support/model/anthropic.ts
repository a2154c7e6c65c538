/** Anthropic Messages. */
import type { Json } from "../json.ts";
import {
  bearerToken,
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

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

function readBlock(role: "user" | "assistant", block: Json): Entry {
  switch (`${role} ${block.type}`) {
    case "user text":
    case "assistant text":
      return { kind: role, text: block.text };
    case "user tool_result":
      demand(!block.is_error || textOf(block.content), "an error result must not be empty");
      return { kind: "result", id: block.tool_use_id, text: textOf(block.content) };
    case "assistant thinking":
      return { kind: "reasoning", text: block.thinking, signature: block.signature };
    case "assistant tool_use":
      demand(block.input?.constructor === Object, "tool_use.input must be an object");
      return { kind: "call", id: block.id, name: block.name, input: JSON.stringify(block.input) };
    default:
      demand(false, `unexpected ${block.type} block from ${role}`);
  }
}

function readMessage({ role, content }: Json): Entry[] {
  demand(content?.length > 0, "messages must have non-empty content");
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return blocks.map((block: Json) => readBlock(role, block));
}

function stream({ id, model, reasoning, deltas, calls, hitTokenLimit }: Output): StreamEvent[] {
  const usage = {
    input_tokens: USAGE.inputTokens - USAGE.cachedInputTokens,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: USAGE.cachedInputTokens,
    output_tokens: 1,
  };
  const message = {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model,
    content: [],
    usage,
  };
  const events: StreamEvent[] = [namedEvent("message_start", { message }), namedEvent("ping", {})];

  let index = 0;
  const addBlock = (content_block: Json, pieces: object[]) => {
    const carries = content_block.type === "text" ? "text" : "other";
    events.push(
      namedEvent("content_block_start", { index, content_block }),
      ...pieces.map((delta) => namedEvent("content_block_delta", { index, delta }, carries)),
      namedEvent("content_block_stop", { index }),
    );
    index++;
  };
  if (reasoning) {
    addBlock({ type: "thinking", thinking: "", signature: "" }, [
      { type: "thinking_delta", thinking: reasoning.text },
      { type: "signature_delta", signature: reasoning.signature },
    ]);
  }
  if (deltas.length > 0) {
    const pieces = deltas.map((text) => ({ type: "text_delta", text }));
    addBlock({ type: "text", text: "" }, pieces);
  }
  for (const call of calls) {
    const pieces = halves(call.input).map((json) => ({
      type: "input_json_delta",
      partial_json: json,
    }));
    addBlock({ type: "tool_use", id: call.id, name: call.name, input: {} }, pieces);
  }

  const usualReason = calls.length > 0 ? "tool_use" : "end_turn";
  const delta = { stop_reason: hitTokenLimit ? "max_tokens" : usualReason, stop_sequence: null };
  events.push(
    namedEvent("message_delta", { delta, usage: { output_tokens: USAGE.outputTokens } }),
    namedEvent("message_stop", {}),
  );
  return events;
}

export const anthropic: Protocol = {
  path: "/v1/messages",
  env: (origin, key) => ({ ANTHROPIC_BASE_URL: origin, ANTHROPIC_API_KEY: key }),
  key: (headers) => (headers["x-api-key"] as string | undefined) ?? bearerToken(headers),
  read(body, headers) {
    demand(headers["anthropic-version"], "the anthropic-version header is required");
    demand(Number.isInteger(body.max_tokens), "max_tokens is required");
    for (const key of ["temperature", "top_p", "top_k"]) {
      demand(!(key in body), `${key} is not supported by this model`);
    }
    demand(!["any", "tool"].includes(body.tool_choice?.type), "a tool cannot be forced");
    const parts = [body, body.system, body.tools, ...body.messages.map((m: Json) => m.content)];
    const breakpoints = parts.flat().filter((part) => part?.cache_control);
    demand(breakpoints.length <= 4, "at most 4 blocks may have cache_control");

    const tools = (body.tools ?? []).map(({ name, description, input_schema }: Json) => ({
      name,
      description,
      schema: input_schema,
    }));
    return {
      system: textOf(body.system),
      tools,
      mayCallTools: tools.length > 0 && body.tool_choice?.type !== "none",
      entries: body.messages.flatMap(readMessage),
    };
  },
  stream,
  errorEvent: namedEvent("error", { error: { type: "overloaded_error", message: STREAM_ERROR } }),
  errorBody: (status, message) => ({
    type: "error",
    error: { type: ERROR_TYPES[status] ?? "api_error", message },
  }),
};
