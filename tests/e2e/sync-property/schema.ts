/** Makes up a schema, and then changes to it, as SQL for one engine. */
import type { Dice } from "./dice.ts";

export type Engine = "PostgreSQL" | "SQLite" | "MariaDB";

const NAMES = [
  ...["orders", "Orders", "users", "user_id", "order_id", "status", "city", "day", "password"],
  ...["assay", "name", "hidden", "sampled", "null", "no", "007", "1.5", "~", "<<", "- x", "a: b"],
  ...["a #b", "a.b", '"q"', "it's", "[x]", "{y}", "*z", "&w", "!t", "%p", "a,b", " lead", "select"],
  ...["été", "客户", "Größe", "back\\slash", "c/n", "---", "|", "?"],
];
const PROSE = ["Plain.", "a: b # c", "Two\nlines", "  padded ", "- 'x' \"y\"", "null", "你好 {z}"];
const VALUES = ["new", "paid", "no", "007", "a: b", "x #y", "it's", "[é]", "~", "*", "a,b"];
const TYPES = ["integer", "varchar(20)", "varchar(20)", "date", "decimal(9,2)", "enum"];

interface Column {
  name: string;
  type: string;
  /** A key, an index or a view uses it. */
  pinned?: boolean;
}

interface Table {
  sql: string;
  columns: Column[];
  /** Another table or a view uses it. */
  pinned?: boolean;
}

export class Schema {
  private readonly dice: Dice;
  private readonly engine: Engine;
  private readonly tables: Table[] = [];
  private readonly relationNames = new Set<string>();
  private readonly labels = ["new", "no", "a: b"];
  private serial = 0;

  constructor(dice: Dice, engine: Engine) {
    this.dice = dice;
    this.engine = engine;
  }

  create(): string {
    const start = `CREATE SCHEMA "eu 1"; CREATE SCHEMA " odd.";
      CREATE TYPE "my: kind" AS ENUM (${this.labelList()})`;
    return this.script([
      this.engine === "PostgreSQL" ? start : "",
      ...this.dice.repeat(4, 6, () => this.addTable()),
      ...this.dice.repeat(1, 2, () => this.addView()),
      ...this.dice.repeat(2, 4, () => this.alter()),
    ]);
  }

  change(): string {
    return this.script([
      this.dice.oneIn(3) ? this.dropTable() : "",
      this.dice.oneIn(2) ? this.addTable() : "",
      this.dice.oneIn(2) ? this.addView() : "",
      ...this.dice.repeat(6, 12, () => this.alter()),
      ...this.tables.map((table) => this.insert(table)),
    ]);
  }

  private script(statements: string[]): string {
    return statements.filter(Boolean).join(";\n") + ";";
  }

  private quote(name: string): string {
    const mark = this.engine === "MariaDB" ? "`" : '"';
    return mark + name.replaceAll(mark, mark + mark) + mark;
  }

  private text(value: string): string {
    return `'${value.replaceAll("'", "''")}'`;
  }

  private labelList(): string {
    return this.labels.map((label) => this.text(label)).join();
  }

  private newRelation(): string {
    const schema = this.engine === "PostgreSQL" && this.dice.pick(["", "", "eu 1", " odd."]);
    const sql = (schema ? `${this.quote(schema)}.` : "") + this.quote(this.dice.pick(NAMES));
    const key = this.engine === "SQLite" ? sql.toLowerCase() : sql;
    if (this.relationNames.has(key)) return this.newRelation();
    this.relationNames.add(key);
    return sql;
  }

  private newColumnName(table: Table): string {
    const name = this.dice.pick(NAMES);
    const fold = (text: string) => (this.engine === "PostgreSQL" ? text : text.toLowerCase());
    const taken = table.columns.some((column) => fold(column.name) === fold(name));
    return taken ? this.newColumnName(table) : name;
  }

  private newColumn(table: Table): string {
    const column = { name: this.newColumnName(table), type: this.dice.pick(TYPES) };
    const enums = { PostgreSQL: '"my: kind"', MariaDB: "enum('new','no','a: b')", SQLite: "text" };
    const type = column.type === "enum" ? enums[this.engine] : column.type;
    const preset = this.dice.oneIn(4) ? ` DEFAULT ${this.value(column)}` : "";
    table.columns.push(column);
    return `${this.quote(column.name)} ${type}${preset}`;
  }

