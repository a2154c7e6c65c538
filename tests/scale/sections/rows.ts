/** Results that are wide, results with large cells, and full exports, from each engine. */
import assert from "node:assert/strict";
import { startServer } from "../../support/assay.ts";
import type { Json } from "../../support/json.ts";
import { callTool, download, post, posting, type Section } from "../meter.ts";
import { onEach, range, series, SOURCES } from "../places.ts";

const PHRASE = 'Said "é"\n';

export const rows: Section = {
  usual: 30,
  unit: "columns of 1,000 rows, or KB in each of 10 cells",
  run: (meter, size) =>
    onEach(SOURCES, async (source) => {
      const columns = range(size).map(
        (i) => `${i % 2 ? `substr('t' || n, 1, 4)` : `n + ${i}`} AS c${i}`,
      );
      const cell = PHRASE.repeat(size * 100);
      await source.run(`CREATE TABLE wide AS SELECT ${columns.join()} FROM ${series(1000)};
        CREATE TABLE large AS SELECT n, '${cell}' AS body FROM ${series(10)}`);
      const options = { home: source.home, env: { DATABASE_URL: source.url } };
      const server = await startServer(options);
      const lastWide = range(size).map((i) => (i % 2 ? "t999" : String(999 + i)));
      const shapes = [
        { label: "Wide rows", sql: "SELECT * FROM wide ORDER BY c0", last: lastWide },
        { label: "Large cells", sql: "SELECT * FROM large ORDER BY n", last: ["9", cell] },
      ];

      for (const { label, sql, last } of shapes) {
        const check = (result: Json) => assert.deepEqual(result.rows.at(-1), last);
        await meter.served(
          `${label}, ${source.name}`,
          server,
          post(server, "/api/sql", { sql }, check),
        );
        if (source.name !== "PostgreSQL") continue;
        await meter.served(`${label}, MCP`, server, callTool(server, "executeSQL", { sql }, check));
        await meter.command(`${label}, \`sql\``, ["sql", "--json", sql], options, (out) =>
          check(JSON.parse(out)),
        );
      }
      await server.stop();
    }),
};

export const exports: Section = {
  usual: 20_000,
  unit: "rows exported",
  run: (meter, size) =>
    onEach(SOURCES, async (source) => {
      await source.run(`CREATE TABLE sales AS SELECT n AS id, 'Customer ' || (n % 9973) AS customer,
        n * 1.25 AS total, 'Sold, at ' || n AS note FROM ${series(size)}`);
      const options = { home: source.home, env: { DATABASE_URL: source.url } };
      const server = await startServer(options);
      const sql = "SELECT * FROM sales";
      const isWhole = (csv: Buffer | string) =>
        assert.equal(csv.toString().match(/"Sold, at \d+"\r\n/g)?.length, size);
      const exporting = (format: string, check: (file: Buffer) => void) =>
        download(server, "/api/export", posting({ format, sql }), check);

      await meter.served(`CSV, ${source.name}`, server, exporting("csv", isWhole));
      if (source.name === "PostgreSQL") {
        await meter.command("CSV, `sql`", ["sql", "--format", "csv", sql], options, isWhole);
        await meter.served(
          "XLSX",
          server,
          exporting("xlsx", (file) => assert.ok(file.includes("sheet1.xml"))),
        );
        const { entries } = (await server.get("/api/audit?limit=1")).body;
        assert.match(entries[0].detail.replaceAll(",", ""), new RegExp(`${size} rows`));
      }
      await server.stop();
    }),
};
