import type { ReactNode } from "react";

import { Tabs } from "../common/Page";
import { route } from "../common/route";
import { Loaded } from "../common/States";
import { useStore } from "../common/store";
import { type Resource, withQuery } from "../server/request";
import type { NamedTable } from "../server/workbench";
import type { Opening } from "./opening";
import { PastRuns } from "./PastRuns";
import { TableDetail } from "./TableDetail";
import { TableList } from "./TableList";

interface Props {
  names: Resource<{ tables: NamedTable[] }>;
  onOpen: (opening: Opening) => void;
  onRecall: (sql: string) => void;
  onInsert: (text: string) => void;
}

/** Beside the editor: the tables, one table's starters, or the history. */
export function Panel({ names, onOpen, onRecall, onInsert }: Props): ReactNode {
  const { query } = useStore(route);
  const table = query.get("table") ?? undefined;
  const showsHistory = query.get("panel") === "history";
  const hrefOf = (place: { table?: string; panel?: string }): string =>
    withQuery("/workbench", { source: query.get("source") ?? undefined, ...place });
  const tabs = [
    { label: "Tables", href: hrefOf({ table }), current: !showsHistory },
    { label: "History", href: hrefOf({ table, panel: "history" }), current: showsHistory },
  ];

  return (
    <aside className="bench-panel" aria-label="Tables and history">
      <Tabs label="Panel" tabs={tabs} />
      {showsHistory && <PastRuns onRecall={onRecall} />}
      {!showsHistory && table && (
        <TableDetail id={table} back={hrefOf({})} onOpen={onOpen} onInsert={onInsert} />
      )}
      {/* It stays mounted, and so keeps its search. */}
      <div className="bench-tab" hidden={showsHistory || table !== undefined}>
        <Loaded subject="The tables" resource={names}>
          {({ tables }) => <TableList tables={tables} hrefOf={(id) => hrefOf({ table: id })} />}
        </Loaded>
      </div>
    </aside>
  );
}
