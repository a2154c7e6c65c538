/** The tree as a flat list of the rows that are in sight. */
import type { TableSummary } from "../../server/catalog";

export interface TreeNode {
  key: string;
  label: string;
  /** Shown faintly after the label. */
  hint?: string;
  table?: TableSummary;
  column?: string;
  path?: string;
  /** Made on demand, since most are never opened. */
  children?: () => TreeNode[];
  startsOpen?: boolean;
}

export interface TreeRow extends TreeNode {
  level: number;
  position: number;
  siblings: number;
  /** Undefined for a leaf. */
  open?: boolean;
}

export interface Contents {
  tables: TableSummary[];
  files: string[];
}

const FEW_TABLES = 40;

export function keyOf(kind: "tables" | "files", name: string, column?: string | null): string {
  return JSON.stringify([kind, name, column ?? null]);
}

function tableNode(table: TableSummary, columns = table.columns): TreeNode {
  const children = (): TreeNode[] =>
    columns.map((column) => ({
      key: keyOf("tables", table.id, column),
      label: column,
      table,
      column,
    }));
  return {
    key: keyOf("tables", table.id),
    label: table.name,
    table,
    children: columns.length > 0 ? children : undefined,
  };
}

function fileNode(path: string): TreeNode {
  return { key: keyOf("files", path), label: path, path };
}

function group(key: string, label: string, members: TreeNode[], startsOpen: boolean): TreeNode[] {
  const hint = String(members.length);
  return members.length > 0 ? [{ key, label, hint, children: () => members, startsOpen }] : [];
}

/** A group starts open if the catalog is small, or it holds the node that is `current`. */
export function outline(
  { tables, files }: Contents,
  current?: string,
  inColumn = false,
): TreeNode[] {
  const bySchema = Map.groupBy(tables, ({ schema }) => schema);
  const flat = bySchema.size === 1;
  const groups = flat ? Map.groupBy(tables, ({ view }) => (view ? "Views" : "Tables")) : bySchema;
  const owned = new Set(tables.map(({ path }) => path));
  const others = files.filter((path) => !owned.has(path)).map(fileNode);
  const few = tables.length <= FEW_TABLES;
  const holds = (members: TreeNode[]): boolean => members.some(({ key }) => key === current);

  return [
    ...[...groups]
      .sort(([a], [b]) => a.localeCompare(b))
      .flatMap(([label, list]) => {
        const members = list
          .map((table) => tableNode(table))
          .map((node) => ({ ...node, startsOpen: inColumn && node.key === current }));
        return group(`schema ${label}`, label, members, flat || few || holds(members));
      }),
    ...group("files", "Other files", others, few || holds(others)),
  ];
}

/** What holds every word: tables by name first, then by column, then by meaning, then files. */
export function matches({ tables, files }: Contents, search: string): TreeNode[] {
  const wanted = search.trim().toLowerCase();
  const words = wanted.split(/\s+/);
  const fits = (text: string): boolean => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
  const manySchemas = new Set(tables.map(({ schema }) => schema)).size > 1;

  const ranked = tables.flatMap((table) => {
    const { name, schema, synonyms, summary } = table;
    const named = fits(`${schema}.${name}`);
    const columns = named ? [] : table.columns.filter((column) => fits(`${name}.${column}`));
    const rank = [
      name.toLowerCase() === wanted,
      fits(name),
      named,
      columns.some(fits),
      columns.length > 0,
      fits(`${synonyms.join(" ")} ${summary}`),
    ].indexOf(true);
    if (rank < 0) return [];
    const node =
      columns.length > 0 ? { ...tableNode(table, columns), startsOpen: true } : tableNode(table);
    return { rank, node: { ...node, hint: manySchemas ? schema : undefined } };
  });
  const owned = new Set(ranked.map(({ node }) => node.table?.path));

  return [
    ...ranked.sort((a, b) => a.rank - b.rank).map(({ node }) => node),
    ...files.filter((path) => !owned.has(path) && fits(path)).map(fileNode),
  ];
}

/** `choices` holds what the user has opened or closed. */
export function rowsOf(nodes: TreeNode[], choices: Map<string, boolean>, level = 1): TreeRow[] {
  return nodes.flatMap((node, index) => {
    const open = node.children && (choices.get(node.key) ?? node.startsOpen ?? false);
    const row = { ...node, level, position: index + 1, siblings: nodes.length, open };
    return open && node.children ? [row, ...rowsOf(node.children(), choices, level + 1)] : row;
  });
}
