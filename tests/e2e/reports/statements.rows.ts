/** Reports about one statement: what it gives, or why it may not run. */
import { describe, expect, test } from "vitest";
import { type Engine, MAX_ROWS, type Spelt, spelling } from "./engines.ts";
import { type Interface, INTERFACES, type Seen } from "./interfaces.ts";
import { onEngines, sites } from "./site.ts";
import { VALUE_REPORTS } from "./values.ts";

type Check = (seen: Seen, via: Interface, engine: Engine) => void;

// A workbook takes long to read, and past its cells it shares the path of CSV.
const BUT_WORKBOOKS = INTERFACES.filter(({ name }) => !name.startsWith("XLSX"));
const WITH_REMARKS = INTERFACES.filter(({ form }) => !form.startsWith("file"));
// A failed statement leaves no result to export.
const WITH_FAILURES = BUT_WORKBOOKS.filter(({ form }) => form !== "file");

function everywhere(
  interfaces: Interface[],
  sql: Spelt<string>,
  check: Check,
  except?: Partial<Record<Engine, string>>,
): void {
  onEngines((engine) => {
    for (const via of interfaces)
      test.concurrent(via.name, async () => {
        check(await via.see(sites[engine], spelling(sql, engine)), via, engine);
      });
  }, except);
}

const gives =
  (rows: string[][]): Check =>
  (seen) =>
    expect(seen).toMatchObject({ rows, count: rows.length, cut: false });

/** An answer goes on without the failed call, and shows no rows. */
const fails =
  (reason: Spelt<RegExp>): Check =>
  ({ rows, error }, { form }, engine) => {
    expect(rows).toBeUndefined();
    if (form !== "answer") expect(error).toMatch(spelling(reason, engine));
  };

for (const { kind, sql, columns, rows, workbook = rows, except } of VALUE_REPORTS) {
  const check: Check = (seen, { name, form }, engine) => {
    const cells = spelling(name.startsWith("XLSX") ? workbook : rows, engine);
    expect(seen).toMatchObject({ columns: spelling(columns, engine), rows: cells, cut: false });
    if (cells.length === 0 && !form.startsWith("file")) expect(seen.text).toMatch(/no rows/i);
  };
  describe(kind, () => everywhere(INTERFACES, sql, check, except));
}

test.each(["postgres", "remote"] as const)("Unusual types: awkward cells on %s", async (engine) => {
  const sql = `SELECT * FROM (VALUES ('', NULL, 't', '(a,"b")' || chr(92) || chr(10), 1e-7::float8, NULL),
    (' é', true, 'f', ')', 'NaN', ROW(1, 'x y')::text)) v (a, yes, b, c, n, d)`;

  expect((await sites[engine].server.post("/api/sql", { sql })).body).toMatchObject({
    columns: ["text", "boolean", "text", "text", "number", "text"].map((kind) => ({ kind })),
    rows: [
      ["", null, "t", '(a,"b")\\\n', "1e-07", null],
      [" é", "true", "f", ")", "NaN", '(1,"x y")'],
    ],
  });
});

describe("Row cap misses a form", () => {
  const isCapped: Check = (seen, { form }, engine) => {
    if (form !== "file in full") expect(seen).toMatchObject({ count: MAX_ROWS, cut: true });
    else if (engine === "remote") expect(seen.error).toContain("cannot stream");
    else expect(seen).toMatchObject({ count: 730, cut: false });
  };

  describe.each([
    ["a CTE", "WITH every AS (SELECT id FROM customers) SELECT id FROM every"],
    ["a union", "SELECT id FROM customers UNION SELECT id FROM orders"],
    ["a trailing semicolon", "SELECT id FROM customers;"],
    ["a trailing comment", "SELECT id FROM customers -- all of them"],
  ])("%s", (_, sql) => everywhere(BUT_WORKBOOKS, sql, isCapped));

  describe("its own LIMIT", () => {
    const sql = "SELECT id FROM customers ORDER BY id LIMIT 3";
    everywhere(BUT_WORKBOOKS, sql, gives([["1"], ["2"], ["3"]]));
  });
});

describe("Cap before aggregation", () => {
  const sql = {
    postgres: "SELECT count(*) FROM generate_series(1, 2500)",
    sqlite: "SELECT count(*) FROM numbers",
    mariadb: "SELECT count(*) FROM numbers",
  };
  everywhere(BUT_WORKBOOKS, sql, gives([["2500"]]));

  onEngines((engine) => {
    test("the prompt", async () => {
      const { question, requests } = sites[engine].script({ text: "Hello." });
      await sites[engine].server.post("/api/ask", { question });

      const told = JSON.stringify([requests[0].system, requests[0].tools]);
      expect(told.match(/[^.]*LIMIT[^.]*/g)).toEqual([
        " Add LIMIT only when the question asks for the top few",
      ]);
    });
  });
});

