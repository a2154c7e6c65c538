import { Download, ScrollText } from "lucide-react";
import type { ReactNode } from "react";

import type { DataColumn } from "../common/DataTable";
import { Link } from "../common/Link";
import { route } from "../common/route";
import { Section } from "../common/Section";
import { Empty } from "../common/States";
import { useStore } from "../common/store";
import { useSettled } from "../common/useSettled";
import { type AuditEntry, auditExportPath, type AuditFilter } from "../server/audit";
import { AuditFilters } from "./AuditFilters";
import { AuditTable } from "./AuditTable";

const COLUMNS: DataColumn<AuditEntry>[] = [
  {
    header: "Action",
    cell: ({ action, verdict }) => (
      <div className="toolbar">
        {action}
        {verdict !== "ok" && <span className="tag bad">{verdict}</span>}
      </div>
    ),
  },
  { header: "Source", cell: ({ source }) => source },
  {
    header: "Subject",
    cell: ({ subject, detail }) => (
      <>
        <p className="excerpt">{subject}</p>
        <p className="excerpt muted">{detail}</p>
      </>
    ),
  },
];

/** In an address, `source` is the sidebar's choice, so the filter's is called `in`. */
function filterIn(query: URLSearchParams): AuditFilter {
  const { q, user, in: source, chat, verdict, action, from, to } = Object.fromEntries(query);
  return { q, user, source, chat, verdict, action, from, to };
}

export function Audit(): ReactNode {
  const { query } = useStore(route);
  const filter = filterIn(query);
  const q = useSettled(filter.q);
  const filtered = Object.values(filter).some(Boolean);

  return (
    <Section
      title="Audit log"
      description="What people did with the data and to the service."
      actions={
        <>
          {filtered && (
            <Link href="/admin/audit" className="button quiet">
              Clear filters
            </Link>
          )}
          <a className="button" href={auditExportPath(filter, "csv")} download>
            <Download />
            CSV
          </a>
          <a className="button" href={auditExportPath(filter, "jsonl")} download>
            <Download />
            JSON Lines
          </a>
        </>
      }
    >
      <AuditFilters query={query} />
      <AuditTable
        filter={{ ...filter, q }}
        columns={COLUMNS}
        empty={
          <Empty
            icon={ScrollText}
            title={filtered ? "No entry matches" : "Nothing has happened yet"}
          />
        }
      />
    </Section>
  );
}
