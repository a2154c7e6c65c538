/** Where the map's tables and lines go. */
import { type EdgeLabel, Graph, type GraphLabel, layout } from "@dagrejs/dagre";
import type { NodeLabel, Point } from "@dagrejs/dagre";
import type { Edge, Node } from "@xyflow/react";

import type { Join, MapTable, SchemaMap } from "../../server/catalog";

const BOX = { width: 200, height: 58 };
const ARROW = 10;
const SPOKES_IN_A_COLUMN = 6;

export type TableNode = Node<{ table: MapTable; isCentre: boolean }, "table">;
export type JoinEdge = Edge<{ path: string; guessed: boolean }, "join">;

/**
 * From side to side of two boxes. dagre gives a point in each gap between columns, and one in each
 * column on the way, which the line crosses level so that it passes behind no box.
 */
function curveBetween(from: Point, to: Point, points: Point[]): string {
  const reach = (Math.sign(to.x - from.x) * BOX.width) / 2;
  const crossed = points.slice(1, -1).filter((_, index) => index % 2 === 1);
  let path = `M${from.x + reach},${from.y}`;
  let last = from;
  for (const next of [...crossed, to]) {
    const middle = (last.x + next.x) / 2;
    path += `C${middle},${last.y} ${middle},${next.y} ${next.x - reach - Math.sign(reach) * ARROW},${next.y}`;
    path += `H${next === to ? next.x - reach : next.x + reach}`;
    last = next;
  }
  return path;
}

function endsOf(line: string): [string, string] {
  return line.split("-") as [string, string];
}

/**
 * Tables that join nothing but one hub would stand in one tall column. This numbers the columns that
 * their lines lead to: the odd ones are on the hub's far side, and each pair is further out.
 */
function spreadSpokes(lines: string[]): Map<string, number> {
  const ends = Map.groupBy(lines.flatMap(endsOf), (end) => end);
  const isSpoke = (end: string): boolean => ends.get(end)?.length === 1;
  const fans = Map.groupBy(lines, (line) => {
    const [from, to] = endsOf(line);
    return isSpoke(from) ? `to ${to}` : isSpoke(to) ? `from ${from}` : line;
  });
  return new Map(
    [...fans.values()].flatMap((fan) => {
      const columns = Math.ceil(fan.length / SPOKES_IN_A_COLUMN);
      return fan.map((line, index) => [line, index % columns] as const);
    }),
  );
}

/** As a rule a table stands left of those that it refers to. Joins of one pair share a line. */
export function arrange({ tables, joins, centre }: SchemaMap): {
  nodes: TableNode[];
  edges: JoinEdge[];
} {
  // The libraries use ids as object keys and in selectors, so they get numbers, not names.
  const numbers = new Map(tables.map(({ id }, index) => [id, String(index)]));
  const lines = Map.groupBy(
    joins.filter(({ from, to }) => from !== to),
    ({ from, to }) => `${numbers.get(from)}-${numbers.get(to)}`,
  );
  const columns = spreadSpokes([...lines.keys()]);
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();

  graph.setGraph({ rankdir: "LR", nodesep: 16, edgesep: 8, ranksep: 80 });
  for (const number of numbers.values()) graph.setNode(number, { ...BOX });
  for (const [line, column] of columns) {
    const [from, to] = endsOf(line);
    const label = { minlen: 1 + Math.floor(column / 2) };
    if (column % 2) graph.setEdge(to, from, label);
    else graph.setEdge(from, to, label);
  }
  layout(graph);

  function centreOf(number: string): Point {
    const { x = 0, y = 0 } = graph.node(number);
    return { x, y };
  }

  function nodeOf(table: MapTable, index: number): TableNode {
    const { x, y } = centreOf(String(index));
    return {
      id: String(index),
      type: "table",
      position: { x: x - BOX.width / 2, y: y - BOX.height / 2 },
      data: { table, isCentre: table.id === centre },
      ...BOX,
    };
  }

  function edgeOf([id, shared]: [string, Join[]]): JoinEdge {
    const [source, target] = endsOf(id);
    const points = graph.hasEdge(source, target)
      ? graph.edge(source, target).points
      : graph.edge(target, source).points?.toReversed();
    const path = curveBetween(centreOf(source), centreOf(target), points ?? []);
    return {
      id,
      type: "join",
      source,
      target,
      ariaLabel: `${shared[0]?.from} joins ${shared[0]?.to}`,
      markerEnd: {
        type: "arrowclosed",
        color: "var(--muted)",
        markerUnits: "userSpaceOnUse",
        width: 20,
        height: 20,
      },
      data: { path, guessed: shared.every(({ inferred }) => inferred) },
    };
  }

  return { nodes: tables.map(nodeOf), edges: [...lines].map(edgeOf) };
}
