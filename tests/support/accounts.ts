/** Users, and clients that act as them. */
import { randomUUID } from "node:crypto";
import { type JsonReply, readJson, type Server } from "./assay.ts";
import type { Json } from "./json.ts";

export type Role = "viewer" | "editor" | "administrator";

export interface UserFields {
  /** A new one by default. */
  name?: string;
  /** A viewer by default. */
  role?: Role;
  /** None by default, since hashing one takes time. */
  password?: string;
  sources?: string[];
  databaseRole?: string;
  dailyTokens?: number;
}

/** The server as somebody sees it, so it fits wherever a `Server` does. */
export interface Caller extends Server {
  send(method: string, path: string, body?: unknown): Promise<JsonReply>;
}

export interface User extends Caller {
  name: string;
  tokenId: string;
}

/** Sends these headers in place of the administrator's token. With none, it is a stranger. */
export function withHeaders(server: Server, headers: Record<string, string> = {}): Caller {
  const request = (path: string, init: RequestInit = {}) =>
    fetch(server.url + path, { ...init, headers: { ...headers, ...init.headers } });
  const send = (method: string, path: string, body?: unknown) =>
    request(path, {
      method,
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    }).then(readJson);

  return {
    ...server,
    headers,
    fetch: request,
    send,
    get: (path) => send("GET", path),
    post: (path, body) => send("POST", path, body),
  };
}

/** Also gives a user's client for another replica, or for a restarted server. */
export function withToken(server: Server, token: string): Caller {
  return { ...withHeaders(server, { authorization: `Bearer ${token}` }), token };
}

function bodyOf({ status, body }: JsonReply): Json {
  if (status >= 300) throw new Error(`${status} ${JSON.stringify(body)}`);
  return body;
}

/** Makes a user with an API token, and gives a client that sends it. */
export async function makeUser(server: Server, fields: UserFields = {}): Promise<User> {
  const name = fields.name ?? `user-${randomUUID().slice(0, 8)}`;
  bodyOf(await server.post("/api/users", { ...fields, name }));
  const { id, token } = bodyOf(await server.post("/api/tokens", { user: name }));
  return { ...withToken(server, token), name, tokenId: id };
}

/** The Cookie header that a browser would send after this reply. */
export function cookiesOf({ headers }: { headers: Headers }): string {
  return headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");
}

/** Gives a client that sends the session's cookie. */
export async function signIn(
  server: Server,
  credentials: { token: string } | { name: string; password: string },
): Promise<Caller> {
  const reply = await withHeaders(server).post("/api/signin", credentials);
  bodyOf(reply);
  return withHeaders(server, { cookie: cookiesOf(reply) });
}
