/** Every route against no credentials, a wrong token, each role and another user's ids. */
import { readFileSync } from "node:fs";
import { Validator } from "@seriousme/openapi-schema-validator";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import {
  type Caller,
  makeUser,
  type Role,
  type User,
  withHeaders,
  withToken,
} from "../support/accounts.ts";
import { startServer } from "../support/assay.ts";
import type { Json } from "../support/json.ts";
import { type MockModel, sqlCall, startModel } from "../support/model.ts";
import { useShop } from "../support/shop.ts";
import { readDocument } from "./routes/openapi.ts";
import type { Request, Rows } from "./routes/row.ts";

const files = import.meta.glob("./routes/*.rows.ts", { eager: true, import: "rows" });
const table: Rows = Object.assign({}, ...Object.values(files));
const ROLES: Role[] = ["viewer", "editor", "administrator"];
const shop = useShop();
const users = {} as Record<Role, User>;
const others = {} as Record<Role, User>;
let model: MockModel, admin: Caller, document: Json, api: ReturnType<typeof readDocument>;

beforeAll(async () => {
  model = await startModel();
  model.always(({ results }) =>
    results.length ? { text: "There are 5." } : { calls: [sqlCall("SELECT count(*) FROM orders")] },
  );
  const env = { ASSAY_ALLOWED_HOSTS: "127.0.0.1", ASSAY_SECRET_KEY: "k".repeat(32) };
  const server = await startServer({ env: { ...shop.env(), ...model.env, ...env } });
  admin = withToken(server, server.token);
  for (const role of ROLES) {
    users[role] = await makeUser(server, { role });
    others[role] = await makeUser(server, { role });
  }
  document = (await admin.get("/api/openapi.json")).body;
  api = readDocument(document);
});

afterAll(async () => {
  await admin.stop();
  await model.stop();
});

test("the table and the OpenAPI document have exactly the server's routes", () => {
  const source = readFileSync(new URL("../../web/api/route_table.c", import.meta.url), "utf8");
  const served = [...source.matchAll(/"([A-Z]+)",\s*"(\/[^"]*)"/g)]
    .map(([, method, pattern]) => `${method} ${pattern.replace("**", "*")}`)
    .sort();
  const patterns = (routes: object) =>
    Object.keys(routes)
      .map((route) => route.replace(/\{\w+\}/, "*"))
      .sort();

  expect(served).toHaveLength(source.match(/\broute_\w+/g)!.length);
  expect(patterns(table)).toEqual(served);
  expect(patterns(api.operations)).toEqual(served);
});

test("the document is valid OpenAPI, and its operations have distinct ids", async () => {
  const ids = Object.values(api.operations).map(({ operationId }) => operationId);

  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });
  expect(new Set(ids).size).toBe(ids.length);
  expect(document.info.version).toBe((await admin.get("/api/status")).body.version);
});

describe.each(Object.entries(table))("%s", (route, row) => {
  const allowed = ROLES.slice(Math.max(0, ROLES.indexOf(row.role as Role)));
  const prepare = async (user: User): Promise<Request> =>
    (await row.prepare?.({ admin, user, model, url: shop.database().url })) ?? {};

  async function call(caller: Caller, { id, query = "", body, headers }: Request) {
    const [method, path] = route.split(" ") as [string, string];
    const response = await caller.fetch(`${path.replace(/\{\w+\}/, id!)}?${query}`, {
      method,
      headers,
      body: typeof body === "string" ? body : JSON.stringify(body),
      redirect: "manual",
    });
    return { status: response.status, body: await api.expectReply(route, response) };
  }

  test("lets in exactly whom it should", async () => {
    const request = await prepare(users[allowed[0]]);
    const statusFor = async (caller: Caller) => (await call(caller, request)).status;
    const withoutUser = row.role === "anyone" ? row.status : 401;

    expect(api.operations[route]["x-role"]).toBe(row.role);
    api.expectRequest(route, request.query ?? "", request.body);
    expect(await statusFor(withHeaders(admin))).toBe(withoutUser);
    expect(await statusFor(withToken(admin, `${users.administrator.token}x`))).toBe(withoutUser);
    expect(await statusFor(withHeaders(admin, { cookie: "assay_signin=x" }))).toBe(withoutUser);
    for (const role of ROLES.filter((role) => !allowed.includes(role)))
      expect(await statusFor(users[role]), role).toBe(403);
  });

  test.each(allowed)("serves a user who is %s, and no one else in their name", async (role) => {
    const request = await prepare(users[role]);

    for (const other of allowed) {
      const status = typeof row.stranger === "function" ? row.stranger(other) : row.stranger;
      if (status) expect((await call(others[other], request)).status, other).toBe(status);
    }
    const { status, body } = await call(users[role], request);

    expect(status, JSON.stringify(body)).toBe(row.status);
    expect(body?.stopped).not.toBe(false);
  });
});
