/** Plants fan-outs in queries by rewriting their text. It shares nothing with the checks. */
import type { Database } from "../support/postgres.ts";

/** A table's name is unqualified and in lower case. */
interface Column {
  table: string;
  column: string;
}

export interface Structure {
  qualified: Map<string, string>;
  /** Each column of a table's unique keys, as "table.column", and the size of its least key. */
  keySizes: Map<string, number>;
  /** The columns of each table's primary key. */
  primaryKeys: Map<string, string[]>;
  /** Pairs that a foreign key or a gold query joins, in both directions. */
  joins: [Column, Column][];
}

export interface Mutant {
  kind: string;
  sql: string;
  /** The same without the repetition. */
  control: string;
  /** The table that repeats rows has a declared key. */
  keyed: boolean;
  /** The schema alone shows that rows can repeat. */
  certain: boolean;
}

const KEYWORDS =
  "on|where|join|inner|left|right|full|cross|natural|group|order|limit|using|union|having|from|as";
const MENTION = new RegExp(
  String.raw`(?<=(?:\bfrom|\bjoin|,)\s+)(?:\w+\.)?(\w+)\b(?![.(])(?:\s+(?:as\s+)?(?!(?:${KEYWORDS})\b)(\w+))?`,
  "gi",
);
const EQUALITY = String.raw`(?<![\w.])([a-z][\w.]*)\s*=\s*([a-z][\w.]*)\b(?![(.])`;
const ADDS_UP = /\b(?:sum|avg|count)\s*\((?!\s*(?:distinct\b|\*|1\s*\)))/i;

/** Repeating rows need not move an average, so only data can confirm such a mutant. */
export const onlyAverages = (sql: string) => !ADDS_UP.test(sql.replace(/\bavg\b/gi, ""));

const nameOf = ({ table, column }: Column) => `${table}.${column}`;
const isSingleSelect = (sql: string) => sql.match(/\bselect\b/gi)?.length === 1;

function mentions(sql: string, tables: Map<string, string>) {
  return [...sql.matchAll(MENTION)]
    .map((match) => ({ match, table: match[1].toLowerCase(), alias: match[2] ?? match[1] }))
    .filter(({ table }) => tables.has(table));
}

/** An unqualified column is traced only if some key has it. */
function resolve(sql: string, written: string, structure: Structure): Column | undefined {
  const [column, qualifier] = written.toLowerCase().split(".").reverse() as [string, string?];
  const found = mentions(sql, structure.qualified).find(({ table, alias }) =>
    qualifier ? alias.toLowerCase() === qualifier : structure.keySizes.has(`${table}.${column}`),
  );
  return found && { table: found.table, column };
}

function equalities(sql: string, structure: Structure): [Column, Column][] {
  return [...sql.matchAll(new RegExp(EQUALITY, "gi"))].flatMap(([, left, right]) => {
    const [a, b] = [resolve(sql, left, structure), resolve(sql, right, structure)];
    return a && b && a.table !== b.table ? [[a, b] as [Column, Column], [b, a]] : [];
  });
}

export async function readStructure(
  database: Database,
  queries: string[],
  schema: string,
): Promise<Structure> {
  const tables = `SELECT c.oid, relname, c.oid::regclass::text AS qualified FROM pg_class c
    WHERE relkind = 'r' AND relnamespace::regnamespace::text IN ('${schema}', 'consumer_div')`;
  const rows = async (sql: string) =>
    (await database.query(`WITH t AS (${tables}) ${sql}`)) as string[][];
  const names = await rows("SELECT relname, qualified FROM t");
  const keys = await rows(`SELECT relname || '.' || attname, min(indnatts) FROM t
    JOIN pg_index ON indrelid = t.oid AND indisunique
    JOIN pg_attribute ON attrelid = t.oid AND attnum = ANY (indkey) GROUP BY 1`);
  const primaryKeys = await rows(`SELECT relname, string_agg(attname, ',' ORDER BY attnum) FROM t
    JOIN pg_index ON indrelid = t.oid AND indisprimary
    JOIN pg_attribute ON attrelid = t.oid AND attnum = ANY (indkey) GROUP BY 1`);
  const references = await rows(`SELECT t.relname, a.attname, u.relname, b.attname
    FROM pg_constraint JOIN t ON t.oid = conrelid JOIN t u ON u.oid = confrelid
    JOIN pg_attribute a ON (a.attrelid, a.attnum) = (conrelid, conkey[1])
    JOIN pg_attribute b ON (b.attrelid, b.attnum) = (confrelid, confkey[1])
    WHERE cardinality(conkey) = 1 ORDER BY 1, 2`);
  const structure: Structure = {
    qualified: new Map(names.map(([name, qualified]) => [name, qualified])),
    keySizes: new Map(keys.map(([name, size]) => [name, Number(size)])),
    primaryKeys: new Map(primaryKeys.map(([name, columns]) => [name, columns.split(",")])),
    joins: references.map(([child, reference, parent, key]) => [
      { table: parent, column: key },
      { table: child, column: reference },
    ]),
  };
  const all = [...structure.joins, ...queries.flatMap((sql) => equalities(sql, structure))];
  structure.joins = [...new Map(all.map((pair) => [pair.map(nameOf).join(), pair])).values()];
  return structure;
}

