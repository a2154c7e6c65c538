/** assay eval, with a scripted model. */
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runAssay, startAssay } from "../support/assay.ts";
import { testDatabase, testFolder, testModel, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { MODEL_KEY, type Reply, sqlCall } from "../support/model.ts";
import { hasShared, sharedPath } from "../support/paths.ts";
import { freePort } from "../support/ports.ts";
import type { Environment } from "../support/process.ts";
import { useShop } from "../support/shop.ts";

const shop = useShop();
const COUNT = { question: "How many orders?", sql: "SELECT count(*) FROM orders" };
const NAMES = { question: "Who are the customers?", sql: "SELECT name FROM customers ORDER BY id" };
const BACKWARDS = "SELECT id, name FROM customers ORDER BY id DESC";

function lines(...questions: object[]): string {
  return questions.map((question) => `${JSON.stringify(question)}\n`).join("");
}

function answer(sql: string, text = "See the table."): Reply[] {
  return [{ calls: [sqlCall(sql)] }, { text }];
}

async function setUp(questions: string, files: Record<string, string> = {}) {
  const model = await testModel();
  const home = testFolder({ "q.jsonl": questions, ...files });
  const options = (env?: Environment) => ({ home, env: { ...shop.env(), ...model.env, ...env } });
  const run = (args: string[] = [], env?: Environment) =>
    runAssay(["eval", "q.jsonl", ...args], options(env));
  const report = async (args: string[] = [], env?: Environment): Promise<Json> =>
    JSON.parse((await run(["--json", ...args], env)).stdout);
  return { model, home, options, run, report };
}

describe("scoring", () => {
  test("each kind of answer gets its grade", async () => {
    const weather = { question: "Was it raining?", sql: null };
    const askBack = { calls: [{ name: "askUser", input: { question: "Which?" } }] };
    const cases: [object, Reply[], string, string?][] = [
      [NAMES, answer(BACKWARDS), "right"],
      [{ ...NAMES, question: "Customers, sorted by id" }, answer(BACKWARDS), "wrong", "order"],
      [{ ...NAMES, ordered: true }, answer(BACKWARDS), "wrong", "order"],
      [{ ...COUNT, sql_alternatives: ["SELECT 7"] }, answer("SELECT 7.0"), "right"],
      [COUNT, answer("SELECT id FROM orders"), "wrong", "5 rows"],
      [COUNT, [{ calls: [sqlCall(COUNT.sql)] }, ...answer("SELECT 4")], "wrong", "values"],
      [COUNT, [{ calls: [sqlCall("SELECT 4")] }, ...answer(COUNT.sql)], "right"],
      [COUNT, answer("SELECT 4", "A few. The data cannot tell why."), "wrong", "values"],
      [COUNT, [{ text: "Plenty." }], "wrong", "no result"],
      [COUNT, [{ text: "The data cannot tell." }], "declined", "cannot tell"],
      [COUNT, [askBack], "declined", "asked back"],
      [COUNT, [{ text: "" }, { text: "" }, { text: "OK" }], "failed", "empty"],
      [weather, [{ text: "The data cannot tell: it has no weather." }], "right"],
      [weather, [{ text: "Yes, it was." }], "wrong", "cannot"],
      [{ ...COUNT, sql: "SELECT * FROM nowhere" }, [], "skipped", "nowhere"],
    ];
    const { model, report } = await setUp(lines(...cases.map(([question]) => question)));
    model.enqueue(...cases.flatMap(([, replies]) => replies));

    const { questions, ...totals } = await report();

    expect(questions.map(({ grade, reason }: Json) => [grade, reason])).toEqual(
      cases.map(([, , grade, reason]) => [grade, reason && expect.stringContaining(reason)]),
    );
    expect(totals).toMatchObject({ right: 4, wrong: 7, declined: 2, failed: 1, skipped: 1 });
    expect(totals.accuracy).toBeCloseTo(4 / 14);
    expect(questions[0]).toMatchObject({ id: "line-1", rounds: 2, sql: BACKWARDS });
    expect(questions[0].inputTokens).toBe(2 * questions[8].inputTokens);
    expect(questions[0].inputTokens).toBeGreaterThan(0);
  });

  test("a truncated result is never a match, on either side", async () => {
    const firstTwo = { ...NAMES, sql: `${NAMES.sql} LIMIT 2` };
    const { model, report } = await setUp(lines(firstTwo, NAMES));
    model.enqueue(...answer(NAMES.sql));

    expect((await report([], { ASSAY_MAX_ROWS: "2" })).questions).toMatchObject([
      { grade: "wrong", reason: expect.stringContaining("truncated") },
      { grade: "skipped", reason: expect.stringContaining("ASSAY_MAX_ROWS") },
    ]);
  });

  test("--min-accuracy sets the exit status, and no chat is kept or carried over", async () => {
    const { model, home, run } = await setUp(lines(COUNT, NAMES));
    model.enqueue(...answer(COUNT.sql), ...answer("SELECT 1"));

    const low = await run(["--results", "r.jsonl", "--min-accuracy", "51%"]);

    expect(low).toMatchObject({ status: 1, stderr: expect.stringContaining("50% is below") });
    expect(low.stdout).toMatch(/line-1 +right +2 [^]*Accuracy 50.0% of 2: 1 right, 1 wrong/);
    expect((await run(["--results", "r.jsonl", "--min-accuracy", "0.5"])).status).toBe(0);
    expect((await run(["--min-accuracy", "most"])).status).toBe(2);
    expect(model.requests[2].raw).not.toContain(COUNT.question);
    expect(existsSync(join(home, "state/assay/store.db"))).toBe(false);
  });

  test("--min-accuracy does not pass over a broken gold query", async () => {
    const { model, run } = await setUp(lines(COUNT, { ...COUNT, sql: "DELETE FROM orders" }));
    model.enqueue(...answer(COUNT.sql));

    expect(await run(["--min-accuracy", "0.5"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("1 was skipped"),
    });
  });

  test("order counts only where the gold query sorts", async () => {
    const question = "Which names were ordered by phone?";
    const { model, report } = await setUp(lines({ question, sql: "SELECT name FROM customers" }));
    model.enqueue(...answer(BACKWARDS));

    expect(await report()).toMatchObject({ right: 1 });
  });

  test("a question that outgrows the model's context fails alone", async () => {
    const { model, report } = await setUp(lines(COUNT, NAMES));
    const tooLong = { status: 400, message: "prompt is too long: 300000 tokens > 200000 maximum" };
    model.always(({ question, results }) => {
      if (question.includes(COUNT.question)) return { fail: tooLong };
      return question.includes(NAMES.question) && !results.length
        ? { calls: [sqlCall(NAMES.sql)] }
        : { text: "OK" };
    });

    expect(await report()).toMatchObject({ failed: 1, right: 1 });
  });

  test("what was hidden in the page stays hidden, and the store gets no chat", async () => {
    const { model, options, report } = await setUp(lines(COUNT));
    const server = await testServer(options());
    const path = "/api/catalog/files/tables/orders.yaml";
    const file = await server.fetch(path);
    const body = (await file.text()).replace("- name: placed_on\n", "$&    hidden: true\n");
    const headers = { "if-match": file.headers.get("etag")! };
    expect((await server.fetch(path, { method: "PUT", headers, body })).status).toBe(204);
    model.enqueue(...answer(COUNT.sql));

    expect(await report()).toMatchObject({ right: 1 });
    expect(model.requests[0].raw).not.toContain("placed_on");
    expect((await server.get("/api/chats")).body.chats).toEqual([]);

    const drafting = await runAssay(["catalog", "init", "--describe"], options());
    expect(drafting.stderr).toContain("nothing is drafted while the store holds edits");
    expect(model.requests).toHaveLength(2);
  });

  test("--plain shows the model no catalog", async () => {
    const { model, report } = await setUp(lines(COUNT));
    model.enqueue(...answer(COUNT.sql), ...answer(COUNT.sql));

    expect(await report()).toMatchObject({ right: 1, settings: { plain: false } });
    expect(await report(["--plain"])).toMatchObject({ right: 1, settings: { plain: true } });
    expect(model.requests[0].raw).toContain("placed_on");
    expect(model.requests[2].raw).not.toContain("placed_on");
  });

  test("with no file, each verified query is asked and withheld from the model", async () => {
    const verified = (name: string) => `question: Count ${name}\nsql: SELECT 5 AS ${name}_secret\n`;
    const { model, options } = await setUp("", {
      "semantic-catalog/tables/orders.yaml": "name: orders\ncolumns:\n  - name: id\n",
      "semantic-catalog/queries/a.yaml": verified("apples"),
      "semantic-catalog/queries/b.yaml": verified("berries"),
    });
    model.enqueue(...answer(COUNT.sql), ...answer("SELECT 4"));

    const { stdout } = await runAssay(["eval"], options());

    expect(stdout).toMatch(/queries\/a.yaml +right[^]*queries\/b.yaml +wrong[^]*50.0% of 2/);
    expect(model.requests[0].raw).not.toContain("apples_secret");
    expect(model.requests[0].raw).toContain("berries_secret");
  });
});

describe.skipIf(!hasShared("data/defog"))("defog", () => {
  const path = sharedPath("data/defog/questions.postgres.jsonl");

  test.each(["broker", "yelp"])("%s's gold is right with an extra column", async (db) => {
    const text = readFileSync(path, "utf8");
    const database = await testDatabase({ files: [sharedPath(`data/defog/postgres/${db}.sql`)] });
    const { model, report } = await setUp(text);
    for (const line of text.trim().split("\n")) {
      const question = JSON.parse(line);
      if (question.db === db) model.enqueue(...answer(`SELECT 1, q.* FROM (${question.sql}) q`));
    }

    expect(await report(["--db", db], { DATABASE_URL: database.url })).toMatchObject({
      accuracy: 1,
      skipped: 0,
    });
  });
});

describe("the question file", () => {
  test("may have a BOM, CRLF, blank lines, instructions and several databases", async () => {
    const text = lines({ ...COUNT, db: "shop", instructions: "Count all." }, { ...NAMES, db: "x" });
    const { model, run, report } = await setUp(`\ufeff${text.replaceAll("\n", "\r\n\r\n")}`);
    model.enqueue(...answer(COUNT.sql));

    expect(await report(["--db", "shop"])).toMatchObject({ accuracy: 1, right: 1 });
    expect(model.requests[0].question).toContain("Count all.");
    expect((await run()).stderr).toMatch(/several databases[^]*--db[^]*shop, x/);
    expect((await run(["--db", "shp"])).stderr).toMatch(/no questions about shp[^]*shop, x/);
  });

  test.each([
    [lines({ ...COUNT, note: "x".repeat(2 ** 20) }), "limit of 1024 KiB"],
    [lines({ question: "?", sql: null }).repeat(100_001), "limit of 100000"],
  ])("is refused past a limit (%#)", async (text, cause) => {
    expect((await (await setUp(text)).run()).stderr).toContain(cause);
  });

  test.each([
    ["{oops", /JSON/],
    ["[]", /object/],
    ['{"sql": "SELECT 1"}', /"question"/],
    ['{"question": "Why?", "query": "SELECT 1"}', /"sql"/],
    ['{"question": "Why?", "sql": "SELECT 1", "sql_alternatives": "SELECT 2"}', /list/],
    ['{"id": "line-1", "question": "Why?", "sql": null}', /twice/],
    ['{"question": "Why?", "sql": null, "sql_alternatives": ["SELECT 2"]}', /is null/],
    [JSON.stringify({ ...COUNT, sql_alternatives: Array(101).fill("1") }), /limit of 100/],
  ])("the bad line %s is named before the model is asked", async (line, cause) => {
    const { model, run } = await setUp(`${lines(COUNT)}\n${line}\n`);

    const { status, stderr } = await run();

    expect(status).toBe(1);
    expect(stderr).toContain("q.jsonl:3:");
    expect(stderr).toMatch(cause);
    expect(model.requests).toEqual([]);
  });
});

describe("stopping and resuming", () => {
  const RESULTS = ["--results", "r.jsonl"];

  test("a run resumes after Ctrl-C, but only under the same settings", async () => {
    const { model, home, options, run, report } = await setUp(lines(COUNT, NAMES));
    model.enqueue(...answer(COUNT.sql), { text: "Thinking", ending: "hang" });
    const first = startAssay(["eval", "q.jsonl", ...RESULTS], options());
    await expect.poll(() => model.requests.length).toBe(3);
    expect((await run(RESULTS)).stderr).toContain("another run");
    first.child.kill("SIGINT");
    expect(await first.ended).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/after 1 of 2[^]*resumes from r.jsonl/),
    });
    appendFileSync(join(home, "r.jsonl"), '{"id":"line-2","gra');

    expect((await run([...RESULTS, "--plain"])).stderr).toContain('differs in "plain"');
    expect((await run([...RESULTS, "--model", "other"])).stderr).toContain('differs in "model"');
    model.enqueue(...answer(NAMES.sql));
    expect(await report(RESULTS)).toMatchObject({ right: 2 });
    writeFileSync(join(home, "r.jsonl"), readFileSync(join(home, "r.jsonl"), "utf8").trim());
    expect(await report(RESULTS)).toMatchObject({ right: 2 });
    expect(model.requests).toHaveLength(5);
    appendFileSync(join(home, "q.jsonl"), lines(COUNT));
    expect((await run(RESULTS)).stderr).toContain('differs in "questions"');
  });

  test("a file that holds something else is left alone", async () => {
    const { home, run } = await setUp(lines(COUNT));

    expect((await run(["--results", "q.jsonl"])).stderr).toContain("not a results file");
    expect(readFileSync(join(home, "q.jsonl"), "utf8")).toBe(lines(COUNT));
  });

  test("a wrong key stops the run, and scores nothing", async () => {
    const { model, run, report } = await setUp(lines(COUNT));

    expect(await run(RESULTS, { ANTHROPIC_API_KEY: `${MODEL_KEY}x` })).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining("rejected the API key"),
    });
    model.enqueue(...answer(COUNT.sql));
    expect(await report([...RESULTS, "--model", "other"])).toMatchObject({ right: 1, failed: 0 });
  });

  test("so does a provider that is busy, though it would answer a small request", async () => {
    const { model, report } = await setUp(lines(COUNT));
    const fail = { status: 429, message: "Too many tokens", headers: { "retry-after": "90" } };
    model.always(({ question }) => (question.includes(COUNT.question) ? { fail } : { text: "OK" }));

    expect((await report()).error.message).toContain("rate limit");
  });

  test("so does a database that is down, a missing model, or a need for approval", async () => {
    const { options, report } = await setUp(lines(COUNT));
    const down = { DATABASE_URL: `postgres://postgres@127.0.0.1:${await freePort()}/shop` };

    expect((await report([], down)).error.code).toBe("unavailable");
    expect((await report(["--approval", "always"])).error.hint).toContain("--approval never");
    const keyless = await runAssay(["eval", "q.jsonl"], { ...options(), env: shop.env() });
    expect(keyless.stderr).toContain("no model");
  });
});

test("another vendor's key does not widen a local model's context", async () => {
  const { home } = await setUp(lines({ ...COUNT, sql: "SELECT * FROM nowhere" }));
  const OPENAI_BASE_URL = `http://127.0.0.1:${await freePort()}`;
  const env = { ...shop.env(), OPENAI_BASE_URL, ANTHROPIC_API_KEY: MODEL_KEY };

  const { stdout } = await runAssay(["eval", "--json", "q.jsonl"], { home, env });

  expect(JSON.parse(stdout).settings.contextTokens).toBe(8192);
});
