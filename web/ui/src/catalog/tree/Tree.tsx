import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronRight, FileText } from "lucide-react";
import { useEffect, useEffectEvent, useId, useMemo, useRef, useState } from "react";
import type { KeyboardEvent, MouseEvent, ReactNode } from "react";

import { Link } from "../../common/Link";
import { navigate } from "../../common/route";
import { TableIcon } from "../TableIcon";
import { rowsOf, type TreeNode, type TreeRow } from "./rows";

const ROW_HEIGHT_PX = 28;
const PAGE_ROWS = 15;

interface Props {
  nodes: TreeNode[];
  /** The key of what is shown beside the tree. */
  current?: string;
  addressOf: (node: TreeNode) => string | undefined;
  unsaved: string[];
}

/** The focus stays on the tree, and a cursor moves within it, since rows come and go. */
export function Tree({ nodes, current, addressOf, unsaved }: Props): ReactNode {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [choices, setChoices] = useState(new Map<string, boolean>());
  const [cursorKey, setCursorKey] = useState(current);
  const rows = useMemo(() => rowsOf(nodes, choices), [nodes, choices]);
  const indexOf = (key?: string): number => rows.findIndex((row) => row.key === key);
  const cursor = Math.max(indexOf(cursorKey), 0);
  // eslint-disable-next-line react-hooks/incompatible-library -- the page is built without the React compiler
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT_PX,
    overscan: 10,
  });
  const items = virtualizer.getVirtualItems();

  function moveTo(index: number): void {
    const within = Math.min(Math.max(index, 0), rows.length - 1);
    setCursorKey(rows[within]?.key);
    virtualizer.scrollToIndex(within);
  }

  const follow = useEffectEvent(() => indexOf(current) >= 0 && moveTo(indexOf(current)));
  useEffect(() => void follow(), [current]);

  function toggle({ key, open }: TreeRow): void {
    setChoices(new Map(choices).set(key, !open));
    setCursorKey(key);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const row = rows[cursor];
    if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
    const address = addressOf(row);
    const parent = (): number =>
      rows.findLastIndex((up, at) => at < cursor && up.level < row.level);
    const act = {
      ArrowDown: () => moveTo(cursor + 1),
      ArrowUp: () => moveTo(cursor - 1),
      PageDown: () => moveTo(cursor + PAGE_ROWS),
      PageUp: () => moveTo(cursor - PAGE_ROWS),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length),
      ArrowRight: () => (row.open === false ? toggle(row) : row.open && moveTo(cursor + 1)),
      ArrowLeft: () => (row.open ? toggle(row) : row.level > 1 && moveTo(parent())),
      Enter: () => (address ? navigate(address) : toggle(row)),
    }[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  }

  function draw(row: TreeRow, index: number, top: number): ReactNode {
    const { key, label, hint, table, column, path, level, open } = row;
    const address = addressOf(row);
    const file = column === undefined ? (path ?? table?.path) : undefined;
    const onTwisty = (event: MouseEvent): void => {
      event.preventDefault();
      event.stopPropagation();
      toggle(row);
    };
    const item = {
      id: `${id}-${index}`,
      role: "treeitem",
      title: label,
      className: index === cursor ? "cursor" : undefined,
      style: { top, height: ROW_HEIGHT_PX, paddingLeft: `${(level - 1) * 0.75}rem` },
      "aria-level": level,
      "aria-posinset": row.position,
      "aria-setsize": row.siblings,
      "aria-expanded": open,
      "aria-selected": key === current,
      children: (
        <>
          <span className="twisty" onClick={open === undefined ? undefined : onTwisty}>
            {open !== undefined && <ChevronRight />}
          </span>
          {table && column === undefined && <TableIcon table={table} />}
          {path && <FileText />}
          <span className="label">{label}</span>
          {file && unsaved.includes(file) && <i role="img" aria-label="Unsaved" />}
          {hint && <small>{hint}</small>}
        </>
      ),
    };
    if (address) return <Link key={key} href={address} tabIndex={-1} {...item} />;
    return <div key={key} onClick={() => toggle(row)} {...item} />;
  }

  return (
    <div
      ref={scroller}
      className="tree"
      role="tree"
      aria-label="Catalog"
      aria-activedescendant={
        items.some(({ index }) => index === cursor) ? `${id}-${cursor}` : undefined
      }
      tabIndex={0}
      onKeyDown={onKeyDown}
      onFocus={({ currentTarget }) => currentTarget.focus({ preventScroll: true })}
    >
      <div role="none" style={{ height: virtualizer.getTotalSize() }}>
        {items.map(({ index, start }) => rows[index] && draw(rows[index], index, start))}
      </div>
    </div>
  );
}
