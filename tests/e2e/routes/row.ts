/** A row of the table of routes: the least role that may call one, and a request that works. */
import { randomUUID } from "node:crypto";
import type { Caller, Role, User } from "../../support/accounts.ts";
import type { Json } from "../../support/json.ts";
import type { MockModel } from "../../support/model.ts";

export interface Scene {
  admin: Caller;
  /** Who the request is made for. Whatever it names is theirs. */
  user: User;
  model: MockModel;
  /** A database that may be added at run time. */
  url: string;
}

export interface Request {
  /** What stands in the path's braces. */
  id?: string;
  query?: string;
  /** JSON, unless it is a string. */
  body?: Json;
  headers?: Record<string, string>;
}

export interface Row {
  role: Role | "anyone";
  status: number;
  prepare?(scene: Scene): Request | Promise<Request>;
  /** The status for another user who sends the same request, where it names what one user owns. */
  stranger?: number | ((role: Role) => number | undefined);
}

export type Rows = Record<string, Row>;

export const SQL = "SELECT count(*) AS n FROM orders";
export const fresh = () => `x${randomUUID().slice(0, 8)}`;
export const sending = (body: Json) => () => ({ body });
export const plus =
  (prepare: (scene: Scene) => Promise<Request>, body: (scene: Scene) => Json) =>
  async (scene: Scene) => ({ ...(await prepare(scene)), body: body(scene) });

/** Its one answer has the result r1. */
export async function aChat({ user }: Scene): Promise<{ id: string; messageId: string }> {
  const id = fresh();
  await user.post("/api/ask", { chatId: id, question: "How many?" });
  return { id, messageId: (await user.get(`/api/chats/${id}`)).body.messages[1].id };
}
