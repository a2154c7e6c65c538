/** What happens to an answer after the model writes it: figures, one correction, and confidence. */
import { describe, expect, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import { partsOf, proseOf, say, storedMessages } from "../support/chat.ts";
import { testFolder, testModel, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { protocols, sqlCall, type Step } from "../support/model.ts";
import { REVENUE_SQL, revenueChartCall, useShop } from "../support/shop.ts";

const shop = useShop();
const query = { calls: [sqlCall(REVENUE_SQL)] };
const RIGHT = "😀 March 2026 brought in $1,207.25.";
const WRONG = "March 2026 brought in $1,270.25.";

async function ask(steps: Step[], env = {}) {
  const { model, server } = await shop.start({ env });
  model.enqueue(...steps);
  const { body } = await server.post("/api/ask", { question: "Revenue by month?" });
  return { model, server, body };
}

const statuses = (body: Json) => body.figures.map((figure: Json) => figure.status);

describe("figures", () => {
  test("are traced to their cells, with no further round", async () => {
    const { body } = await ask([query, { text: RIGHT }]);

    expect(body).toMatchObject({ answer: RIGHT, confidence: "high", usage: { rounds: 2 } });
    expect(body.figures).toMatchObject([
      { text: "$1,207.25", status: "supported", result: "r1", row: 2, column: 1 },
    ]);
    expect([...RIGHT].slice(body.figures[0].offset).join("")).toBe("$1,207.25.");
  });

  test.each(protocols)("get one correction on %s, which supersedes the draft", async (protocol) => {
    const { model, server, chat } = await shop.start({ protocol });
    model.enqueue(query, { reasoning: "Hm.", text: WRONG }, { text: RIGHT }, { text: "Bye." });

    const reply = await say(chat, "Revenue by month?");
    const stored = (await storedMessages(server, chat.id)).at(-1);

    expect(model.requests[2].question).toContain("$1,270.25");
    expect(reply.parts.slice(-4).map((part: Json) => part.text ?? part.type)).toEqual([
      WRONG,
      "data-superseded",
      "step-start",
      RIGHT,
    ]);
    expect(statuses(reply.metadata)).toEqual(["supported"]);
    expect(proseOf(stored)).toBe(RIGHT);
    expect(partsOf(stored, "data-superseded")).toEqual([]);
    expect(proseOf(await say(chat, "Thanks"))).toBe("Bye.");
  });

  test("that are still wrong stay marked, with low confidence", async () => {
    const { body, model } = await ask([query, { text: WRONG }, { text: WRONG }]);

    expect(body).toMatchObject({ answer: WRONG, confidence: "low" });
    expect(statuses(body)).toEqual(["unsupported"]);
    expect(model.requests).toHaveLength(3);
  });

  test("may be corrected with a further query", async () => {
    const { body } = await ask([
      { text: "There are 7 customers." },
      { calls: [sqlCall("SELECT count(*) AS customers FROM customers")] },
      { text: "There are 3 customers." },
    ]);

    expect(body).toMatchObject({ answer: "There are 3 customers.", confidence: "high" });
  });

  test.each<Step[]>([
    [{ fail: { status: 400, message: "No." } }],
    [{ text: "March 2026 bro", ending: "cut" }],
    [{}, {}],
  ])("keep their draft, marked, if the correction fails (%#)", async (...failure) => {
    const { body, server, model } = await ask([query, { text: WRONG }, ...failure]);

    expect(body).toMatchObject({ status: "complete", answer: WRONG, confidence: "low" });
    expect(proseOf((await storedMessages(server, body.chatId)).at(-1))).toBe(WRONG);
    model.enqueue({ text: "Fine." });
    expect((await server.post("/api/ask", { question: "Hi", chatId: body.chatId })).status).toBe(
      200,
    );
  });

  test.each([
    [RIGHT, true],
    [WRONG, false],
  ])("that come with a call are checked too: %s", async (text, stays) => {
    const { body, model, server } = await ask([
      query,
      { text, calls: [revenueChartCall] },
      { text: "Here it is." },
    ]);

    const stored = (await storedMessages(server, body.chatId)).at(-1);
    expect(proseOf(stored)).toBe(`${stays ? text : ""}Here it is.`);
    expect(model.requests[2].results[0].includes("does not see your text")).toBe(!stays);
    expect(body).toMatchObject({ figures: [], charts: [{ result: "r1" }] });
  });

  test("are marked and not corrected when no step is left", async () => {
    const { body } = await ask([query, { text: WRONG }], { ASSAY_MAX_STEPS: "2" });

    expect(statuses(body)).toEqual(["unsupported"]);
  });

  test("may come from an earlier turn's result", async () => {
    const { body, model, server } = await ask([query, { text: RIGHT }]);
    model.enqueue({ text: "February 2026 brought in $45.50." });

    const next = await server.post("/api/ask", { question: "And February?", chatId: body.chatId });

    expect(next.body.figures).toMatchObject([{ status: "supported", result: "r1", row: 1 }]);
    expect(next.body.confidence).toBe("high");
  });

  test("are marked in the terminal, which never shows the draft", async () => {
    const model = await testModel();
    model.enqueue(query, { text: "It was $999.99." }, { text: WRONG });

    const { stdout } = await runAssay(["ask", "Revenue?"], {
      env: { ...shop.env(), ...model.env },
    });

    expect(stdout).toContain("$1,270.25 [unsupported].");
    expect(stdout).toMatch(/found in the results: 0 of 1\. Confidence: low/);
    expect(stdout).not.toContain("999.99");
  });
});

describe("warnings", () => {
  const INFLATED =
    "SELECT sum(o.total) AS revenue FROM orders o JOIN orders other ON other.customer_id = o.customer_id";
  const REPAIRED = "SELECT sum(total) AS revenue FROM orders";

  test("reach the model, and the answer if they remain", async () => {
    const { body, model } = await ask([{ calls: [sqlCall(INFLATED)] }, { text: "Here it is." }]);

    expect(model.requests[1].results[0]).toContain("Warning (fan_out)");
    expect(body).toMatchObject({
      confidence: "low",
      warnings: [{ code: "fan_out", result: "r1" }],
    });
  });

  test("are gone once the model has repaired its query", async () => {
    const { body } = await ask([
      { calls: [sqlCall(INFLATED)] },
      { calls: [sqlCall(REPAIRED)] },
      { text: "Revenue is $1,372.75." },
    ]);

    expect(body).toMatchObject({ confidence: "high", warnings: [] });
  });

  test("remain if the answer still quotes the inflated figure", async () => {
    const { body } = await ask([
      { calls: [sqlCall(INFLATED)] },
      { calls: [sqlCall(REPAIRED)] },
      { text: "Revenue is $2,645.40." },
    ]);

    expect(body).toMatchObject({ confidence: "low", warnings: [{ code: "fan_out" }] });
  });
});

test("an answer carries the assumptions and caveats of its queries", async () => {
  const notes = { assumptions: ["Revenue is gross", "Revenue is gross"], caveats: "March is open" };
  const call = {
    name: "executeSQL",
    input: { explanation: "Summing", sql: REVENUE_SQL, ...notes },
  };

  const { body } = await ask([{ calls: [call] }, { text: "It grew." }]);

  expect(body).toMatchObject({ assumptions: ["Revenue is gross"], caveats: ["March is open"] });
});

test("declining rests on no result, and has no confidence", async () => {
  const { body, model } = await ask([{ text: "The data cannot tell: it has no costs." }]);

  expect(model.requests[0].system).toContain("the data cannot tell");
  expect(body).toMatchObject({ status: "complete", confidence: "none", figures: [] });
});

test.each(protocols)(
  "askUser ends the turn on %s, and the reply goes on from it",
  async (protocol) => {
    const { model, chat } = await shop.start({ protocol });
    const input = { explanation: "Asking", question: "By what?", choices: ["Revenue", "Orders"] };
    model.enqueue({ calls: [{ name: "askUser", input }] }, { text: "Zoë." });

    const asked = await say(chat, "Who is the best customer?");
    await say(chat, "Orders");

    expect(proseOf(asked)).toBe("By what?");
    expect(asked.metadata).toMatchObject({ mode: "question", suggestions: ["Revenue", "Orders"] });
    expect(model.requests[1].entries.map((entry) => entry.kind)).toEqual([
      "user",
      "call",
      "result",
      "user",
    ]);
  },
);

test("a verified query guides the model, and labels only an answer that ran it", async () => {
  const model = await testModel();
  const server = await testServer({ env: model.env });
  const question = "What is the revenue by month?";
  const verified = (await (await testServer()).post("/api/ask", { question })).body.results[0].sql;
  const answer = async (sql: string, replies = [{ text: "Here it is." }]) => {
    model.enqueue({ calls: [sqlCall(sql)] }, ...replies);
    return (await server.post("/api/ask", { question: "Monthly sales?" })).body;
  };

  const same = await answer(`  ${verified.trim().replaceAll("\n", "\n  ")};`);
  const changed = await answer(`SELECT * FROM (${verified}) LIMIT 3`);
  const invented = await answer(verified, Array(2).fill({ text: "It was $987,654,321.09." }));

  expect(model.requests[0].system).toContain(question);
  expect(same.verifiedQuery).toMatchObject({ question, path: expect.stringMatching(/^queries\//) });
  expect([changed.verifiedQuery, invented.verifiedQuery]).toEqual([undefined, undefined]);
});

test("an answer given after its last query failed is not of high confidence", async () => {
  const failing = { calls: [sqlCall("SELECT margin FROM orders")] };

  const unmended = await ask([query, failing, { text: "Margins look fine." }]);
  const mended = await ask([failing, query, { text: "Revenue grew." }]);

  expect([unmended.body.confidence, mended.body.confidence]).toEqual(["medium", "high"]);
});

const askCall = (question: string, choices: string[] = []) => ({
  name: "askUser",
  input: { explanation: "Asking", question, choices },
});

test("of two questions back the first is asked, with all its choices, and the model is told", async () => {
  const choices = [..."abcdefghijkl"];
  const { body, model, server } = await ask([
    { calls: [askCall("Which?", choices), askCall("When?")] },
    { text: "Fine." },
  ]);

  await server.post("/api/ask", { question: "a", chatId: body.chatId });

  expect(body).toMatchObject({ answer: expect.stringMatching(/^Which\?/), suggestions: choices });
  expect(model.requests[1].raw).toContain("one question at a time");
});

test("the terminal says how to reply to a question back", async () => {
  const model = await testModel();
  const options = { env: { ...shop.env(), ...model.env }, home: testFolder() };
  model.enqueue({ calls: [askCall("By what?")] }, { text: "Zoë." });

  const { stderr } = await runAssay(["ask", "Best customer?"], options);
  await runAssay(["ask", "--chat", /--chat (\w+)/.exec(stderr)![1], "Orders"], options);

  expect(model.requests[1].raw).toContain("Best customer?");
});

test("an apostrophe in a comment does not pass another literal off as the verified one", async () => {
  const sql = "SELECT count(*) /* Zoë's */ FROM customers WHERE name = 'Zoë'";
  const catalog = testFolder({
    "tables/customers.yaml": "name: customers\ncolumns:\n  - name: name\n",
    "queries/zoe.yaml": `question: How many are called Zoë?\nsql: |\n  ${sql}\n`,
  });
  const label = async (ran: string) =>
    (await ask([{ calls: [sqlCall(ran)] }, { text: "So." }], { ASSAY_CATALOG: catalog })).body
      .verifiedQuery?.path;

  expect(await label(sql)).toBe("queries/zoe.yaml");
  expect(await label(sql.replace("'Zoë'", "'zoë'"))).toBeUndefined();
});
