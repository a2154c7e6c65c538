/** What OpenAI's two protocols have in common. */
import type { Json } from "../json.ts";
import { bearerToken, type Protocol } from "./protocol.ts";
import type { Conversation } from "./script.ts";

const ERROR_CODES: Record<number, string> = {
  401: "invalid_api_key",
  404: "model_not_found",
  429: "rate_limit_exceeded",
};

export const openaiBasics: Pick<Protocol, "key" | "errorBody"> = {
  key: bearerToken,
  errorBody: (status, message) => ({
    error: {
      message,
      type: status < 500 ? "invalid_request_error" : "server_error",
      param: null,
      code: ERROR_CODES[status] ?? null,
    },
  }),
};

export function readTools(
  functions: Json[],
  choice: Json,
): Pick<Conversation, "tools" | "mayCallTools"> {
  return {
    tools: functions.map(({ name, description, parameters }) => ({
      name,
      description,
      schema: parameters,
    })),
    mayCallTools: functions.length > 0 && choice !== "none",
  };
}
