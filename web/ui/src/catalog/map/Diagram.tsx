import "@xyflow/react/dist/base.css";
import "./map.css";

import { Background, BaseEdge, Handle, Panel, Position, ReactFlow } from "@xyflow/react";
import { type EdgeProps, type NodeProps, useReactFlow } from "@xyflow/react";
import { Maximize, Minus, Plus } from "lucide-react";
import { createContext, use, useEffect, useEffectEvent, useMemo, useState } from "react";
import type { FocusEvent, ReactNode } from "react";

import { countOf } from "../../common/format";
import { Link } from "../../common/Link";
import type { MapTable, SchemaMap } from "../../server/catalog";
import { tableAddress } from "../addresses";
import { conditionOf, nameIn, seenFrom } from "../joins";
import { TableIcon } from "../TableIcon";
import { arrange, type JoinEdge, type TableNode } from "./layout";

const LISTED_JOINS = 8;
const LEAST_READABLE_ZOOM = 0.5;
const ALL = { padding: "24px", maxZoom: 1 } as const;

interface Interaction {
  /** The number of the table under the pointer or the focus. */
  active?: string;
  setActive: (id?: string) => void;
  onExpand?: (table: string) => void;
}

const InteractionContext = createContext<Interaction>({ setActive: () => {} });

function TableBox({ id, data: { table, isCentre } }: NodeProps<TableNode>): ReactNode {
  const { setActive, onExpand } = use(InteractionContext);
  const { fitView } = useReactFlow();

  /** The keyboard may reach a table that is out of sight. */
  function onFocus({ target }: FocusEvent): void {
    setActive(id);
    if (target.matches(":focus-visible")) void fitView({ nodes: [{ id }], maxZoom: 1 });
  }

  return (
    <div
      className={isCentre ? "map-table centre" : "map-table"}
      onPointerEnter={() => setActive(id)}
      onPointerLeave={() => setActive()}
      onFocus={onFocus}
      onBlur={() => setActive()}
    >
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <Link href={tableAddress(table.id)} title={table.id}>
        <TableIcon table={table} />
        <span>{table.name}</span>
      </Link>
      <small>{`${table.schema} · ${countOf(table.columnCount, "column")}`}</small>
      {table.more > 0 && (
        <button
          type="button"
          className="tag"
          aria-label={`+${table.more}: show more of the tables that join ${table.name}`}
          title={`${countOf(table.more, "joined table")} not shown`}
          disabled={!onExpand}
          onClick={() => onExpand?.(table.id)}
        >
          +{table.more}
        </button>
      )}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </div>
  );
}

function JoinLine({ source, target, data, markerEnd }: EdgeProps<JoinEdge>): ReactNode {
  const { active } = use(InteractionContext);
  const lit = active === source || active === target;
  return (
    <BaseEdge
      path={data?.path ?? ""}
      markerEnd={markerEnd}
      className={`${lit ? "lit" : ""} ${data?.guessed ? "guessed" : ""}`}
    />
  );
}

const NODE_TYPES = { table: TableBox };
const EDGE_TYPES = { join: JoinLine };

function JoinList({ map, table }: { map: SchemaMap; table: MapTable }): ReactNode {
  const joins = map.joins
    .filter(({ from, to }) => from === table.id || to === table.id)
    .map((join) => seenFrom(table.id, join));
  return (
    <Panel position="top-left" className="card map-joins">
      <strong>{table.name}</strong>
      {joins.slice(0, LISTED_JOINS).map((join, index) => (
        <p key={index}>
          {nameIn(table.schema, join.to)} <code className="muted">{conditionOf(join)}</code>
        </p>
      ))}
      {joins.length > LISTED_JOINS && (
        <p className="muted">and {countOf(joins.length - LISTED_JOINS, "more join")}</p>
      )}
    </Panel>
  );
}

/** Shows all if that is readable, and otherwise the table that was last expanded. */
function Zoom({ nodes, focus }: { nodes: TableNode[]; focus?: string }): ReactNode {
  const { fitView, getZoom, zoomIn, zoomOut } = useReactFlow();
  const frame = useEffectEvent(async () => {
    const node = nodes.find(({ data }) => data.table.id === focus);
    await fitView(ALL);
    if (node && getZoom() < LEAST_READABLE_ZOOM) await fitView({ nodes: [node], maxZoom: 0.7 });
  });

  useEffect(() => void frame(), [nodes]);

  const buttons = [
    { label: "Zoom in", icon: <Plus />, act: () => zoomIn() },
    { label: "Zoom out", icon: <Minus />, act: () => zoomOut() },
    {
      label: "Fit all",
      icon: <Maximize />,
      act: () => fitView(ALL),
    },
  ];
  return (
    <Panel position="bottom-left" className="toolbar">
      {buttons.map(({ label, icon, act }) => (
        <button
          key={label}
          type="button"
          className="button icon"
          aria-label={label}
          title={label}
          onClick={() => void act()}
        >
          {icon}
        </button>
      ))}
    </Panel>
  );
}

interface Props {
  map: SchemaMap;
  /** The table to keep in view. */
  focus?: string;
  /** Absent when there is no room for more. */
  onExpand?: (table: string) => void;
}

export function Diagram({ map, focus, onExpand }: Props): ReactNode {
  const { nodes, edges } = useMemo(() => arrange(map), [map]);
  const [active, setActive] = useState<string>();
  const interaction = useMemo(() => ({ active, setActive, onExpand }), [active, onExpand]);
  const table = map.tables[Number(active)];

  return (
    <div className="schema-map">
      <InteractionContext value={interaction}>
        <ReactFlow
          aria-label="Schema map"
          nodes={nodes}
          edges={edges}
          nodeTypes={NODE_TYPES}
          edgeTypes={EDGE_TYPES}
          minZoom={0.05}
          nodesDraggable={false}
          nodesConnectable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          elementsSelectable={false}
          deleteKeyCode={null}
        >
          <Background />
          <Zoom nodes={nodes} focus={focus} />
          {table && <JoinList map={map} table={table} />}
        </ReactFlow>
      </InteractionContext>
    </div>
  );
}
