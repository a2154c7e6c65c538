/** Public queries and data on MySQL and SQLite: Assay gives what the engine itself gives. */
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import type { Server } from "../support/assay.ts";
import { sqliteDatabase } from "../support/curate.ts";
import { testDatabase, testServer } from "../support/fixtures.ts";
import { readGold } from "../support/gold.ts";
import { testMysqlDatabase } from "../support/mysql.ts";
import { hasShared, sharedPath } from "../support/paths.ts";
import type { Rows } from "../support/postgres.ts";
import { runProcess } from "../support/process.ts";

const BETWEEN_RESULTS = "end of a result";

interface Engine {
  url: string;
  /** Through the engine's own client. Rejects if a statement fails. */
  query(sql: string): Promise<Rows>;
}

async function sqliteFrom(script: string | Uint8Array): Promise<Engine> {
  const { readerUrl: url } = await sqliteDatabase(script);
  const args = ["-bail", "-ascii", "-nullvalue", "\x1a", url.slice("sqlite:".length)];

  return {
    url,
    async query(input) {
      const { status, stdout, stderr } = await runProcess("sqlite3", args, { input });
      if (status !== 0) throw new Error(stderr);
      const rows = stdout.split("\x1e").slice(0, -1);
      return rows.map((row) => row.split("\x1f").map((cell) => (cell === "\x1a" ? null : cell)));
    },
  };
}

/** To 12 digits, since SQLite's client prints no more than 15; and with its 0 and 1 for booleans. */
function roughly(rows: Rows): Rows {
  const round = (cell: string | null) => {
    if (cell === "true" || cell === "false") return cell === "true" ? "1" : "0";
    return cell && /^-?[\d.]+(e[-+]?\d+)?$/.test(cell)
      ? String(+Number(cell).toPrecision(12))
      : cell;
  };
  return rows.map((row) => row.map(round));
}

/** The rows of each query, from one run of the client. */
async function ownResults(engine: Engine, queries: string[]): Promise<Rows[]> {
  const results: Rows[] = [[]];
  const script = queries.map((sql) => `${sql}\n; SELECT '${BETWEEN_RESULTS}';\n`).join("");
  for (const row of await engine.query(script)) {
    if (row[0] === BETWEEN_RESULTS) results.push([]);
    else results.at(-1)?.push(row);
  }
  return results;
}

const serve = (url: string) =>
  testServer({ env: { DATABASE_URL: url, ASSAY_QUERY_TIMEOUT_MS: "30000" } });

describe.skipIf(!hasShared("data/defog"))("gold queries give the engine's own rows", () => {
  test.each([
    {
      dialect: "sqlite",
      load: (_: string, file: string) => sqliteFrom(readFileSync(file)),
      comparable: roughly,
    },
    {
      dialect: "mysql",
      // Some of the queries name their database.
      load: (name: string, file: string) => testMysqlDatabase({ name, files: [file] }),
      comparable: (rows: Rows) => rows,
    },
  ])("on $dialect", async ({ dialect, load, comparable }) => {
    const unordered = (rows: Rows) =>
      comparable(rows)
        .map((row) => JSON.stringify(row))
        .sort();
    let compared = 0;

    for (const [db, queries] of readGold(`data/defog/questions.${dialect}.jsonl`)) {
      const engine: Engine = await load(db, sharedPath(`data/defog/${dialect}/${db}.sql`));
      const server = await serve(engine.url);
      const accepted = new Map<string, Rows>();

      for (const sql of queries) {
        const { body } = await server.post("/api/sql", { sql });
        if (!body.error) accepted.set(sql, body.rows);
        else
          await expect.soft(engine.query(sql), `${body.error.message}: ${sql}`).rejects.toThrow();
      }
      const expected = await ownResults(engine, [...accepted.keys()]);
      for (const [i, [sql, rows]] of [...accepted].entries())
        expect.soft(unordered(rows), sql).toEqual(unordered(expected[i]));
      compared += accepted.size;
    }
    expect(compared).toBeGreaterThan(200);
  });
});

/** Spelt as on MySQL and SQLite. */
const CHINOOK_QUERIES = [
  "SELECT count(*), sum(Milliseconds), sum(Bytes), max(UnitPrice), count(Composer) FROM Track",
  "SELECT BillingCountry, sum(Total) FROM Invoice GROUP BY 1 ORDER BY count(*), min(InvoiceId)",
  "SELECT ArtistId, Name FROM Artist ORDER BY ArtistId",
  "SELECT CustomerId, FirstName, LastName, Company FROM Customer ORDER BY CustomerId",
  "SELECT min(InvoiceDate), max(InvoiceDate) FROM Invoice",
  `SELECT g.Name, sum(l.UnitPrice * l.Quantity) FROM InvoiceLine l JOIN Track t USING (TrackId)
   JOIN Genre g ON g.GenreId = t.GenreId GROUP BY g.GenreId, g.Name ORDER BY g.GenreId`,
  `SELECT e.LastName, m.LastName FROM Employee e LEFT JOIN Employee m ON m.EmployeeId = e.ReportsTo
   ORDER BY e.EmployeeId`,
  `WITH spent AS (SELECT CustomerId, round(sum(Total), 2) AS amount FROM Invoice GROUP BY 1)
   SELECT CustomerId, amount, rank() OVER (ORDER BY amount DESC) FROM spent ORDER BY CustomerId`,
  "SELECT count(*) FROM Track t WHERE NOT EXISTS (SELECT * FROM InvoiceLine WHERE TrackId = t.TrackId)",
  "SELECT sum(i.Total) FROM Invoice i JOIN InvoiceLine l ON l.InvoiceId = i.InvoiceId",
];

async function answer(server: Server, sql: string) {
  const { body } = await server.post("/api/sql", { sql });
  expect(body.error, sql).toBeUndefined();
  const codes = (body.warnings as { code: string }[]).map(({ code }) => code);
  return { rows: roughly(body.rows), codes };
}

test.skipIf(!hasShared("data/chinook"))("Chinook answers alike on all three engines", async () => {
  const file = (engine: string) => sharedPath(`data/chinook/chinook.${engine}.sql.gz`);
  const databases = await Promise.all([
    testDatabase({ files: [file("postgres")] }),
    testMysqlDatabase({ files: [file("mysql")] }),
    sqliteFrom(gunzipSync(readFileSync(file("sqlite")))),
  ]);
  const [postgres, mysql, sqlite] = await Promise.all(databases.map(({ url }) => serve(url)));

  for (const sql of CHINOOK_QUERIES) {
    const expected = await answer(postgres, sql.replace(/([a-z])([A-Z])/g, "$1_$2"));

    expect(expected.rows.length).toBeGreaterThan(0);
    expect.soft(await answer(mysql, sql), sql).toEqual(expected);
    expect.soft(await answer(sqlite, sql), sql).toEqual(expected);
  }
});
