/** Where the map's tables and lines go. */
import { type EdgeLabel, Graph, type GraphLabel, layout } from "@dagrejs/dagre";
import type { NodeLabel, Point } from "@dagrejs/dagre";
import type { Edge, Node } from "@xyflow/react";

import type { Join, MapTable, SchemaMap } from "../../server/catalog";

const BOX = { width: 200, height: 58 };
const ARROW = 10;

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

/** A table stands left of those that it refers to. All joins from one to another share a line. */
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
  const endsOf = (line: string): [string, string] => line.split("-") as [string, string];
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();

  graph.setGraph({ rankdir: "LR", nodesep: 16, edgesep: 8, ranksep: 80 });
  for (const number of numbers.values()) graph.setNode(number, { ...BOX });
  for (const line of lines.keys()) graph.setEdge(...endsOf(line), {});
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
    const path = curveBetween(
      centreOf(source),
      centreOf(target),
      graph.edge(source, target).points ?? [],
    );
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
