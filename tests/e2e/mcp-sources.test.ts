/** MCP with several sources. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeUser } from "../support/accounts.ts";
import { testFolder, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { call, overHttp, overStdio } from "../support/mcp.ts";
import { runProcess } from "../support/process.ts";

const SETTINGS = `sources:
  - { name: north, url: "sqlite:north.db" }
  - { name: down, url: "sqlite:missing.db" }
  - { name: south, url: "sqlite:south.db" }
`;

async function makeHome(): Promise<string> {
  const home = testFolder({ "assay.yaml": SETTINGS });
  for (const name of ["north", "south"]) {
    const sql = `CREATE TABLE place AS SELECT '${name}' AS name`;
    await runProcess("sqlite3", [join(home, `${name}.db`), sql]);
  }
  return home;
}

/** The source that answered, or undefined if none did. */
async function answerer(client: Json, source?: string) {
  const reply = await call(client, "executeSQL", { sql: "SELECT name FROM place", source });
  return reply.structuredContent?.rows[0][0];
}

async function sourcesOffered(client: Json) {
  return (await client.listTools()).tools[0].inputSchema.properties.source?.enum;
}

test.each(["http", "stdio"])(
  "over %s, a tool names its source unless one is pinned",
  async (via) => {
    const home = await makeHome();
    const server = via === "http" ? await testServer({ home }) : undefined;
    const open = await (server ? overHttp(server, "sdk") : overStdio("sdk", { HOME: home }));
    const pinned = await (server
      ? overHttp(server, "sdk", "?source=south")
      : overStdio("sdk", { HOME: home }, ["--source", "south"]));

    const uris: string[] = [];
    let page: Json = {};
    do {
      page = await open.listResources({ cursor: page.nextCursor });
      uris.push(...page.resources.map((file: Json) => file.uri));
    } while (page.nextCursor);

    expect(await sourcesOffered(open)).toEqual(["north", "down", "south"]);
    expect([await answerer(open), await answerer(open, "south")]).toEqual(["north", "south"]);
    expect(uris).toContain("assay://catalog/down/");
    expect(uris).toContain("assay://catalog/south/tables/place.yaml");
    expect(await sourcesOffered(pinned)).toBeUndefined();
    expect([await answerer(pinned), await answerer(pinned, "north")]).toEqual(["south", undefined]);
  },
);

test("an account reaches and hears of its own sources alone", async () => {
  const server = await testServer({ home: await makeHome() });
  const user = await makeUser(server, { role: "editor", sources: ["south"] });
  const client = await overHttp(user, "modern");

  const told = [client.getInstructions(), await client.listTools(), await client.listResources()];

  expect(JSON.stringify(told)).not.toContain("north");
  expect([await answerer(client), await answerer(client, "north")]).toEqual(["south", undefined]);
  const uri = "assay://catalog/north/tables/place.yaml";
  await expect(client.readResource({ uri })).rejects.toThrow(/no such resource/);
});
