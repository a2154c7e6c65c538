/** What a writer knows of a result: how to name its rows, and the quantities that it implies. */
import type { Result } from "./checker.ts";
import type { Dice } from "./dice.ts";
import { chooseStyle, type Figure, hedge, type Unit } from "./numbers.ts";

export type Part = string | Figure;

/** Thrown where a phrasing does not suit the result. */
export class Unsuited extends Error {}

const IDENTIFIER = /(^|_)id$|^[a-z]{1,5}id$/;
const MONEY = /amount|revenue|price|sales|total$|spent|profit|cost|balance|value/;
const DATE = /^(\d{4})-(\d\d)(?:-(\d\d)(?: 00:00:00.*)?)?$/;
const MONTHS =
  "January February March April May June July August September October November December".split(
    " ",
  );
const LOCALES = [...Array<string>(14).fill("en-US"), "", "", "de-DE", "fr-FR", "de-CH", "en-IN"];
const REWORDINGS: Record<string, string> = {
  n: "records",
  cnt: "entries",
  order_count: "orders",
  num_orders: "purchases",
  total_revenue: "sales",
  net_sales: "revenue",
  qty: "units sold",
  avg_price: "average price",
  avg_rating: "average score",
  refund_amount: "refunded value",
  gross_profit: "profit",
  total_spent: "spending",
  invoice_count: "invoices",
  num_tracks: "songs",
  UnitPrice: "unit price",
  avg_total: "average invoice",
};

export interface Layout {
  result: Result;
  /** The fewest leading columns that tell the rows apart. */
  labels: number[];
  measures: number[];
}

export function layoutOf(result: Result): Layout | undefined {
  const { columns, rows } = result;
  const indexes = [...columns.keys()].filter((i) => rows.every((row) => row[i]));
  const measures = indexes.filter(
    (i) => columns[i].number && !IDENTIFIER.test(columns[i].name) && columns[i].name !== "year",
  );
  const names = indexes.filter(
    (i) => !measures.includes(i) && rows.every((row) => row[i]!.length < 130),
  );
  const labels = [...names.map((i) => [i]), names.slice(0, 2)].find(
    (chosen) =>
      new Set(rows.map((row) => chosen.map((i) => row[i]).join("|"))).size === rows.length,
  );
  return labels && measures.length && rows.length ? { result, labels, measures } : undefined;
}

export class Scene {
  readonly dice: Dice;
  readonly size: number;
  /** The measure that the answer is about, and another if there is one. */
  readonly main: number;
  readonly second: number | undefined;
  readonly #layout: Layout;
  readonly #locale: string;
  readonly #dateForm: number;

  constructor(dice: Dice, layout: Layout) {
    this.dice = dice;
    this.#layout = layout;
    this.size = layout.result.rows.length;
    [this.main, this.second] = dice.shuffled(layout.measures);
    this.#locale = dice.pick(...LOCALES);
    this.#dateForm = dice.below(3);
  }

  need(condition: boolean): void {
    if (!condition) throw new Unsuited();
  }

