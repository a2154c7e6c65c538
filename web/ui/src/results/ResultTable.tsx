import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import { memo, useEffect, useMemo, useRef, useState, type ReactNode } from "react";

import { countOf } from "../common/format";
import type { Cell, Column, Result, Spot } from "../server/types";
import { nextSort, type Sort } from "./sort";
import { useColumnsInView } from "./useColumnsInView";

const ROW_HEIGHT_PX = 33;
const OVERSCAN_ROWS = 5;
/** The rows in view, alone and under a chart. One or two more are shown rather than scrolled to. */
const ROWS_IN_VIEW = { alone: 10, charted: 4, spare: 2 };
const WIDEST_COLUMN_CHARS = 48;
const FOLDED_CELL_CHARS = 200;

/** Sized from every row, so that columns keep still as rows come into view. */
function columnWidths({ columns, rows }: Result): number[] {
  return columns.map(({ name }, index) => {
    const longest = rows.reduce(
      (most, row) => Math.max(most, (row[index] ?? "NULL").length),
      name.length,
    );
    // One more than the padding takes, since tabular digits are wider than a `ch`.
    const paddingChars = 5;
    return Math.min(longest, WIDEST_COLUMN_CHARS) + paddingChars;
  });
}

function LongValue({ text }: { text: string }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      {open ? text : `${text.slice(0, FOLDED_CELL_CHARS)}…`}{" "}
      <button type="button" className="link" aria-expanded={open} onClick={() => setOpen(!open)}>
        {open ? "Show less" : `Show all ${countOf(text.length, "character")}`}
      </button>
    </>
  );
}

function valueOf(cell: Cell): ReactNode {
  if (cell === null) return <span className="null">NULL</span>;
  return cell.length > FOLDED_CELL_CHARS ? <LongValue text={cell} /> : cell;
}

interface CellsProps {
  row: Cell[];
  columns: Column[];
  first: number;
  end: number;
  /** The column whose cell is highlighted in this row. */
  marked?: number;
}

const Cells = memo(function Cells({ row, columns, first, end, marked }: CellsProps): ReactNode {
  return (
    <>
      {first > 0 && <td aria-hidden colSpan={first} />}
      {row.slice(first, end).map((cell, offset) => {
        const index = first + offset;
        const kind = columns[index]?.kind;
        return (
          <td
            key={index}
            aria-colindex={index + 1}
            className={index === marked ? `${kind} marked` : kind}
          >
            {index === marked ? <mark>{valueOf(cell)}</mark> : valueOf(cell)}
          </td>
        );
      })}
    </>
  );
});

function Spacer({ height }: { height: number }): ReactNode {
  return height > 0 && <tr aria-hidden style={{ height }} />;
}

interface Props {
  result: Result;
  label: string;
  charted: boolean;
  /** The rows' indexes, in the order of `sort`. */
  order: number[];
  sort?: Sort;
  onSort: (sort?: Sort) => void;
  /** Is highlighted, and scrolled to. */
  spot?: Spot;
}

/** Shows each value as the engine wrote it. Only the cells in and near view are in the document. */
export function ResultTable(props: Props): ReactNode {
  const { result, label, charted, order, sort, onSort, spot } = props;
  const { columns, rows } = result;
  const isShort = rows.length <= ROWS_IN_VIEW[charted ? "charted" : "alone"] + ROWS_IN_VIEW.spare;
  const scrollerRef = useRef<HTMLDivElement>(null);
  const widths = useMemo(() => columnWidths(result), [result]);
  const [first, end] = useColumnsInView(scrollerRef, widths);
  const totalWidth = widths.reduce((sum, width) => sum + width, 0);
  // eslint-disable-next-line react-hooks/incompatible-library -- only its plain values are passed on
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scrollerRef.current,
    estimateSize: () => ROW_HEIGHT_PX,
    overscan: OVERSCAN_ROWS,
  });
  const visible = virtualizer.getVirtualItems();
  const spotColumn = spot?.column;
  const spotRow = spot?.row === undefined ? undefined : order.indexOf(spot.row);
  const direction = sort?.descending ? "descending" : "ascending";

  useEffect(() => {
    const scroller = scrollerRef.current;
    const heading = scroller?.querySelectorAll("th")[spotColumn ?? -1];
    if (scroller && heading)
      scroller.scrollLeft = heading.offsetLeft + heading.offsetWidth - scroller.clientWidth;
    if (spotRow !== undefined) virtualizer.scrollToIndex(spotRow, { align: "center" });
  }, [virtualizer, spotRow, spotColumn]);

  return (
    <div
      className={isShort ? "result-table short" : "result-table"}
      ref={scrollerRef}
      tabIndex={0}
      role="group"
      aria-label={label}
    >
      <table
        aria-colcount={columns.length}
        aria-rowcount={rows.length + 1}
        style={{ minWidth: `${totalWidth}ch` }}
      >
        <colgroup>
          {widths.map((width, index) => (
            <col key={index} style={{ width: `${width}ch` }} />
          ))}
        </colgroup>
        <thead>
          <tr aria-rowindex={1}>
            {columns.map(({ name, type, kind }, index) => (
              <th
                key={index}
                scope="col"
                className={kind}
                title={type}
                aria-sort={sort?.column === index ? direction : undefined}
              >
                <button
                  type="button"
                  aria-label={name ? undefined : "Unnamed column"}
                  onClick={() => onSort(nextSort(sort, index))}
                >
                  {name}
                  {sort?.column === index && (sort.descending ? <ArrowDown /> : <ArrowUp />)}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          <Spacer height={visible[0]?.start ?? 0} />
          {visible.map(({ index }) => (
            <tr
              key={index}
              ref={virtualizer.measureElement}
              data-index={index}
              aria-rowindex={index + 2}
            >
              <Cells
                row={rows[order[index] ?? index] ?? []}
                columns={columns}
                first={first}
                end={end}
                marked={(spotRow ?? index) === index ? spotColumn : undefined}
              />
            </tr>
          ))}
          <Spacer height={virtualizer.getTotalSize() - (visible.at(-1)?.end ?? 0)} />
        </tbody>
      </table>
      {rows.length === 0 && <p className="no-rows">The query returned no rows.</p>}
    </div>
  );
}
