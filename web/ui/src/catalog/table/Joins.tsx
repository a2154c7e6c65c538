import { Unlink } from "lucide-react";
import type { ReactNode } from "react";

import { type DataColumn, DataTable } from "../../common/DataTable";
import { Link } from "../../common/Link";
import { Empty } from "../../common/States";
import type { Join, Table } from "../../server/catalog";
import { tableAddress } from "../addresses";
import { conditionOf, nameIn, seenFrom } from "../joins";
import { Paged } from "../Paged";

export function Joins({ table: { id, schema, joins } }: { table: Table }): ReactNode {
  const parts: DataColumn<Join>[] = [
    {
      header: "Table",
      cell: ({ to }) => (
        <Link href={tableAddress(to)} className="table-link">
          {nameIn(schema, to)}
        </Link>
      ),
    },
    { header: "On", cell: (join) => <code>{conditionOf(join)}</code> },
    {
      header: "Kind",
      cell: ({ type, inferred, description }) => (
        <div className="column-meaning">
          <p>
            {type.replaceAll("-", " ")}{" "}
            {inferred && <span className="tag wary">Guessed from names</span>}
          </p>
          {description && <p className="muted">{description.trim()}</p>}
        </div>
      ),
    },
  ];
  const outwardFirst = joins
    .toSorted((a, b) => Number(b.from === id) - Number(a.from === id))
    .map((join, key) => ({ ...seenFrom(id, join), key }));

  if (joins.length === 0) return <Empty icon={Unlink} title="This table joins no other" />;
  return (
    <Paged items={outwardFirst}>
      {(rows) => (
        <DataTable<Join & { key: number }>
          label="Joins"
          columns={parts}
          rows={rows}
          keyOf={({ key }) => key}
        />
      )}
    </Paged>
  );
}
