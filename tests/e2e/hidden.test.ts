/** Generated queries against PostgreSQL's own judgement of which columns a query reads. */
import { expect, test } from "vitest";
import { testDatabase, testFolder, testServer } from "../support/fixtures.ts";
import { uniqueName } from "../support/postgres.ts";

const QUERIES = 1500;

// Few names, shared by everything, so that they shadow each other all the time. Only p.x is hidden.
const TABLES = ["p", "p", "q", "r"];
const COLUMNS = ["a", "b", "x"];
const SCHEMA = `
  CREATE TABLE p (a text, x text, b text);
  CREATE TABLE q (x text, a text);
  CREATE TABLE r (b text);`;
const CATALOG = {
  "tables/p.yaml": "name: p\ncolumns:\n  - name: x\n    hidden: true\n",
  "tables/q.yaml": "name: q\n",
  "tables/r.yaml": "name: r\n",
};

type Maker = () => string;

/**
 * Gives the same series of queries on every run. It leaves out (p).a, count(p) and EXISTS, for
 * which PostgreSQL asks rights to columns that it does not read.
 */
function queryMaker(): Maker {
  let seed = 1;
  let depth = 0;

  function pick<T>(choices: T[]): T {
    seed = (seed * 48271) % 2147483647;
    return choices[seed % choices.length];
  }
  const sometimes = (make: Maker) => (pick([true, false, false, false]) ? make() : "");
  function branch(leaves: Maker[], forks: Maker[]): string {
    depth++;
    const text = pick(depth > 3 ? leaves : pick([leaves, forks]))();
    depth--;
    return text;
  }

  const table = () => pick(TABLES);
  const column = () => pick(COLUMNS);
  const alias = () => table() + sometimes(() => `(${pick(["x", "b", "x, a", "b, a", "a, b"])})`);
  const value = (): string =>
    branch(
      [column, column, () => `${table()}.${column()}`, () => "'k'::text"],
      [
        column,
        () => `(${select(value)})`,
        () => `(${select(value)})`,
        () => pick([`${table()}::text`, `${table()}.concat`, `public.${table()}.${column()}`]),
        () => pick([`${value()}::text`, `CASE WHEN false THEN '' ELSE ${column()} END`]),
      ],
    );
  const join = (): string =>
    pick([
      () => `${source()} JOIN ${source()} ON ${value()} = ''`,
      () => `${source()} ${pick(["LEFT", "RIGHT", "FULL"])} JOIN ${source()} USING (${column()})`,
      () => `${source()} ${pick(["NATURAL", "CROSS"])} JOIN ${source()}`,
    ])();
  const source = (): string =>
    branch(
      [table, () => `${table()} ${alias()}`],
      [
        () => `(${join()})${sometimes(() => ` ${alias()}`)}`,
        () => `${pick(["", "LATERAL "])}(${select(target)}) ${alias()}`,
        () => `unnest(ARRAY[${value()}]) ${pick([alias(), column()])}`,
      ],
    );
  const target = (): string =>
    pick([value, () => `${value()} AS ${column()}`, () => pick(["*", `${table()}.*`])])();
  const select = (list: Maker): string =>
    sometimes(() =>
      depth < 2 ? `WITH ${alias()} AS (SELECT ${target()} FROM ${source()}) ` : "",
    ) +
    `SELECT ${list()} FROM ${source()}${sometimes(() => `, ${source()}`)}` +
    sometimes(() => ` ${pick(["ORDER BY", "GROUP BY", "WHERE '' ="])} ${value()}`);

  return () => select(target);
}

test("no query that passes the guard needs the right to read a hidden column", async () => {
  const role = uniqueName("reader");
  const database = await testDatabase({
    sql: `${SCHEMA} CREATE ROLE ${role} LOGIN;
      GRANT SELECT (a, b) ON p TO ${role}; GRANT SELECT ON q, r TO ${role};`,
  });
  const server = await testServer({
    env: { DATABASE_URL: database.urlFor(role), ASSAY_CATALOG: testFolder(CATALOG) },
  });
  const queries = Array.from({ length: QUERIES }, queryMaker());
  const outcomes: Record<string, number> = { ran: 0, refused: 0, sql_error: 0 };

  for (const sql of queries) {
    const { error } = (await server.post("/api/sql", { sql })).body;
    expect(error?.message ?? "", sql).not.toContain("permission denied");
    outcomes[error?.code ?? "ran"]++;
  }

  expect(Object.keys(outcomes)).toEqual(["ran", "refused", "sql_error"]);
  expect(outcomes.ran).toBeGreaterThan(QUERIES / 20);
  expect(outcomes.refused).toBeGreaterThan(QUERIES / 20);
});
