/** Real results to write answers about. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { repository, sharedPath } from "../support/paths.ts";
import { createDatabase } from "../support/postgres.ts";
import type { Result } from "./checker.ts";

export interface Asked {
  question: string;
  result: Result;
}

const MAX_ROWS = 1000;
const NUMBER_TYPE = /^(smallint|integer|bigint|numeric|real|double)/;

const SHOP = [
  "SELECT c.id AS customer_id, count(*) AS orders, sum(total) AS revenue FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY 1 ORDER BY 3 DESC LIMIT 1000",
  "SELECT order_date, count(*) AS orders, sum(total) AS revenue FROM orders GROUP BY 1 ORDER BY 1 LIMIT 1000",
  "SELECT id AS order_id, channel, total FROM orders ORDER BY id",
];

const PAGILA = [
  "SELECT category, total_sales FROM sales_by_film_category",
  "SELECT rating, count(*) AS films, avg(length) AS avg_length FROM film GROUP BY 1 ORDER BY 1",
  "SELECT date_trunc('month', payment_date)::date AS month, count(*) AS payments, sum(amount) AS revenue FROM payment GROUP BY 1 ORDER BY 1",
  "SELECT first_name || ' ' || last_name AS customer, sum(amount) AS spent FROM payment JOIN customer USING (customer_id) GROUP BY 1 ORDER BY 2 DESC LIMIT 20",
  "SELECT title, length, replacement_cost FROM film ORDER BY title",
  "SELECT title, count(payment_id) AS rentals, coalesce(sum(amount), 0) AS revenue FROM film LEFT JOIN inventory USING (film_id) LEFT JOIN rental USING (inventory_id) LEFT JOIN payment USING (rental_id) GROUP BY 1 ORDER BY 3 DESC, 1",
  "SELECT payment_id, amount FROM payment ORDER BY 1",
];

const CHINOOK = [
  "SELECT billing_country, count(*) AS invoices, sum(total) AS revenue FROM invoice GROUP BY 1 ORDER BY 3 DESC, 1",
  "SELECT g.name AS genre, count(*) AS tracks, avg(milliseconds) / 60000 AS avg_minutes FROM track JOIN genre g USING (genre_id) GROUP BY 1 ORDER BY 2 DESC, 1",
  "SELECT date_trunc('month', invoice_date) AS month, sum(total) AS sales FROM invoice GROUP BY 1 ORDER BY 1 LIMIT 24",
  "SELECT r.name AS artist, count(*) AS tracks, sum(unit_price) AS catalog_value FROM track JOIN album USING (album_id) JOIN artist r USING (artist_id) GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 15",
  "SELECT name AS track, max(milliseconds) / 1000 AS seconds, max(bytes) AS bytes FROM track GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 1000",
  "SELECT track_id, milliseconds, bytes FROM track ORDER BY 1 LIMIT 1000",
  "SELECT t.name AS track, sum(quantity) AS units, sum(quantity * l.unit_price) AS revenue FROM invoice_line l JOIN track t USING (track_id) GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT 1000",
  "SELECT name AS track, count(*) AS versions, sum(milliseconds) / 1000 AS seconds FROM track GROUP BY 1 ORDER BY 1",
];

function capped(sql: string, columns: Result["columns"], rows: Result["rows"]): Result {
  return { sql, columns, rows: rows.slice(0, MAX_ROWS), cut: rows.length > MAX_ROWS };
}

async function fromPostgres(
  file: string,
  queries: { sql: string; question?: string }[],
): Promise<Asked[]> {
  const database = await createDatabase({ files: [sharedPath(`data/${file}`)] });
  const asked: Asked[] = [];
  for (const { sql, question = "" } of queries) {
    const described = await database.query(`${sql.replace(/;\s*$/, "")} \\gdesc`);
    const columns = described.map(([name, type]) => ({
      name: name!,
      type: type!,
      number: NUMBER_TYPE.test(type!),
    }));
    asked.push({ question, result: capped(sql, columns, await database.query(sql)) });
  }
  await database.drop();
  return asked;
}

async function fromDefog(names: string[]): Promise<Asked[]> {
  const questions: { db: string; sql: string; question: string; executes: boolean }[] =
    readFileSync(sharedPath("data/defog/questions.postgres.jsonl"), "utf8")
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
  const asked = names.map((name) =>
    fromPostgres(
      `defog/postgres/${name}.sql`,
      questions.filter(({ db, executes }) => db === name && executes),
    ),
  );
  return (await Promise.all(asked)).flat();
}

/** The results of shop-results.json, by name. The live shop's rows change with the date. */
export function savedShop(): Record<string, Result> {
  return JSON.parse(readFileSync(join(import.meta.dirname, "shop-results.json"), "utf8"));
}

export function shopResults(): Asked[] {
  const shop = new DatabaseSync(":memory:", { enableForeignKeyConstraints: false });
  shop.exec(readFileSync(join(repository, "catalog/example/demo-data.sql"), "utf8"));
  const live = SHOP.map((sql) => {
    const rows = shop.prepare(sql).all();
    const columns = Object.entries(rows[0]).map(([name, cell]) => ({
      name,
      number: typeof cell === "number",
    }));
    return capped(
      sql,
      columns,
      rows.map((row) => Object.values(row).map(String)),
    );
  });
  shop.close();
  return [...Object.values(savedShop()), ...live].map((result) => ({ question: "", result }));
}

export async function developmentResults(): Promise<Asked[]> {
  return [
    ...shopResults(),
    ...(await fromDefog(["academic", "broker", "geography", "restaurants"])),
    ...(await fromPostgres(
      "pagila/pagila.sql.gz",
      PAGILA.map((sql) => ({ sql })),
    )),
  ];
}

export async function heldOutResults(): Promise<Asked[]> {
  return [
    ...(await fromDefog(["ewallet", "scholar", "yelp"])),
    ...(await fromPostgres(
      "chinook/chinook.postgres.sql.gz",
      CHINOOK.map((sql) => ({ sql })),
    )),
  ];
}
