import { MessageSquare, Network, Pencil, SearchX, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";

import { countOf } from "../../common/format";
import { Link } from "../../common/Link";
import { Page, Tabs } from "../../common/Page";
import { route } from "../../common/route";
import { Empty, Loaded } from "../../common/States";
import { useStore } from "../../common/store";
import { useRole, useWorkspace } from "../../common/workspace";
import { ResultView } from "../../results/ResultView";
import { type Table, useSample, useTable } from "../../server/catalog";
import { withQuery } from "../../server/request";
import { fileAddress, mapAddress, tableAddress } from "../addresses";
import { DriftReport } from "../DriftReport";
import { Rerun } from "../Rerun";
import { Columns, DraftTag } from "./Columns";
import { Joins } from "./Joins";

function Sample({ id }: { id: string }): ReactNode {
  const sample = useSample(useWorkspace().source.name, id);
  return (
    <Loaded subject="The sample" resource={sample}>
      {(result) => (
        <>
          <div className="toolbar spread">
            <p className="muted">A few rows of the listed columns, read from the database.</p>
            <Rerun label="Refresh" resource={sample} />
          </div>
          <ResultView result={result} layout="tall" sqlFixed />
        </>
      )}
    </Loaded>
  );
}

function Actions({ table: { id, path } }: { table: Table }): ReactNode {
  const isEditor = useRole("editor");
  return (
    <>
      <Link href={mapAddress(id)} className="button">
        <Network />
        Map
      </Link>
      {path && (
        <Link href={fileAddress(path)} className="button">
          <Pencil />
          Edit
        </Link>
      )}
      {isEditor && (
        <Link href={withQuery("/workbench", { table: id })} className="button">
          <SquareTerminal />
          Query
        </Link>
      )}
      <Link href={withQuery("/", { q: `About ${id}: ` })} className="button primary">
        <MessageSquare />
        Ask about this
      </Link>
    </>
  );
}

function About({ table: { description, draft, synonyms, rules } }: { table: Table }): ReactNode {
  return (
    <div className="table-about">
      <p className={description ? undefined : "muted"}>
        {description.trim() || "No description yet."} {draft && <DraftTag />}
      </p>
      {synonyms.length > 0 && <p className="quiet-note">Also called {synonyms.join(", ")}</p>}
      {rules.length > 0 && (
        <ul aria-label="Rules">
          {rules.map((rule, index) => (
            <li key={index}>{rule.trim()}</li>
          ))}
        </ul>
      )}
    </div>
  );
}

function Detail({ table }: { table: Table }): ReactNode {
  const { id, name, schema, view, rows, columns, joins } = table;
  const { query } = useStore(route);
  const isEditor = useRole("editor");
  const column = query.get("column");
  const tabs = [
    { label: `Columns (${columns.length})`, body: <Columns table={table} chosen={column} /> },
    { tab: "joins", label: `Joins (${joins.length})`, body: <Joins table={table} /> },
    ...(isEditor
      ? [
          { tab: "sample", label: "Sample", body: <Sample id={id} /> },
          { tab: "drift", label: "Drift", body: <DriftReport table={id} /> },
        ]
      : []),
  ];
  const open = tabs.find(({ tab }) => tab === query.get("tab")) ?? tabs[0];
  const size = rows === undefined ? "" : ` · about ${countOf(rows, "row")}`;

  return (
    <Page
      title={name}
      description={`${view ? "View" : "Table"} in ${schema}${size}`}
      actions={<Actions table={table} />}
    >
      <About table={table} />
      <Tabs
        label="Parts of the table"
        tabs={tabs.map(({ tab, label }) => ({
          label,
          href: tableAddress(id, { tab }),
          current: tab === open?.tab,
        }))}
      />
      {open?.body}
    </Page>
  );
}

export function TablePage({ id }: { id: string }): ReactNode {
  const table = useTable(useWorkspace().source.name, id);

  if (table.error?.code === "not_found")
    return (
      <Empty
        icon={SearchX}
        title="The catalog has no such table"
        description="It may have been renamed or removed."
      />
    );
  return (
    <Loaded subject="The table" resource={table}>
      {(data) => <Detail table={data} />}
    </Loaded>
  );
}
