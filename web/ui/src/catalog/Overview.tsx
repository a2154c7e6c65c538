import { EyeOff } from "lucide-react";
import type { ReactNode } from "react";

import { countOf } from "../common/format";
import { Link } from "../common/Link";
import { Page } from "../common/Page";
import { Empty } from "../common/States";
import { useWorkspace } from "../common/workspace";
import { type TableSummary, useTables } from "../server/catalog";
import { tableAddress } from "./addresses";
import { TableIcon } from "./TableIcon";

const MAX_CARDS = 60;

function Cards({ tables }: { tables: TableSummary[] }): ReactNode {
  const manySchemas = new Set(tables.map(({ schema }) => schema)).size > 1;

  if (tables.length === 0)
    return <Empty icon={EyeOff} title="No tables to show" description="All of them are hidden." />;
  return (
    <>
      <ul className="table-cards" aria-label="Tables">
        {tables.slice(0, MAX_CARDS).map((table) => (
          <li key={table.id}>
            <Link href={tableAddress(table.id)} className="card" title={table.id}>
              <strong>
                <TableIcon table={table} />
                <span>{table.name}</span>
              </strong>
              <p>{table.summary}</p>
              <small>
                {manySchemas && `${table.schema} · `}
                {countOf(table.columns.length, "column")}
              </small>
            </Link>
          </li>
        ))}
      </ul>
      {tables.length > MAX_CARDS && (
        <p className="quiet-note">
          The first {MAX_CARDS} of {countOf(tables.length, "table")}. The tree has them all.
        </p>
      )}
    </>
  );
}

/** The tree beside it reports loading and failure. */
export function Overview(): ReactNode {
  const { data } = useTables(useWorkspace().source.name);
  return (
    <Page title="Catalog" description="What the data means. Assay reads this to answer questions.">
      {data && <Cards tables={data.tables} />}
    </Page>
  );
}
