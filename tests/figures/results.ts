/** Real results to write answers about. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { gunzipSync } from "node:zlib";
import { repository, sharedPath } from "../support/paths.ts";
import { createDatabase } from "../support/postgres.ts";
import type { Result } from "./checker.ts";

export interface Asked {
  question: string;
  result: Result;
  /** A second result of the same turn, which the answer also speaks of. */
  also?: Result;
}

const MAX_ROWS = 1000;
const NUMBER_TYPE = /^(smallint|integer|bigint|numeric|real|double)/;

const SHOP = [
  "SELECT c.id AS customer_id, count(*) AS orders, sum(total) AS revenue FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY 1 ORDER BY 3 DESC LIMIT 1000",
  "SELECT order_date, count(*) AS orders, sum(total) AS revenue FROM orders GROUP BY 1 ORDER BY 1 LIMIT 1000",
  "SELECT id AS order_id, channel, total FROM orders ORDER BY id",
];

/** Two label columns, labels that start alike, terse column names, and pairs of results. */
const AWKWARD = [
  "SELECT 'Store ' || (customer_id % 25 + 1) AS store, count(*) AS order_count, sum(total) AS total_revenue FROM orders GROUP BY 1 ORDER BY 3 DESC",
  "SELECT country, channel, count(*) AS num_orders, sum(total) AS net_sales FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY 1, 2",
  "SELECT strftime('%Y', order_date) AS year, category, sum(quantity) AS qty, sum(revenue) AS revenue, sum(profit) AS gross_profit FROM sales GROUP BY 1, 2",
  "SELECT product_id, count(*) AS n, round(avg(rating), 2) AS avg_rating FROM reviews GROUP BY 1 ORDER BY 2 DESC LIMIT 15",
  "SELECT strftime('%Y-%m', refund_date) AS month, count(*) AS refunds, sum(amount) AS refund_amount FROM refunds GROUP BY 1",
  "SELECT order_date AS day, sum(total) AS sales FROM orders GROUP BY 1 ORDER BY 1 DESC LIMIT 14",
  "SELECT s.name AS supplier, count(*) AS products, avg(price) AS avg_price, sum(stock) AS stock FROM products p JOIN suppliers s ON s.id = p.supplier_id GROUP BY 1",
  "SELECT count(*) FROM shipments",
  "SELECT sum(total) AS total_revenue, count(*) AS order_count, avg(total) AS avg_order_value FROM orders",
  [
    "SELECT city, count(*) AS customers FROM customers GROUP BY 1 ORDER BY 2 DESC LIMIT 12",
    "SELECT product, sum(revenue) AS revenue, sum(quantity) AS qty FROM sales GROUP BY 1 ORDER BY 2 DESC LIMIT 8",
  ],
  [
    "SELECT category, sum(profit) AS profit FROM sales GROUP BY 1",
    "SELECT category, count(DISTINCT order_id) AS order_count FROM sales GROUP BY 1",
  ],
  "SELECT 'Store ' || (customer_id % 1000 + 1) AS store, count(*) AS order_count, sum(total) AS total_revenue FROM orders GROUP BY 1 ORDER BY 3 DESC LIMIT 1000",
  "SELECT product, strftime('%Y-%m', order_date) AS month, sum(quantity) AS qty, sum(revenue) AS net_sales FROM sales GROUP BY 1, 2 ORDER BY 4 DESC",
  "SELECT order_date, sum(quantity) AS units, sum(revenue) AS revenue, sum(profit) AS gross_profit FROM sales GROUP BY 1 ORDER BY 1 DESC LIMIT 1000",
  "SELECT order_id, sum(quantity) AS qty, sum(revenue) AS amount FROM sales GROUP BY 1 ORDER BY 3 DESC",
  "SELECT name AS customer, count(*) AS num_orders, sum(total) AS total_spent FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY 1 ORDER BY 3 DESC LIMIT 1000",
];

const HELD_OUT_SHOP = [
  "SELECT 'Warehouse ' || (order_id % 18 + 1) AS warehouse, sum(quantity) AS qty, sum(revenue) AS net_sales FROM sales GROUP BY 1",
  "SELECT carrier, channel, count(*) AS shipments, sum(total) AS order_value FROM shipments s JOIN orders o ON o.id = s.order_id GROUP BY 1, 2",
  "SELECT campaign_id, count(*) AS order_count, sum(total) AS total_revenue FROM orders WHERE campaign_id IS NOT NULL GROUP BY 1",
  "SELECT strftime('%Y-%m', signup_date) AS month, count(*) AS signups FROM customers GROUP BY 1 ORDER BY 1 DESC LIMIT 18",
  "SELECT sum(amount) AS refund_amount FROM refunds",
  "SELECT 'Branch ' || (order_id % 1000 + 1) AS branch, sum(quantity) AS qty, sum(profit) AS gross_profit FROM sales GROUP BY 1 ORDER BY 3 DESC",
  "SELECT order_date, channel, count(*) AS cnt, sum(total) AS sales FROM orders GROUP BY 1, 2 ORDER BY 1 DESC",
];