  private value({ type }: Column): string {
    if (type === "date") return `'20${10 + this.dice.below(15)}-03-04'`;
    if (type === "enum") return this.text(this.dice.pick(["new", "no", "a: b"]));
    return type.startsWith("varchar") ? this.text(this.dice.pick(VALUES)) : `${this.dice.below(3)}`;
  }

  private insert(table: Table): string {
    const free = table.columns.filter(({ type }) => type !== "reference");
    const row = () => free.map((one) => (one.name === "id" ? ++this.serial : this.value(one)));
    const rows = this.dice.repeat(0, 8, () => `(${row().join()})`);
    const names = free.map(({ name }) => this.quote(name));
    return rows.length ? `INSERT INTO ${table.sql} (${names.join()}) VALUES ${rows.join()}` : "";
  }

  private addTable(): string {
    const id = { name: "id", type: "integer", pinned: true };
    const table: Table = { sql: this.newRelation(), columns: [id] };
    const parts = [
      "id integer PRIMARY KEY",
      ...this.dice.repeat(2, 5, () => this.newColumn(table)),
    ];
    const parent = this.dice.pick(this.tables);

    if (parent && !this.dice.oneIn(3)) {
      const name = this.newColumnName(table);
      table.columns.push({ name, type: "reference", pinned: true });
      parent.pinned = true;
      parts.push(
        `${this.quote(name)} integer`,
        `CONSTRAINT fk${++this.serial} FOREIGN KEY (${this.quote(name)}) REFERENCES ${parent.sql} (id)`,
      );
    }
    this.tables.push(table);
    return `CREATE TABLE ${table.sql} (${parts.join(", ")}); ${this.insert(table) || "SELECT 1"}`;
  }

  private addView(): string {
    const table = this.dice.pick(this.tables);
    const column = this.dice.pick(table.columns);
    table.pinned = column.pinned = true;
    return `CREATE VIEW ${this.newRelation()} AS
      SELECT id, ${this.quote(column.name)} AS shown FROM ${table.sql}`;
  }

  private dropTable(): string {
    const table = this.dice.pick(this.tables.filter(({ pinned }) => !pinned));
    if (!table) return "";
    this.tables.splice(this.tables.indexOf(table), 1);
    return `DROP TABLE ${table.sql}`;
  }

  private alter(): string {
    const table = this.dice.pick(this.tables);
    const column = this.dice.pick(table.columns.filter(({ pinned }) => !pinned));
    const start = `ALTER TABLE ${table.sql}`;
    const add = () => `${start} ADD ${this.newColumn(table)}`;
    if (!column) return add();

    const name = this.quote(column.name);
    const prose = this.text(this.dice.pick(PROSE));
    const everywhere = [
      add,
      add,
      () => {
        table.columns.splice(table.columns.indexOf(column), 1);
        return `${start} DROP COLUMN ${name}`;
      },
      () => {
        column.name = this.newColumnName(table);
        return `${start} RENAME COLUMN ${name} TO ${this.quote(column.name)}`;
      },
      () => {
        const kind = this.dice.pick(["INDEX", "UNIQUE INDEX"]);
        column.pinned = true;
        return `CREATE ${kind} ix${++this.serial} ON ${table.sql} (${name}, id)`;
      },
      () => `UPDATE ${table.sql} SET ${name} = ${this.value(column)}`,
      () => `UPDATE ${table.sql} SET ${name} = NULL`,
    ];
    const retype = (clause: string) => () => {
      column.type = "varchar(40)";
      return `${start} ${clause}`;
    };
    const own = {
      SQLite: [],
      MariaDB: [
        () => `${start} COMMENT ${prose}`,
        retype(`MODIFY ${name} varchar(40) COMMENT ${prose}`),
      ],
      PostgreSQL: [
        () => `COMMENT ON TABLE ${table.sql} IS ${prose}`,
        () => `COMMENT ON COLUMN ${table.sql}.${name} IS ${prose}`,
        () => `ALTER TYPE "my: kind" ADD VALUE IF NOT EXISTS ${this.text(this.dice.pick(VALUES))}`,
        retype(`ALTER ${name} DROP DEFAULT, ALTER ${name} TYPE varchar(40)`),
      ],
    };
    return this.dice.pick([...everywhere, ...own[this.engine]])();
  }
}
