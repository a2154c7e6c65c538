import { ArrowRight, Columns3, EyeOff, KeyRound } from "lucide-react";
import { useState, type ReactNode } from "react";

import { type DataColumn, DataTable } from "../../common/DataTable";
import { Link } from "../../common/Link";
import { Empty } from "../../common/States";
import type { Table, TableColumn, ValueList } from "../../server/catalog";
import { tableAddress } from "../addresses";
import { nameIn } from "../joins";
import { Paged } from "../Paged";

const FIRST_VALUES = 8;

export function DraftTag(): ReactNode {
  return <span className="tag wary">Unchecked draft</span>;
}

function Values({ list }: { list: ValueList }): ReactNode {
  const { values, meanings, min, max, complete, sampled } = list;
  const [limit, setLimit] = useState(FIRST_VALUES);

  if (min) return <p className="muted">{`${complete ? "From" : "Seen from"} ${min} to ${max}`}</p>;
  if (values.length === 0) return null;
  return (
    <div className="column-values">
      {values.slice(0, limit).map((value, index) => (
        <span key={index} className={meanings?.[index] ? "explained" : undefined}>
          <code>{value || "(empty)"}</code> {meanings?.[index]}
        </span>
      ))}
      {values.length > limit && (
        <button type="button" className="link" onClick={() => setLimit(Infinity)}>
          {values.length - limit} more
        </button>
      )}
      {!complete && <span>{sampled ? "in a sample" : "and others"}</span>}
    </div>
  );
}

/** A bare list adds nothing to one that explains the same values. */
function isRepeated({ values, meanings, min }: ValueList, lists: ValueList[]): boolean {
  const explained = new Set(lists.flatMap((other) => (other.meanings ? other.values : [])));
  return !meanings && !min && values.every((value) => explained.has(value));
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "center" });
}

function Name({ column, chosen }: { column: TableColumn; chosen: boolean }): ReactNode {
  return (
    <span className="column-name" aria-current={chosen} ref={chosen ? reveal : undefined}>
      {column.name}
      {column.primaryKey && <KeyRound role="img" aria-label="Primary key" />}
    </span>
  );
}

function Meaning({ table, column }: { table: Table; column: TableColumn }): ReactNode {
  const { name, description, draft, hidden, synonyms, lists } = column;
  const joins = table.joins.filter(
    ({ from, fromColumns }) => from === table.id && fromColumns.includes(name),
  );
  return (
    <div className="column-meaning">
      {hidden && (
        <span className="tag">
          <EyeOff />
          Hidden from queries and the model
        </span>
      )}
      {description && (
        <p>
          {description.trim()} {draft && <DraftTag />}
        </p>
      )}
      {synonyms.length > 0 && <p className="muted">Also called {synonyms.join(", ")}</p>}
      {joins.map(({ to }, index) => (
        <Link key={index} href={tableAddress(to)} className="table-link">
          <ArrowRight role="img" aria-label="Joins" />
          {nameIn(table.schema, to)}
        </Link>
      ))}
      {lists
        .filter((list) => !isRepeated(list, lists))
        .map((list, index) => (
          <Values key={index} list={list} />
        ))}
    </div>
  );
}

export function Columns({ table, chosen }: { table: Table; chosen: string | null }): ReactNode {
  const parts: DataColumn<TableColumn>[] = [
    { header: "Column", cell: (one) => <Name column={one} chosen={one.name === chosen} /> },
    { header: "Type", cell: ({ type }) => <code className="muted">{type}</code> },
    { header: "Meaning", cell: (one) => <Meaning table={table} column={one} /> },
  ];

  if (table.columns.length === 0)
    return <Empty icon={Columns3} title="The catalog lists no columns for this table" />;
  return (
    <Paged items={table.columns} reach={table.columns.findIndex(({ name }) => name === chosen)}>
      {(rows) => (
        <DataTable label="Columns" columns={parts} rows={rows} keyOf={({ name }) => name} />
      )}
    </Paged>
  );
}
