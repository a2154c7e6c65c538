/** Values that are easily changed on their way. The browser's tests read these too. */
import type { Engine, Spelt } from "./engines.ts";

export interface ValueReport {
  kind: string;
  sql: Spelt<string>;
  columns: Spelt<string[]>;
  rows: Spelt<(string | null)[][]>;
  /** Where a workbook has them as other than text. */
  workbook?: Spelt<unknown[][]>;
  /** Why it does not apply to an engine. */
  except?: Partial<Record<Engine, string>>;
}

const UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
const DOCUMENT = '{"a":  1.10}';
const TYPED_TIMES = "SELECT timestamp '2025-03-09 02:30:00' AS at, date '2025-03-01' AS day";

export const VALUE_REPORTS: ValueReport[] = [
  {
    kind: "Rounded numbers",
    sql: {
      postgres: "SELECT 9007199254740993::bigint AS big, 19.90::numeric(4,2) AS price",
      sqlite: "SELECT 9007199254740993 AS big, 19.90 AS price",
      mariadb: "SELECT 9007199254740993 AS big, CAST(19.90 AS DECIMAL(4,2)) AS price",
    },
    columns: ["big", "price"],
    rows: {
      postgres: [["9007199254740993", "19.90"]],
      // It has no decimal type.
      sqlite: [["9007199254740993", "19.9"]],
      mariadb: [["9007199254740993", "19.90"]],
    },
    workbook: [["9007199254740993", 19.9]],
  },
  {
    kind: "Not-a-number",
    sql: {
      postgres: "SELECT 'NaN'::float8 AS a, 'Infinity'::float8 AS b, NULL::float8 AS c",
      // It turns NaN into NULL itself.
      sqlite: "SELECT -9e999 AS a, 9e999 AS b, NULL AS c",
      mariadb: "",
    },
    columns: ["a", "b", "c"],
    rows: {
      postgres: [["NaN", "Infinity", null]],
      sqlite: [["-Infinity", "Infinity", null]],
      mariadb: [],
    },
    except: { mariadb: "It has neither NaN nor infinity" },
  },
  {
    kind: "Same-named columns",
    sql: 'SELECT 1 AS n, 2 AS n, 3 AS "2025"',
    columns: ["n", "n", "2025"],
    rows: [["1", "2", "3"]],
    workbook: [[1, 2, 3]],
  },
  {
    // Half past two did not happen that night in Los Angeles.
    kind: "Shifted times",
    sql: {
      postgres: TYPED_TIMES,
      sqlite: "SELECT datetime('2025-03-09 02:30') AS at, date('2025-03-01') AS day",
      mariadb: TYPED_TIMES,
    },
    columns: ["at", "day"],
    rows: [["2025-03-09 02:30:00", "2025-03-01"]],
    workbook: [[{ date: "2025-03-09T02:30:00" }, { date: "2025-03-01T00:00:00" }]],
  },
  {
    kind: "Unusual types",
    sql: "SELECT * FROM oddities",
    columns: {
      postgres: ["id", "span", "list", "mood", "bytes", "doc"],
      sqlite: ["id", "span", "bytes", "doc"],
      mariadb: ["id", "span", "list", "mood", "bytes", "doc"],
    },
    rows: {
      postgres: [[UUID, "1 day 02:00:00", "{1,2}", "glad", "\\x00ff", DOCUMENT]],
      sqlite: [[UUID, "1 day 2 hours", "\\x00ff", DOCUMENT]],
      mariadb: [[UUID, "26:00:00", "1,2", "glad", "\\x00ff", DOCUMENT]],
    },
  },
  {
    kind: "Empty result",
    sql: "SELECT id FROM orders WHERE false",
    columns: ["id"],
    rows: [],
  },
];
