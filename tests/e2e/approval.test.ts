/** Queries that wait for the user: in the AI SDK's flow, through /api/ask and in the terminal. */
import { lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { describe, expect, test } from "vitest";
import { makeUser } from "../support/accounts.ts";
import { runAssay, type Server } from "../support/assay.ts";
import {
  lastMessage,
  openChat,
  parseChunks,
  partsOf,
  proseOf,
  say,
  storedMessages,
} from "../support/chat.ts";
import { testFolder, testModel, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { type Call, commandCall, protocols, sqlCall } from "../support/model.ts";
import {
  ENDLESS_SQL,
  REVENUE_ROWS,
  REVENUE_SQL,
  revenueChartCall,
  useShop,
} from "../support/shop.ts";

const shop = useShop();
const env = { ASSAY_APPROVAL: "always" };
const COUNT_SQL = "SELECT count(*) FROM customers";
const done = { text: "Done." };

async function ask(server: Server, body: object = {}): Promise<Json> {
  return (await server.post("/api/ask", { chatId: "c", question: "Revenue?", ...body })).body;
}

function decide(server: Server, paused: Json, decision: object = { approved: true }) {
  const approvals = paused.approvals.map(({ id }: Json) => ({ id, ...decision }));
  return server.post("/api/ask", { chatId: "c", approvals });
}

describe.each(protocols)("with the AI SDK's client on %s", (protocol) => {
  test.each([true, false])("approved: %s", async (approved) => {
    const { model, server } = await shop.start({ protocol, env });
    const chat = openChat(server, {
      sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
    });
    model.enqueue(
      { calls: [commandCall("ls")] },
      { reasoning: "Hm.", text: "One moment.", calls: [sqlCall(REVENUE_SQL), revenueChartCall] },
      done,
      { text: "Bye." },
    );

    const paused = await say(chat, "Revenue?");
    expect((await storedMessages(server, chat.id)).at(-1)).toEqual(paused);
    const [part] = partsOf(paused, "tool-executeSQL");
    await chat.addToolApprovalResponse({ id: part.approval.id, approved, reason: "Because" });
    await expect
      .poll(() => [chat.status, lastMessage(chat).metadata.status])
      .toEqual(["ready", "complete"]);

    const reply = lastMessage(chat);
    expect([part.state, reply.id]).toEqual(["approval-requested", paused.id]);
    expect(partsOf(reply, "tool-executeSQL")).toMatchObject([
      approved ? { output: { rows: REVENUE_ROWS } } : { state: "output-denied" },
    ]);
    expect(reply.metadata).toMatchObject({ usage: { rounds: 3 }, approvals: [] });
    expect((await storedMessages(server, chat.id)).at(-1)).toEqual(reply);
    expect(proseOf(await say(chat, "Thanks"))).toBe("Bye.");
    expect(model.requests[3].entries.filter(({ kind }) => kind === "call")).toHaveLength(3);
  });
});

test("a viewer approves, but cannot slip SQL of their own in as an edit", async () => {
  const { model, server } = await shop.start({ env });
  const viewer = await makeUser(server);
  model.enqueue({ calls: [sqlCall(REVENUE_SQL)] }, done);
  const paused = await ask(viewer);
  const approval = { id: paused.approvals[0].id, approved: true };

  const refusals = [
    await decide(viewer, paused, { approved: true, sql: COUNT_SQL }),
    await viewer.post("/api/chat", {
      id: "c",
      messages: [{ role: "assistant", parts: [{ state: "approval-responded", approval }] }],
      edits: { [approval.id]: COUNT_SQL },
    }),
  ];
  for (const { status, body } of refusals)
    expect([status, body.error.message]).toEqual([403, "only editors may write SQL"]);
  expect((await decide(viewer, paused)).body.results[0].rows).toEqual(REVENUE_ROWS);
});

test("the request shows the SQL, its tables, the model's notes and the estimate", async () => {
  const { model, server } = await shop.start({ env });
  const input = {
    explanation: "Summing",
    sql: REVENUE_SQL,
    assumptions: ["Gross"],
    caveats: ["Open"],
  };
  model.enqueue({ calls: [{ name: "executeSQL", input }] }, done);

  const paused = await ask(server);
  const { body } = await decide(server, paused);

  expect(paused).toMatchObject({ status: "awaiting-approval", results: [], answer: /Approve/ });
  expect(paused.approvals).toMatchObject([
    {
      sql: REVENUE_SQL,
      tables: [expect.stringContaining("orders")],
      assumptions: ["Gross"],
      caveats: ["Open"],
      estimate: { rows: expect.any(Number), cost: expect.any(Number) },
    },
  ]);
  expect(body).toMatchObject({ results: [{ rows: REVENUE_ROWS }], assumptions: ["Gross"] });
  expect(model.requests[0].tools.map(({ name }) => name)).not.toContain("findValues");
});

test("an input that the client altered is ignored", async () => {
  const { model, server, chat } = await shop.start({ env });
  model.enqueue({ calls: [sqlCall(REVENUE_SQL)] }, done);
  const message = await say(chat, "Revenue?");
  const [part] = partsOf(message, "tool-executeSQL");
  Object.assign(part, { state: "approval-responded", input: { sql: COUNT_SQL } });
  part.approval.approved = true;

  const body = JSON.stringify({ id: chat.id, messages: [message] });
  const chunks = parseChunks(
    await (await server.fetch("/api/chat", { method: "POST", body })).text(),
  );

  expect(chunks.find(({ type }) => type === "tool-output-available").output.sql).toBe(REVENUE_SQL);
});

test("an edit runs instead, through the gateway, and the model is told", async () => {
  const { model, server } = await shop.start({ env });
  model.enqueue({ calls: [sqlCall(REVENUE_SQL)] }, { calls: [sqlCall(REVENUE_SQL)] }, done);

  const refused = await decide(server, await ask(server), {
    approved: true,
    sql: "DELETE FROM orders",
  });
  const edited = await decide(server, refused.body, { approved: true, sql: COUNT_SQL });

  expect(refused.body).toMatchObject({ status: "awaiting-approval", results: [] });
  expect(edited.body.results).toMatchObject([{ sql: COUNT_SQL, rows: [["3"]] }]);
  expect(model.requests[2].results[0]).toContain(`edited the query to:\n${COUNT_SQL}`);
  expect(await shop.database().query("SELECT count(*) FROM orders")).toEqual([["5"]]);
});

test("a rejection's reason goes to the model, and nothing runs", async () => {
  const { model, server } = await shop.start({ env });
  model.enqueue({ calls: [sqlCall(ENDLESS_SQL)] }, done);

  const { body } = await decide(server, await ask(server), { approved: false, reason: "Too slow" });

  expect(body).toMatchObject({ status: "complete", results: [] });
  expect(model.requests[1].results[0]).toContain("rejected this query: Too slow");
});

test.each([{}, { ASSAY_MAX_ROWS: "77" }])(
  "it survives a crash, and settings of %j",
  async (changed) => {
    const home = testFolder();
    const { model, server, settings } = await shop.start({ env, home });
    model.enqueue(
      { reasoning: "Hm.", calls: [sqlCall(REVENUE_SQL)] },
      { text: "March 2026: 1207.25." },
    );
    const paused = await ask(server);
    await server.kill();

    const { body } = await decide(
      await testServer({ env: { ...settings, ...changed }, home }),
      paused,
    );

    expect(body).toMatchObject({ results: [{ rows: REVENUE_ROWS }], confidence: "high" });
    expect(model.requests[1].raw).toContain("1207.25");
  },
);

test("it must be answered whole, rightly and once", async () => {
  const { model, server } = await shop.start({ env });
  model.enqueue({ calls: [sqlCall(REVENUE_SQL), sqlCall(COUNT_SQL)] }, done);
  const paused = await ask(server);

  const partial = await decide(server, { approvals: paused.approvals.slice(1) });
  const guessed = await decide(server, { approvals: [{ id: "x" }] });
  const vague = await decide(server, paused, { approved: "yes" });
  const whole = await decide(server, paused);
  const again = await decide(server, paused);

  expect([partial, guessed, vague, whole, again].map(({ status }) => status)).toEqual([
    409, 409, 400, 200, 409,
  ]);
  expect(whole.body.results).toHaveLength(2);
});

test("a new question abandons it", async () => {
  const { model, server } = await shop.start({ env });
  model.enqueue({ calls: [sqlCall(REVENUE_SQL)] }, done);
  const paused = await ask(server);

  expect(await ask(server, { question: "Never mind" })).toMatchObject({ answer: "Done." });
  expect((await decide(server, paused)).status).toBe(409);
});

test("a query that fails its plan goes back to the model, and none of its reply runs", async () => {
  const { model, server } = await shop.start({ env });
  model.enqueue({ calls: [sqlCall(REVENUE_SQL), sqlCall("SELECT totl FROM orders")] }, done);

  expect(await ask(server)).toMatchObject({ status: "complete", results: [] });
  expect(model.requests[1].results).toEqual([
    expect.stringContaining("not run"),
    expect.stringContaining("totl"),
  ]);
});

test.each([
  ["PostgreSQL", () => shop.env(), ENDLESS_SQL],
  ["SQLite", () => ({}), "SELECT count(*) FROM orders a, orders b"],
])("costly lets cheap queries pass on %s", async (_, source, costly) => {
  const model = await testModel();
  const server = await testServer({ env: { ...source(), ...model.env, ASSAY_APPROVAL: "costly" } });
  model.enqueue({ calls: [sqlCall(COUNT_SQL)] }, { calls: [sqlCall(costly)] });

  expect(await ask(server)).toMatchObject({
    results: [{ sql: COUNT_SQL }],
    approvals: [{ sql: costly }],
  });
});

test.each([
  ["y\r\n", 0, /1207\.25[^]*Done/],
  ["what\nNo\n", 0, /^Done/],
  [`e\nSELECT count(*) AS n\nFROM customers\n\n`, 0, /n\n-+\n3\n[^]*Done/],
  ["", 1, /^$/],
])("the terminal takes %j", async (input, status, stdout) => {
  const model = await testModel();
  model.enqueue({ calls: [sqlCall(REVENUE_SQL)] }, done);

  const outcome = await runAssay(["ask", "Revenue?"], {
    env: { ...shop.env(), ...model.env, ...env },
    input,
  });

  expect(outcome).toMatchObject({ status, stdout: expect.stringMatching(stdout) });
  expect(outcome.stderr).toMatch(/needs your approval[^]*date_trunc[^]*Reads: .*orders[^]*cost/);
});

test("a misspelt setting is an error, not a silent never", async () => {
  expect(await runAssay(["serve"], { env: { ASSAY_APPROVAL: "allways" } })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/ASSAY_APPROVAL.*always/),
  });
});

