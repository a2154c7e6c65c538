/** Where the map's tables and lines go. */
import { type EdgeLabel, Graph, type GraphLabel, layout } from "@dagrejs/dagre";
import type { NodeLabel, Point } from "@dagrejs/dagre";
import type { Edge, Node } from "@xyflow/react";

import type { Join, MapTable, SchemaMap } from "../../server/catalog";

const BOX = { width: 200, height: 58 };

export type TableNode = Node<{ table: MapTable; isCentre: boolean }, "table">;
export type JoinEdge = Edge<{ path: string; guessed: boolean }, "join">;

/** A curve that starts and ends on the points, and is drawn towards those between. */
function curveAlong(points: Point[]): string {
  const parts = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0) return `M${x},${y}`;
    if (!next) return "";
    const isLast = index === points.length - 2;
    return `Q${x},${y} ${isLast ? next.x : (x + next.x) / 2},${isLast ? next.y : (y + next.y) / 2}`;
  });
  return parts.join("");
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

  graph.setGraph({ rankdir: "LR", nodesep: 16, edgesep: 8, ranksep: 64 });
  for (const number of numbers.values()) graph.setNode(number, { ...BOX });
  for (const line of lines.keys()) graph.setEdge(...endsOf(line), {});
  layout(graph);

  function nodeOf(table: MapTable, index: number): TableNode {
    const { x = 0, y = 0 } = graph.node(String(index));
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
    const path = curveAlong(graph.edge(source, target).points ?? []);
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
