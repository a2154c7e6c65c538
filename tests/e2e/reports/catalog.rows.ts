/** Reports about what the catalog makes of a schema, read in each way that a catalog can be. */
import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { runAssay } from "../../support/assay.ts";
import { postMessage, rpc } from "../../support/mcp.ts";
import type { Engine } from "./engines.ts";
import { onEngines, type Site, sites } from "./site.ts";

async function overMcp({ server }: Site, name: string, input: object) {
  const { body } = await postMessage(server, rpc(1, "tools/call", { name, arguments: input }));
  return body.result.structuredContent;
}

/** What the model is sent in its first request, and then in reply to one call. */
async function toldToModel(site: Site, name?: string, input?: object): Promise<string> {
  const calls = name ? [{ calls: [{ name, input: { explanation: "Looking", ...input } }] }] : [];
  const { question, requests } = site.script(...calls, { text: "Done." });
  await site.server.post("/api/ask", { question });
  return name ? requests[1].results[0] : requests[0].system;
}

const READERS: Record<string, (site: Site, path: string) => Promise<string>> = {
  "the model's shell": (site, path) =>
    toldToModel(site, "executeCommand", { command: `cat ${path}` }),
  MCP: async (site, path) =>
    (await overMcp(site, "executeCommand", { command: `cat ${path}` })).stdout,
  "/api/catalog": async ({ server }, path) =>
    (await server.fetch(`/api/catalog/files/${path}`)).text(),
  "assay sh": async ({ env }, path) => (await runAssay(["sh", `cat ${path}`], { env })).stdout,
};

function fileHolds(engine: Engine, path: string, text: string): void {
  test.concurrent.each(Object.keys(READERS))("%s", async (reader) => {
    expect(await READERS[reader](sites[engine], path)).toContain(text);
  });
}

function promptHolds(engine: Engine, ...patterns: RegExp[]): void {
  test("the prompt", async () => {
    const prompt = await toldToModel(sites[engine]);
    for (const pattern of patterns) expect(prompt).toMatch(pattern);
  });
}

function filesLike({ env }: Site, pattern: RegExp): string[] {
  const files = readdirSync(env.ASSAY_CATALOG!, { recursive: true, encoding: "utf8" });
  return files.filter((path) => pattern.test(path)).sort();
}

async function rowsOf({ server }: Site, sql: string): Promise<unknown> {
  const { body } = await server.post("/api/sql", { sql });
  return body.rows ?? body;
}

describe("Mixed-case names", () => {
  onEngines((engine) => {
    const second = engine === "sqlite" || engine === "mariadb" ? '"unit price"' : "unitprice";
    promptHolds(engine, new RegExp(`Table "Order Lines".*\\n "unitPrice" .*\\n ${second} `));
    fileHolds(engine, "tables/Order_Lines.yaml", `sql_name: '"Order Lines"'`);

    test("/api/sql", async () => {
      const sql = `SELECT "unitPrice", ${second} FROM "Order Lines"`;
      expect(await rowsOf(sites[engine], sql)).toEqual([["7", "8"]]);
    });
  });
});

describe("Other schemas vanish", () => {
  const except = {
    sqlite: "A file has one schema, and no materialised views",
    mariadb: "A source is one database, and has no materialised views",
  };
  onEngines((engine) => {
    promptHolds(engine, /eu\.orders/, /us\.orders/, /order_totals/);
    fileHolds(engine, "tables/eu.orders.yaml", "name: orders\nschema: eu\n");

    test("assay catalog init", () => {
      expect(filesLike(sites[engine], /orders|totals/)).toEqual([
        "tables/eu.orders.yaml",
        "tables/orders.yaml",
        "tables/us.orders.yaml",
        "views/order_totals.yaml",
      ]);
    });

    test("/api/sql", async () => {
      const sql = "SELECT e.origin, u.origin, total FROM eu.orders e, us.orders u, order_totals";
      expect(await rowsOf(sites[engine], sql)).toEqual([["Paris", "Boston", "50"]]);
    });
  }, except);
});

describe("Partitions flood the catalog", () => {
  onEngines(
    (engine) => {
      const key = engine === "mariadb" ? 'HASH (dayofyear("day"))' : "RANGE (day)";
      fileHolds(engine, "tables/visits.yaml", `partition_key: ${key}\npartitions: 365\n`);

      test("the prompt", async () => {
        const prompt = await toldToModel(sites[engine]);
        expect(prompt.match(/visits\w*/g)).toEqual(["visits"]);
        expect(prompt).toContain(key);
      });

      test("assay catalog init", () => {
        expect(filesLike(sites[engine], /visits/)).toEqual(["tables/visits.yaml"]);
      });
    },
    { sqlite: "It has no partitions" },
  );
});

describe("Keys lost under a SELECT-only role", () => {
  onEngines((engine) => {
    const pairs = "stock.lane = shelves.aisle AND stock.place = shelves.slot";
    promptHolds(engine, new RegExp(pairs));
    fileHolds(engine, "relationships/joins.yaml", `join_sql: ${pairs}\n    declared: true\n`);
  });
});

describe("Filter from a cut value list", () => {
  const wanted = { table: "shops", column: "city", text: "city 57" };

  onEngines((engine) => {
    // A remote source is not sampled, so it has no list to be cut.
    if (engine !== "remote") {
      promptHolds(engine, /\[30 of 60 values: 'City 1', .*'City 30']/);
      fileHolds(
        engine,
        "tables/shops.yaml",
        "City 30], distinct: 60, complete: false, note: 30 of 60",
      );
    }

    test("the model looks up the rest", async () => {
      expect(await toldToModel(sites[engine], "findValues", wanted)).toContain(
        "'City 57' (5 rows)",
      );
    });

    test("MCP looks up the rest", async () => {
      const { values } = await overMcp(sites[engine], "findValues", wanted);
      expect(values[0]).toEqual({ value: "City 57", rows: "5" });
    });

    test("an unlisted value raises no warning", async () => {
      const sql = "SELECT count(*) FROM shops WHERE city = 'City 57'";
      const { body } = await sites[engine].server.post("/api/sql", { sql });
      expect(body).toMatchObject({ rows: [["5"]], warnings: [] });
    });
  });
});
