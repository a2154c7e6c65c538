import type { ReactNode } from "react";

import { type DataColumn, DataTable } from "../common/DataTable";
import { Link } from "../common/Link";
import { addressWith, route } from "../common/route";
import { Loaded } from "../common/States";
import { useStore } from "../common/store";
import { When } from "../common/When";
import { type AuditEntry, type AuditFilter, useAudit } from "../server/audit";
import { AuditDetail } from "./AuditDetail";

const LEADING_COLUMNS: DataColumn<AuditEntry>[] = [
  {
    header: "Time",
    cell: ({ id, at }) => (
      <Link href={addressWith({ entry: String(id) })} className="entry-link">
        <When at={at} />
      </Link>
    ),
  },
  { header: "User", cell: ({ user }) => user },
];

interface Props {
  filter: AuditFilter;
  /** Those that follow the time and the user. */
  columns: DataColumn<AuditEntry>[];
  empty: ReactNode;
}

/** A page of entries. Which page, and which entry is open, are in the address. */
export function AuditTable({ filter, columns, empty }: Props): ReactNode {
  const { query } = useStore(route);
  const before = query.get("before") ?? undefined;
  const opened = Number(query.get("entry"));
  const page = useAudit(filter, before);

  return (
    <>
      {/* After a failure, the entries at hand are those of another filter. */}
      <Loaded subject="The entries" resource={page}>
        {({ entries, next }) =>
          !page.error && (
            <div className="entries" aria-busy={page.isLoading}>
              {entries.length === 0 ? (
                empty
              ) : (
                <DataTable
                  stacks
                  key={before}
                  label="Entries"
                  columns={[...LEADING_COLUMNS, ...columns]}
                  rows={entries}
                  keyOf={({ id }) => id}
                />
              )}
              <nav
                className="toolbar"
                aria-label="Pages"
                hidden={!before && !next}
                onClick={({ currentTarget }) => currentTarget.closest(".page")?.scrollTo(0, 0)}
              >
                {before && (
                  <Link href={addressWith({ before: undefined })} className="button">
                    Newest
                  </Link>
                )}
                {next && (
                  <Link href={addressWith({ before: String(next) })} className="button">
                    Older
                  </Link>
                )}
              </nav>
            </div>
          )
        }
      </Loaded>
      {opened > 0 && <AuditDetail id={opened} />}
    </>
  );
}