function replace(sql: string, match: RegExpExecArray, text: string): string {
  return sql.slice(0, match.index) + text + sql.slice(match.index + match[0].length);
}

function isKeyed(table: string, { keySizes }: Structure): boolean {
  return [...keySizes.keys()].some((name) => name.startsWith(`${table}.`));
}

type Mention = ReturnType<typeof mentions>[number];

function joinAt(sql: string, { match }: Mention, join: string): string {
  return replace(sql, match, `(${match[0]} JOIN ${join})`);
}

/** Puts a source first in the FROM list of a single SELECT, and its condition in WHERE. */
function joinByComma(sql: string, mention: Mention, source: string, condition: string): string {
  const from = [...sql.slice(0, mention.match.index).matchAll(/\bfrom\b/gi)].at(-1);
  if (!from) return "";
  const rest = sql.slice(from.index + from[0].length);
  const end = rest.search(/\b(?:group\s+by|having|order\s+by|limit)\b|;|$/i);
  const [sources, filter = "true"] = rest.slice(0, end).split(/\bwhere\b/i, 2) as [string, string?];
  return `${sql.slice(0, from.index)} FROM ${source}, ${sources}
    WHERE ${condition} AND (${filter}) ${rest.slice(end)}`;
}

/** Each way to join a table's many side. The control has one row of it for each key. */
function addJoins(sql: string, structure: Structure): Mutant[] {
  return mentions(sql, structure.qualified).flatMap((mention) =>
    structure.joins
      .filter(([one]) => one.table === mention.table)
      .filter(([, many]) => structure.keySizes.get(nameOf(many)) !== 1)
      .flatMap(([one, many]) => {
        const source = structure.qualified.get(many.table)!;
        const rows = (distinct: string, name = "planted_key") =>
          `(SELECT ${distinct} "${many.column}" AS "${name}" FROM ${source}) planted`;
        const on = `planted_key = ${mention.alias}."${one.column}"`;
        const finer = (structure.primaryKeys.get(many.table) ?? []).map((name) => `, "${name}"`);
        const forms: Record<string, (sound: boolean) => string> = {
          "added join": (sound) =>
            joinAt(sql, mention, `${rows(sound ? "DISTINCT" : "")} ON ${on}`),
          "added USING join": (sound) =>
            joinAt(
              sql,
              mention,
              `${rows(sound ? "DISTINCT" : "", one.column)} USING ("${one.column}")`,
            ),
        };
        if (isSingleSelect(sql))
          forms["added comma join"] = (sound) =>
            joinByComma(sql, mention, rows(sound ? "DISTINCT" : ""), on);
        if (finer.length)
          forms["lost pre-aggregation"] = (sound) =>
            joinAt(
              sql,
              mention,
              `(SELECT "${many.column}" AS planted_key, count(*) AS planted_count FROM ${source}
                GROUP BY 1 ${sound ? "" : finer.join("")}) planted ON ${on}`,
            );
        return Object.entries(forms).map(([kind, write]) => ({
          kind,
          sql: write(false),
          control: write(true),
          keyed: isKeyed(many.table, structure),
          certain: isSingleSelect(sql),
        }));
      }),
  );
}