describe("a pause", () => {
  test("keeps the draft that stands if its correction fails", async () => {
    const { model, server } = await shop.start({ env });
    const draft = "There are 77 customers.";
    model.enqueue(
      { text: draft },
      { calls: [sqlCall(COUNT_SQL)] },
      { fail: { status: 400, message: "No." } },
    );

    const { body } = await decide(server, await ask(server));

    expect(body).toMatchObject({ status: "complete", answer: draft, confidence: "low" });
  });

  test("keeps the news that the model's text was withdrawn", async () => {
    const { model, server } = await shop.start({ env });
    model.enqueue({ text: "There are 77 customers.", calls: [sqlCall(REVENUE_SQL)] }, done);

    await decide(server, await ask(server), { approved: true, sql: COUNT_SQL });

    expect(model.requests[1].results[0]).toMatch(/does not see your text[^]*edited the query/);
  });

  test("keeps the warnings of a result that was charted before it", async () => {
    const { model, server } = await shop.start({ env: { ...env, ASSAY_MAX_ROWS: "2" } });
    model.enqueue(
      { calls: [sqlCall(REVENUE_SQL), revenueChartCall] },
      { calls: [sqlCall(COUNT_SQL)] },
      done,
    );

    const { body } = await decide(server, (await decide(server, await ask(server))).body);

    expect(body).toMatchObject({
      confidence: "medium",
      warnings: [{ code: "truncated", result: "r1" }],
    });
  });

  async function restartWith(before: object, calls: Call[], after: object) {
    const home = testFolder();
    const { model, server, settings } = await shop.start({ env: { ...before }, home });
    model.enqueue({ calls }, done);
    const paused = await ask(server);
    await server.stop();
    const restarted = await testServer({ env: { ...settings, ...after }, home });
    return { model, reply: await decide(restarted, paused) };
  }

  test("brings no value into private mode", async () => {
    const calls = [sqlCall("SELECT id FROM customers WHERE name = 'Zoë'")];

    const { model, reply } = await restartWith(env, calls, { ASSAY_PRIVATE: "true" });

    expect(reply.body.error).toMatchObject({ code: "conflict", hint: "Ask the question again." });
    expect(model.requests).toHaveLength(1);
  });

  test("lets no unseen query run once all need approval", async () => {
    const calls = [sqlCall("SELECT 1"), sqlCall(COUNT_SQL)];
    const costly = { ASSAY_APPROVAL: "costly", ASSAY_APPROVAL_COST: "1" };

    const { reply } = await restartWith(costly, calls, env);

    expect(reply.body.results).toMatchObject([{ sql: COUNT_SQL }]);
  });

  test("cannot be answered without naming its chat", async () => {
    const { server } = await shop.start({ env });

    const { body } = await server.post("/api/ask", { approvals: [{ id: "x", approved: true }] });

    expect(body.error).toMatchObject({ code: "invalid", message: expect.stringMatching(/chatId/) });
  });
});