const HELD_OUT_CHINOOK = [
  "SELECT BillingCity AS city, count(*) AS invoice_count, round(sum(Total), 2) AS total_revenue, avg(Total) AS avg_total FROM Invoice GROUP BY 1 ORDER BY 3 DESC",
  "SELECT strftime('%Y', InvoiceDate) AS year, BillingCountry AS country, round(sum(Total), 2) AS sales FROM Invoice GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 20",
  "SELECT a.Title AS album, count(*) AS num_tracks, sum(Milliseconds) / 60000 AS minutes FROM Track JOIN Album a USING (AlbumId) GROUP BY 1 ORDER BY 3 DESC LIMIT 25",
  "SELECT date(InvoiceDate) AS day, round(sum(Total), 2) AS revenue FROM Invoice GROUP BY 1 ORDER BY 1 DESC LIMIT 20",
  "SELECT count(*) AS num_tracks, avg(UnitPrice) AS avg_price, count(DISTINCT AlbumId) AS albums FROM Track",
  [
    "SELECT m.Name AS format, count(*) AS num_tracks FROM Track JOIN MediaType m USING (MediaTypeId) GROUP BY 1",
    "SELECT FirstName || ' ' || LastName AS customer, round(sum(Total), 2) AS total_spent FROM Invoice JOIN Customer USING (CustomerId) GROUP BY 1 ORDER BY 2 DESC LIMIT 10",
  ],
  [
    "SELECT g.Name AS genre, count(*) AS num_tracks FROM Track JOIN Genre g USING (GenreId) GROUP BY 1",
    "SELECT g.Name AS genre, round(sum(l.UnitPrice), 2) AS revenue FROM InvoiceLine l JOIN Track USING (TrackId) JOIN Genre g USING (GenreId) GROUP BY 1",
  ],
  "SELECT Name AS song, max(Bytes) / 1024 AS kilobytes, max(Milliseconds) / 1000 AS seconds FROM Track GROUP BY 1 ORDER BY 2 DESC LIMIT 1000",
  "SELECT TrackId AS track_id, Milliseconds, UnitPrice FROM Track ORDER BY 1 DESC",
  "SELECT t.Name AS track, a.Title AS album, max(Milliseconds) / 1000 AS seconds, max(Bytes) AS bytes FROM Track t JOIN Album a USING (AlbumId) GROUP BY 1, 2 ORDER BY 1 DESC LIMIT 1000",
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

/** A pair of queries gives two results for one answer. */
function fromSqlite(script: string, queries: (string | string[])[]): Asked[] {
  const database = new DatabaseSync(":memory:", { enableForeignKeyConstraints: false });
  database.exec(script);
  const run = (sql: string) => {
    const rows = database.prepare(sql).all();
    const columns = Object.entries(rows[0]).map(([name, cell]) => ({
      name,
      number: typeof cell === "number",
    }));
    return capped(
      sql,
      columns,
      rows.map((row) => Object.values(row).map(String)),
    );
  };
  const asked = queries.map((query) => {
    const [result, also] = [query].flat().map(run);
    return { question: "", result, also };
  });
  database.close();
  return asked;
}

function fromShop(queries: (string | string[])[]): Asked[] {
  return fromSqlite(
    readFileSync(join(repository, "catalog/example/demo-data.sql"), "utf8"),
    queries,
  );
}

export function shopResults(): Asked[] {
  const saved = Object.values(savedShop()).map((result) => ({ question: "", result }));
  return [...saved, ...fromShop([...SHOP, ...AWKWARD])];
}

export function heldOutResults(): Asked[] {
  const chinook = gunzipSync(readFileSync(sharedPath("data/chinook/chinook.sqlite.sql.gz")));
  return [...fromShop(HELD_OUT_SHOP), ...fromSqlite(chinook.toString(), HELD_OUT_CHINOOK)];
}

export async function developmentResults(): Promise<Asked[]> {
  return [
    ...shopResults(),
    ...(await fromDefog(["academic", "broker", "geography", "restaurants"])),
    ...(await fromDefog(["ewallet", "scholar", "yelp"])),
    ...(await fromPostgres(
      "chinook/chinook.postgres.sql.gz",
      CHINOOK.map((sql) => ({ sql })),
    )),
    ...(await fromPostgres(
      "pagila/pagila.sql.gz",
      PAGILA.map((sql) => ({ sql })),
    )),
  ];
}