/** Joins a second child of a table's parent, by way of that parent. */
function addChasms(sql: string, structure: Structure): Mutant[] {
  const isKey = (column: Column) => structure.keySizes.get(nameOf(column)) === 1;
  const children = structure.joins.filter(([one, many]) => isKey(one) && !isKey(many));
  return mentions(sql, structure.qualified).flatMap((mention) =>
    children
      .filter(([, child]) => child.table === mention.table)
      .flatMap(([parent, child]) =>
        children
          .filter(([one, many]) => nameOf(one) === nameOf(parent) && many.table !== child.table)
          .map(([, sibling]) => {
            const write = (distinct: string) =>
              joinAt(
                sql,
                mention,
                `(SELECT "${parent.column}" AS parent_key FROM ${structure.qualified.get(parent.table)})
                  parent ON parent_key = ${mention.alias}."${child.column}"
                JOIN (SELECT ${distinct} "${sibling.column}" AS planted_key
                  FROM ${structure.qualified.get(sibling.table)}) planted ON planted_key = parent_key`,
              );
            return {
              kind: "chasm trap",
              sql: write(""),
              control: write("DISTINCT"),
              keyed: isKeyed(sibling.table, structure),
              certain: isSingleSelect(sql),
            };
          }),
      ),
  );
}

/** Joins a table to itself on all of its composite key but the last column. */
function dropKeyParts(sql: string, structure: Structure): Mutant[] {
  return mentions(sql, structure.qualified).flatMap((mention) => {
    const key = structure.primaryKeys.get(mention.table) ?? [];
    const columns = key.map((name, i) => `"${name}" AS planted_${i}`).join();
    const tests = key.map((name, i) => `planted_${i} = ${mention.alias}."${name}"`);
    const write = (used: string[]) =>
      joinAt(
        sql,
        mention,
        `(SELECT ${columns} FROM ${structure.qualified.get(mention.table)}) planted
          ON ${used.join(" AND ")}`,
      );
    if (key.length < 2) return [];
    return {
      kind: "part of a composite key",
      sql: write(tests.slice(0, -1)),
      control: write(tests),
      keyed: true,
      certain: isSingleSelect(sql),
    };
  });
}

function dropConditions(sql: string, structure: Structure): Mutant[] {
  return [...sql.matchAll(new RegExp(String.raw`\bAND\s+${EQUALITY}`, "gi"))].flatMap((match) => {
    const sides = [match[1], match[2]].flatMap((side) => resolve(sql, side, structure) ?? []);
    if (!sides.length) return [];
    return {
      kind: "dropped condition",
      sql: replace(sql, match, ""),
      control: sql,
      keyed: sides.every(({ table }) => isKeyed(table, structure)),
      certain: isSingleSelect(sql) && sides.some((side) => structure.keySizes.has(nameOf(side))),
    };
  });
}

/** Only of a key, or of a whole subquery: other columns repeat with no join to blame. */
function dropDistincts(sql: string, structure: Structure): Mutant[] {
  return [...sql.matchAll(/(?<=\(\s*(select\s+)?)distinct\s+(?=([\w.]+))/gi)].flatMap((match) => {
    const counted = resolve(sql, match[2], structure);
    const partners = equalities(sql, structure)
      .filter(([near]) => near.table === counted?.table)
      .map(([, far]) => far);
    if (!match[1] && (!counted || structure.keySizes.get(nameOf(counted)) !== 1)) return [];
    return {
      kind: "dropped DISTINCT",
      sql: replace(sql, match, ""),
      control: sql,
      keyed: mentions(sql, structure.qualified).every(({ table }) => isKeyed(table, structure)),
      certain:
        isSingleSelect(sql) && partners.some((far) => structure.keySizes.get(nameOf(far)) !== 1),
    };
  });
}

/** The mutants that have a sum, an average or a count of a column. Some will not be valid SQL. */
export function plant(sql: string, structure: Structure): Mutant[] {
  return [addJoins, addChasms, dropKeyParts, dropConditions, dropDistincts]
    .flatMap((mutate) => mutate(sql, structure))
    .filter((mutant) => ADDS_UP.test(mutant.sql));
}
