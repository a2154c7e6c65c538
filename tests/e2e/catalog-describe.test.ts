import { expect, test } from "vitest";
import { runAssay, startAssay } from "../support/assay.ts";
import { sqliteDatabase, workplace } from "../support/curate.ts";
import { testFolder, testModel } from "../support/fixtures.ts";
import { type ModelRequest, type ProtocolName, protocols } from "../support/model.ts";
import type { Environment } from "../support/process.ts";

const SHOP = `
  CREATE TABLE users (id integer PRIMARY KEY, tier text, password text, joined date);
  INSERT INTO users VALUES (1, 'platinum', 'x', '2019-04-05')`;
const WIDE = `CREATE TABLE wide (${Array.from({ length: 240 }, (_, i) => `c${i} int`).join()})`;

const wanted = ({ question }: ModelRequest) =>
  question.match(/^\{.*\}$/gm)!.map((line) => JSON.parse(line) as { column?: string });

const describeAll = (request: ModelRequest) => ({
  text: wanted(request)
    .map((item) => JSON.stringify({ ...item, description: `About ${item.column ?? "it"}.` }))
    .join("\n"),
});

async function setUp(sql: string, files?: Record<string, string>, protocol?: ProtocolName) {
  const model = await testModel(protocol);
  const place = workplace((await sqliteDatabase(sql)).readerUrl, files);
  const start = (command: string, env: Environment = {}, ...args: string[]) =>
    startAssay(["catalog", command, "--describe", ...args], {
      env: { ...place.env, ...model.env, ...env },
    });
  const drafts = () => Object.values(place.files()).join().split("_draft: true").length - 1;
  return { model, place, start, drafts };
}

test.each(protocols)("over %s, init drafts what is missing, once", async (protocol) => {
  const { model, place, start, drafts } = await setUp(SHOP, {}, protocol);
  model.enqueue(describeAll);

  expect(await start("init").ended).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Drafted 4 descriptions"),
  });
  expect(place.read("tables/users.yaml")).toMatch(
    /^name: users\ndescription: About it.\ndescription_draft: true\n/,
  );
  expect(drafts()).toBe(4);
  // A draft is read by people who get no sampled value, so it is written without them.
  expect(place.read("tables/users.yaml")).toMatch(/platinum[^]*2019-04-05/);
  expect(model.requests[0]?.raw).not.toMatch(/platinum|2019-04-05/);
  expect(await place.findings()).toEqual([]);
  expect((await start("sync").ended).status).toBe(0);
  expect(model.requests).toHaveLength(1);
});

test("nothing hidden is sent, nor in private any value, and the instructions can be replaced", async () => {
  const users = `name: users
description: Whose password we keep.
columns:
  - {name: id, description: Mine.}
  - {name: tier, enum_values: [platinum]}
  - {name: joined, sampled: {min: 2019-04-05, max: 2019-04-05}}
  - {name: password}
  - {name: salary, hidden: true}
`;
  const { model, place, start } = await setUp(
    `${SHOP}; ALTER TABLE users ADD salary int; CREATE TABLE vault (owner int REFERENCES users)`,
    { "tables/users.yaml": users, "tables/vault.yaml": "name: vault\nhidden: true\n" },
  );
  const unasked = ["id", "password", "salary", undefined].map((column) =>
    JSON.stringify({ table: "users", column, description: "Unasked." }),
  );
  model.enqueue((request) => ({ text: [describeAll(request).text, ...unasked] }));
  const ASSAY_PROMPTS = testFolder({ "describe.md": "Be brief." });

  expect((await start("sync", { ASSAY_PRIVATE: "true", ASSAY_PROMPTS }).ended).status).toBe(0);
  expect(model.requests[0]?.system).toBe("Be brief.");
  expect(model.requests[0]?.raw).not.toMatch(/password|salary|vault|platinum|2019/);
  expect(wanted(model.requests[0]).map((item) => item.column)).toEqual(["tier", "joined"]);
  expect(place.read("tables/users.yaml")).toContain("description: About tier.");
  expect(place.read("tables/users.yaml")).not.toContain("Unasked");
});

test("what is sound in a fenced, broken and cut reply is kept, as text", async () => {
  const { model, place, start, drafts } = await setUp(SHOP);
  const hostile = 'x: {y} "z"\nhidden: true # &a';
  model.enqueue({
    ending: "length",
    text: `Here's "one {:\n\`\`\`json\n[{"table": "users", "column": "id", "description": "open},
      {"table": "users", "column": "invented", "description": "No."},
      {"table": "USERS",\n"column": "Tier", "description": ${JSON.stringify(hostile)}},
      {"table": "users", "description": ["No."]},
      {"table": "users", "column": "joined", "description": "Cut sh`,
  });

  expect(await start("init").ended).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Still missing: 3. Run `assay catalog sync --describe`"),
  });
  expect(drafts()).toBe(1);
  expect(place.read("tables/users.yaml")).toContain(`: 'x: {y} "z" hidden: true # &a'\n`);
});

test("a description written while the model works is kept", async () => {
  const { model, place, start, drafts } = await setUp(SHOP);
  model.enqueue((request) => {
    place.rewrite("tables/users.yaml", (text) => `description: Just now.\n${text}`);
    return describeAll(request);
  });

  expect((await start("init").ended).status).toBe(0);
  expect(place.read("tables/users.yaml")).toMatch(/^description: Just now.\nname/);
  expect(drafts()).toBe(3);
});

test("a failure keeps the drafts so far, and sync goes on from them", async () => {
  const { model, start, drafts } = await setUp(WIDE);
  model.enqueue(describeAll);
  model.always({ fail: { status: 400, message: "Out of credit" } });
  const { status, stdout } = await start("init", {}, "--json").ended;

  expect(status).toBe(1);
  expect(drafts()).toBeGreaterThan(0);
  expect(JSON.parse(stdout)).toMatchObject({
    drafted: drafts(),
    error: { hint: expect.stringContaining("sync --describe") },
  });
  model.always(describeAll);
  expect((await start("sync").ended).status).toBe(0);
  expect(drafts()).toBe(241);
  expect(Math.max(...model.requests.map((request) => wanted(request).length))).toBeLessThan(55);
});

test("four requests run at once, and an interrupt keeps what has arrived", async () => {
  const { model, start, drafts } = await setUp(WIDE);
  model.enqueue(describeAll);
  model.always({ text: "{", ending: "hang" });
  const running = start("init");
  await expect.poll(() => model.requests.length).toBe(5);
  running.child.kill("SIGINT");

  expect(await running.ended).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/interrupted[^]*sync --describe/),
  });
  expect(model.requests).toHaveLength(5);
  expect(drafts()).toBe(wanted(model.requests[0]).length);
});

test("a model that never follows the format is given up on", async () => {
  const { model, start } = await setUp(WIDE);
  model.always({ text: "I would rather not." });

  expect(await start("init").ended).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("hold no description"),
  });
  expect(model.requests.length).toBeLessThan(8);
});

test("with no model, nothing is written", async () => {
  const { place } = await setUp(SHOP);

  expect(await runAssay(["catalog", "init", "--describe"], { env: place.env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--describe needs a model"),
  });
  expect(place.files()).toEqual({});
});
