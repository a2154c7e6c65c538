import type { ReactNode } from "react";

export interface DataColumn<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  /** Both align right. A column of actions shows no header. */
  kind?: "number" | "actions";
}

interface Props<Row> {
  label: string;
  columns: DataColumn<Row>[];
  rows: Row[];
  keyOf: (row: Row) => string | number;
  /** On a phone each row is a list of its cells, so that none is out of sight. */
  stacks?: boolean;
}

/** A list of records, such as users. A query's rows belong in a ResultView. */
export function DataTable<Row>({ label, columns, rows, keyOf, stacks }: Props<Row>): ReactNode {
  return (
    <div
      className={stacks ? "data-table stacks" : "data-table"}
      tabIndex={0}
      role="group"
      aria-label={label}
    >
      <table>
        <thead>
          <tr>
            {columns.map(({ header, kind }) => (
              <th key={header} scope="col" className={kind}>
                {kind === "actions" ? <span className="visually-hidden">{header}</span> : header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ header, kind, cell }) => (
                <td key={header} className={kind} data-header={header}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