describe("Guard refuses ordinary SQL", () => {
  const start = `/* drop-offs */ SELECT 'a;b' AS "update"`;
  const sql = {
    postgres: `${start}, percentile_cont(0.5) WITHIN GROUP (ORDER BY qty) AS middle,
      timestamptz '2025-03-01 00:00Z' AT TIME ZONE 'Asia/Tokyo' AS there FROM items`,
    sqlite: `${start}, nth_value(qty, 2) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING)
      AS middle, datetime('2025-03-01', 'localtime') AS there FROM items ORDER BY id LIMIT 1`,
    mariadb: `${start}, round(percentile_cont(0.5) WITHIN GROUP (ORDER BY qty) OVER ()) AS middle,
      convert_tz('2025-03-01 00:00:00', '+00:00', '+09:00') AS there FROM items LIMIT 1`,
  };
  everywhere(BUT_WORKBOOKS, sql, gives([["a;b", "2", "2025-03-01 09:00:00"]]));
});

describe("A refused call moves to FROM", () => {
  const sql = {
    postgres: "SELECT * FROM pg_sleep(1)",
    sqlite: "SELECT * FROM json_each(load_extension('none'))",
    mariadb: "SELECT * FROM json_table(sleep(1), '$' COLUMNS (n int PATH '$')) t",
  };
  const reason = {
    postgres: /pg_sleep\(\) is not allowed/,
    sqlite: /load_extension\(\) is not allowed/,
    mariadb: /sleep\(\) cannot be called/,
  };
  everywhere(WITH_FAILURES, sql, fails(reason));
});

describe("The model is not told why", () => {
  const reason = {
    postgres: /column "totl" does not exist \(at character 12\)[^]*Nearest names: total/,
    sqlite: /no such column: totl \(at character 12\)[^]*Nearest names: total/,
    mariadb: /Unknown column 'totl'.* \(at character 12\)[^]*Nearest names: total/,
  };
  const told = WITH_FAILURES.filter(({ form }) => form !== "answer");
  everywhere(told, "SELECT id, totl FROM orders", fails(reason));
});

describe("Hidden column leaks", () => {
  const isWithheld: Check = (seen, via, engine) => {
    fails(/hidden|not available|does not exist/)(seen, via, engine);
    expect(seen.text).not.toContain("45-6789");
  };

  describe.each<[string, Spelt<string>]>([
    ["*", "SELECT * FROM people"],
    [
      "the row as JSON",
      {
        postgres: "SELECT to_jsonb(p) FROM people p",
        sqlite: "SELECT json_object('id', p.id, 'x', p.SSN) FROM people p",
        mariadb: "SELECT json_object('id', p.id, 'x', p.SSN) FROM people p",
      },
    ],
    ["a filter", "SELECT id FROM people WHERE ssn LIKE '1%'"],
    [
      "a message that quotes it",
      {
        postgres: "SELECT ssn::int FROM people",
        sqlite: "SELECT json_extract('{}', ssn) FROM people",
        mariadb: "SELECT CAST(ssn AS INTEGER) FROM people",
      },
    ],
  ])("%s", (_, sql) => everywhere(WITH_FAILURES, sql, isWithheld));

  onEngines((engine) => {
    test("the prompt", async () => {
      const { question, requests } = sites[engine].script({ text: "Hello." });
      await sites[engine].server.post("/api/ask", { question });

      expect(requests[0].raw).toContain("nickname");
      expect(requests[0].raw).not.toMatch(/\bssn\b|45-6789/);
    });
  });
});

describe("A join inflates a sum", () => {
  const joined = "FROM orders o JOIN items l ON l.order_id = o.id";

  describe("the order's total", () => {
    everywhere(WITH_REMARKS, `SELECT sum(o.total) ${joined}`, ({ rows, text }) => {
      expect(rows).toEqual([["150"]]);
      expect(text).toMatch(/sum\(o\.total\) may be too high.*l\.order_id = o\.id.*Aggregate items/);
    });
  });

  describe("what repetition leaves right", () => {
    const sql = `SELECT sum(l.qty), max(o.total), count(DISTINCT o.id) ${joined}`;
    everywhere(WITH_REMARKS, sql, ({ rows, text }) => {
      expect(rows).toEqual([["6", "50", "1"]]);
      expect(text).not.toMatch(/Warning|"warnings":\[\{/);
    });
  });
});
