/** A public database for which no catalog was written: the rows must equal psql's. */
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openChat, partsOf, say } from "../support/chat.ts";
import { testModel, testServer } from "../support/fixtures.ts";
import { chartCall, commandCall, protocols, sqlCall } from "../support/model.ts";
import { hasShared, sharedPath } from "../support/paths.ts";
import { createDatabase, type Database } from "../support/postgres.ts";

const DUMP = "data/pagila/pagila.sql.gz";

const QUERIES = [
  // Arrays, an enum, a domain, tsvector and timestamps with a zone.
  "SELECT * FROM film ORDER BY film_id",
  "SELECT * FROM sales_by_film_category ORDER BY 1",
  `SELECT c.first_name, count(*), avg(r.return_date - r.rental_date), max(r.return_date)
   FROM rental r JOIN customer c USING (customer_id) GROUP BY c.customer_id ORDER BY c.customer_id`,
  "SELECT address2, postal_code FROM address ORDER BY address_id LIMIT 20",
  // A partitioned table.
  "SELECT date_trunc('month', payment_date)::date AS month, sum(amount) AS revenue FROM payment GROUP BY 1 ORDER BY 1",
];

describe.skipIf(!hasShared(DUMP))("Pagila", () => {
  let database: Database;
  beforeAll(async () => {
    database = await createDatabase({ files: [sharedPath(DUMP)] });
  });
  afterAll(() => database.drop());

  test.each(protocols)("a whole turn on %s gives psql's rows", async (protocol) => {
    const model = await testModel(protocol);
    const server = await testServer({ env: { DATABASE_URL: database.url, ...model.env } });
    const chart = chartCall({ chartType: "bar", title: "Revenue", x: "month", y: ["revenue"] });
    model.enqueue(
      { calls: [commandCall("ls tables | grep payment"), commandCall("grep -rl rental_rate .")] },
      { calls: [...QUERIES.map((sql) => sqlCall(sql)), chart] },
      { text: "Here is the revenue." },
    );

    const reply = await say(openChat(server), "What is the revenue by month?");

    const [payments, rates] = partsOf(reply, "tool-executeCommand").map(
      (part) => part.output.stdout,
    );
    expect(payments).toMatch(/^.*payment\.yaml\n$/);
    expect(rates).toContain("film.yaml");
    const parts = partsOf(reply, "tool-executeSQL");
    for (const [index, sql] of QUERIES.entries()) {
      expect(parts[index].errorText, sql).toBeUndefined();
      expect(parts[index].output.truncated, sql).toBe(false);
      expect(parts[index].output.rows, sql).toEqual(await database.query(sql));
    }
    expect(partsOf(reply, "tool-generateChart")[0].output.result).toBe(parts.at(-1).output.id);
  });

  test("the staff's passwords stay hidden", async () => {
    const server = await testServer({ env: { DATABASE_URL: database.url } });
    const [[password]] = await database.query("SELECT password FROM staff LIMIT 1");

    const named = await server.post("/api/sql", { sql: "SELECT password FROM staff" });
    const starred = await server.post("/api/sql", { sql: "SELECT * FROM staff" });

    expect(named.body.error.code).toBe("refused");
    expect(JSON.stringify(starred.body)).not.toContain(password);
  });
});
