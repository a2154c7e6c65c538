/** An account's budget and database role, as an MCP client meets them. */
import { expect, test } from "vitest";
import { makeUser } from "../support/accounts.ts";
import { testDatabase, testModel, testServer } from "../support/fixtures.ts";
import { call, overHttp, toolNames } from "../support/mcp.ts";
import { sqlCall } from "../support/model.ts";
import { uniqueName } from "../support/postgres.ts";
import { gate } from "../support/replicas.ts";
import { NOTES, PUPPY, semanticSetting } from "../support/semantic.ts";

test("a budget admits only as many questions at once as it has room for", async () => {
  const model = await testModel();
  const server = await testServer({ env: model.env });
  const rest = gate();
  model.always({ text: ["Let me ", "see."], pauseUntil: rest.opened });
  const connect = async (dailyTokens: number) =>
    overHttp(await makeUser(server, { dailyTokens }), "modern");
  const [small, large] = [await connect(100), await connect(60_000)];
  const ask = (client: unknown) => call(client, "ask", { question: "Well?" });
  const refusals: string[] = [];

  const asked = [small, small, small, large, large, large].map(async (client) => {
    const { isError, content } = await ask(client);
    if (isError) refusals.push(`${client === small ? "small" : "large"}: ${content[0].text}`);
  });
  await expect.poll(() => refusals.length + model.requests.length).toBe(asked.length);
  rest.open();
  await Promise.all(asked);

  expect(refusals.sort()).toEqual(
    ["large", "small", "small"].map((who) => expect.stringMatching(`^${who}: .*running questions`)),
  );
  expect((await ask(small)).content[0].text).toContain("used today's budget of 100");
  expect((await ask(large)).isError).toBeUndefined();
});

test("every tool gives a mapped user their own rows alone", async () => {
  const role = uniqueName("ann");
  const database = await testDatabase({
    sql: `${NOTES} CREATE ROLE ${role}; GRANT SELECT ON notes TO ${role};
      ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own ON notes USING (author = 'Ann'); ANALYZE;`,
  });
  const { model, embed, serve } = await semanticSetting(database.url);
  await embed("notes.body");
  const server = await serve();
  const sql = "SELECT author, id FROM notes";
  async function repliesTo(caller: typeof server) {
    const client = await overHttp(caller, "modern");
    model.enqueue({ calls: [sqlCall(sql)] }, { text: "Done." });
    const replies = await Promise.all([
      call(client, "executeSQL", { sql }),
      call(client, "generateChart", { sql, chartType: "bar", title: "T", x: "author", y: ["id"] }),
      call(client, "semanticSearch", PUPPY),
      call(client, "ask", { question: "Who?" }),
      call(client, "findValues", { table: "notes", column: "author", text: "n" }),
      call(client, "findValues", { table: "notes", column: "author", text: "C" }),
    ]);
    return replies.map((reply) =>
      ["Ann", "Cy"].filter((name) => JSON.stringify(reply.structuredContent).includes(`"${name}"`)),
    );
  }
  const user = await makeUser(server, { role: "editor", databaseRole: role });

  for (const names of (await repliesTo(server)).toSpliced(4, 1)) expect(names).toContain("Cy");
  const seen = await repliesTo(user);
  for (const names of seen.slice(0, 5)) expect(names).toEqual(["Ann"]);
  expect(seen[5]).not.toContain("Cy");
});

test("semanticSearch shows no row in private mode, and is withheld under approval", async () => {
  const { embed, serve } = await semanticSetting((await testDatabase({ sql: NOTES })).url);
  await embed("notes.body");
  const [hushed, watched] = await Promise.all(
    [{ ASSAY_PRIVATE: "true" }, { ASSAY_APPROVAL: "costly" }].map(async (env) =>
      overHttp(await serve(env), "sdk"),
    ),
  );

  const reply = await call(hushed, "semanticSearch", PUPPY);

  expect(reply.structuredContent).toMatchObject({ private: true, rowsFound: "several" });
  expect(JSON.stringify(reply)).not.toMatch(/dog|Ann|IN \(/);
  expect(await toolNames(watched)).not.toContain("semanticSearch");
  await expect(call(watched, "semanticSearch", PUPPY)).rejects.toThrow(/no tool called/);
});