  /** Different rows, the greatest first. */
  rows(count: number): number[] {
    this.need(this.size >= Math.max(count, 2));
    const chosen = new Set<number>();
    while (chosen.size < count) chosen.add(this.dice.below(this.size));
    return [...chosen].sort((a, b) => this.#value(b) - this.#value(a));
  }

  /** All the rows, the greatest first. */
  ranking(): number[] {
    this.need(this.size > 1 && !this.#layout.result.cut);
    return [...this.#layout.result.rows.keys()].sort((a, b) => this.#value(b) - this.#value(a));
  }

  name(row: number): string {
    const [first, second] = this.#layout.labels.map((column) => this.#label(row, column));
    return second ? `${first} (${second})` : first;
  }

  /** A row's two labels, apart. */
  names(row: number): string[] {
    this.need(this.#layout.labels.length === 2);
    return this.#layout.labels.map((column) => this.#label(row, column));
  }

  labelHeading(): string {
    return this.words(this.#layout.labels[0]);
  }

  raw(column: number | undefined): string {
    this.need(column !== undefined);
    return this.#layout.result.columns[column!].name;
  }

  words(column: number | undefined): string {
    return this.raw(column).replaceAll("_", " ");
  }

  /** The column as a person would put it, where that differs from its name. */
  reworded(column: number | undefined): string {
    return REWORDINGS[this.raw(column)] ?? this.words(column);
  }

  get measure(): string {
    return this.words(this.main);
  }

  cell(row: number, column: number | undefined): Figure {
    this.need(column !== undefined);
    return this.#figure((other) => this.#value(other, column), row, this.#unit(column!));
  }

  value(row: number): Figure {
    return this.cell(row, this.main);
  }

  roughly(row: number): Figure {
    return hedge(this.dice, this.value(row));
  }

  total(): Figure {
    return this.#whole(this.#sum(), this.#unit(this.main));
  }

  average(): Figure {
    const unit = this.#unit(this.main);
    return this.#whole(this.#sum() / this.size, unit === "count" ? "decimal" : unit);
  }

  count(): Figure {
    this.ranking();
    return { ...this.#figure(() => this.size, 0, "count"), rivals: [] };
  }

  share(row: number): Figure {
    const sum = this.#sum();
    return this.#figure((other) => (100 * this.#value(other)) / sum, row, "percent");
  }

  both(a: number, b: number): Figure {
    this.#sum();
    return this.#pair(a, b, (x, y) => x + y, this.#unit(this.main));
  }

  gap(a: number, b: number): Figure {
    return this.#pair(a, b, (x, y) => Math.abs(x - y), this.#unit(this.main));
  }

  /** By how many percent a differs from b. */
  change(a: number, b: number): Figure {
    return this.#pair(a, b, (x, y) => (100 * Math.abs(x - y)) / y, "percent");
  }

  ratio(a: number, b: number): Figure {
    return this.#pair(a, b, (x, y) => x / y, "times");
  }

  #value(row: number, column = this.main): number {
    return Number(this.#layout.result.rows[row][column]);
  }

  #unit(column: number): Unit {
    const { columns, rows } = this.#layout.result;
    if (/pct|percent/.test(columns[column].name)) return "percent";
    if (MONEY.test(columns[column].name)) return "money";
    return rows.every((row) => Number.isInteger(Number(row[column]))) ? "count" : "decimal";
  }

  #sum(): number {
    const rows = this.ranking();
    this.need(!/avg|average|ratio|rate|pct|percent|margin|rating|change/.test(this.measure));
    this.need(rows.every((row) => this.#value(row) >= 0));
    return rows.reduce((sum, row) => sum + this.#value(row), 0);
  }

  #figure(of: (row: number) => number, row: number, unit: Unit): Figure {
    const value = of(row);
    this.need(Number.isFinite(value));
    const rivals = Array.from({ length: 8 }, () => of(this.dice.below(this.size)));
    return { value, rivals, style: chooseStyle(this.dice, value, unit, this.#locale) };
  }

  #whole(value: number, unit: Unit): Figure {
    return { ...this.#figure(() => value, 0, unit), rivals: this.value(0).rivals };
  }

  #pair(a: number, b: number, combine: (a: number, b: number) => number, unit: Unit): Figure {
    this.need(this.#value(a) !== this.#value(b) && this.#value(a) > 0 && this.#value(b) > 0);
    return this.#figure((other) => combine(this.#value(other), this.#value(b)), a, unit);
  }

  #label(row: number, column: number): string {
    const { columns, rows } = this.#layout.result;
    const cell = rows[row][column]!;
    const date = DATE.exec(cell);
    if (columns[column].number && columns[column].name !== "year")
      return `${this.words(column).replace(/ id$/, "").replace(/^id$/, "ID")} ${this.#dateForm ? "" : "#"}${cell}`;
    if (!date) return this.#dateForm ? cell : cell.replaceAll("_", " ");
    const month = MONTHS[Number(date[2]) - 1];
    const monthly = rows.every((other) => (DATE.exec(other[column]!)?.[3] ?? "01") === "01");
    const forms = monthly
      ? [`${month} ${date[1]}`, `${month.slice(0, 3)} ${date[1]}`, cell.slice(0, 7)]
      : [
          `${month} ${Number(date[3])}, ${date[1]}`,
          `${Number(date[3])} ${month.slice(0, 3)} ${date[1]}`,
          cell.slice(0, 10),
        ];
    return forms[this.#dateForm];
  }
}

export type Phrasing = (scene: Scene) => Part[];

/** A template tag that keeps figures apart from the words around them. */
export function say(words: TemplateStringsArray, ...values: (Part | Part[])[]): Part[] {
  return words.flatMap((text, i) => [text, values[i] ?? ""].flat());
}
