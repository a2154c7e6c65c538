import { History, X } from "lucide-react";
import { useState, type ReactNode } from "react";

import { Confirm } from "../common/Confirm";
import { SearchBox } from "../common/Field";
import { countOf, formatDuration } from "../common/format";
import { When } from "../common/When";
import { Empty, Loaded } from "../common/States";
import { toastFailure } from "../common/toast";
import { useWorkspace } from "../common/workspace";
import { forgetHistory, type PastRun, useHistory } from "../server/workbench";

const PREVIEW_LENGTH = 300;
const FAILURES: Partial<Record<string, string>> = {
  cancelled: "Cancelled",
  refused: "Refused",
  timeout: "Timed out",
};

interface Props {
  onRecall: (sql: string) => void;
}

function Verdict({ outcome }: Pick<PastRun, "outcome">): ReactNode {
  if ("error" in outcome) return <span className="bad">{FAILURES[outcome.error] ?? "Failed"}</span>;
  const { rows, truncated, ms } = outcome;
  return `${truncated ? "First " : ""}${countOf(rows, "row")} · ${formatDuration(ms)}`;
}

function Runs({ runs, onRecall }: Props & { runs: PastRun[] }): ReactNode {
  const { source } = useWorkspace();
  const [search, setSearch] = useState("");
  const [clearing, setClearing] = useState(false);
  const found = runs.filter(({ sql }) => sql.toLowerCase().includes(search.trim().toLowerCase()));

  if (runs.length === 0)
    return (
      <Empty icon={History} title="No queries yet" description="Those you run are kept here." />
    );
  return (
    <>
      <SearchBox label="Search history" value={search} onChange={setSearch} />
      <div className="bench-list">
        {found.length === 0 && <p className="muted">No query matches.</p>}
        <ul aria-label="History">
          {found.map(({ id, sql, ranAt, outcome }) => (
            <li key={id} className="past-run">
              <button type="button" className="bench-row" onClick={() => onRecall(sql)}>
                <code>{sql.slice(0, PREVIEW_LENGTH)}</code>
                <small>
                  <When brief at={ranAt} /> · <Verdict outcome={outcome} />
                </small>
              </button>
              <button
                type="button"
                className="button quiet small icon"
                aria-label="Remove from history"
                onClick={() => void forgetHistory(source.name, id).catch(toastFailure)}
              >
                <X />
              </button>
            </li>
          ))}
        </ul>
        <button type="button" className="button quiet small" onClick={() => setClearing(true)}>
          Clear history
        </button>
      </div>
      {clearing && (
        <Confirm
          title="Clear your history?"
          action="Clear"
          danger
          onConfirm={() => forgetHistory(source.name)}
          onClose={() => setClearing(false)}
        >
          <p>The queries that you ran on this source leave this list. The audit log keeps them.</p>
        </Confirm>
      )}
    </>
  );
}

export function PastRuns({ onRecall }: Props): ReactNode {
  const resource = useHistory(useWorkspace().source.name);
  return (
    <Loaded subject="The history" resource={resource}>
      {({ history }) => <Runs runs={history} onRecall={onRecall} />}
    </Loaded>
  );
}
