import { FilePlus, GitCompareArrows, Network } from "lucide-react";
import { useDeferredValue, useMemo, useRef, useState } from "react";
import type { KeyboardEvent, ReactNode } from "react";
import { flushSync } from "react-dom";

import { SearchBox } from "../../common/Field";
import { isComposing } from "../../common/keys";
import { Link } from "../../common/Link";
import { navigate, route } from "../../common/route";
import { Failed, Loaded } from "../../common/States";
import { useStore } from "../../common/store";
import { useRole, useWorkspace } from "../../common/workspace";
import type { TableSummary } from "../../server/catalog";
import type { FileList } from "../../server/catalogFiles";
import type { Resource } from "../../server/request";
import { DRIFT, fileAddress, mapAddress, tableAddress } from "../addresses";
import { useUnsavedPaths } from "../files/drafts";
import { NewFile } from "../files/NewFile";
import { keyOf, matches, outline, type TreeNode } from "./rows";
import { Tree } from "./Tree";

interface Props {
  tables: Resource<{ tables: TableSummary[] }>;
  files: Resource<FileList>;
  view?: string;
  subject?: string;
}

/** A table's own file counts as that table. */
function currentKey(tables: TableSummary[], view?: string, subject?: string): string | undefined {
  if (!subject) return undefined;
  const id = view === "files" ? tables.find(({ path }) => path === subject)?.id : subject;
  return id ? keyOf("tables", id) : keyOf("files", subject);
}

export function TreePane({ tables, files, view, subject }: Props): ReactNode {
  const { query } = useStore(route);
  const isEditor = useRole("editor");
  const unsaved = useUnsavedPaths(useWorkspace().source.name);
  const pane = useRef<HTMLElement>(null);
  const [creating, setCreating] = useState(false);
  const [typed, setTyped] = useState("");
  const [finished, setFinished] = useState<string>();
  const lagging = useDeferredValue(typed);
  const search = (finished === typed ? typed : lagging).trim();
  const contents = useMemo(
    () => ({
      tables: tables.data?.tables.toSorted((a, b) => a.name.localeCompare(b.name)) ?? [],
      files: [...new Set([...(files.data?.files ?? []), ...unsaved])].sort(),
    }),
    [tables.data, files.data, unsaved],
  );
  const shown = view === "map" ? (query.get("table") ?? undefined) : subject;
  const current = currentKey(contents.tables, view, shown);
  const column = query.get("column");
  const nodes = useMemo(
    () => (search ? matches(contents, search) : outline(contents, current, column !== null)),
    [contents, search, current, column],
  );

  function addressOf({ table, column, path }: TreeNode): string | undefined {
    if (!table) return path && fileAddress(path);
    return view === "map" && !column ? mapAddress(table.id) : tableAddress(table.id, { column });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return;
    const best = event.key === "Enter" && typed.trim() && matches(contents, typed)[0];
    if (best) navigate(addressOf(best) ?? "");
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    // A tree that was still to catch up with the typing would be replaced, and lose the focus.
    flushSync(() => setFinished(typed));
    pane.current?.querySelector<HTMLElement>("[role=tree]")?.focus();
  }

  return (
    <nav ref={pane} className="catalog-pane" aria-label="Catalog">
      <SearchBox
        label="Search the catalog"
        aria-keyshortcuts="/"
        value={typed}
        onChange={setTyped}
        onKeyDown={onKeyDown}
      />
      <div className="toolbar">
        <Link href={mapAddress()} className="button quiet small" aria-current={view === "map"}>
          <Network />
          Schema map
        </Link>
        {isEditor && (
          <>
            <Link href={DRIFT} className="button quiet small" aria-current={view === "drift"}>
              <GitCompareArrows />
              Drift
            </Link>
            <button
              type="button"
              className="button quiet small icon"
              aria-label="New file"
              title="New file"
              onClick={() => setCreating(true)}
            >
              <FilePlus />
            </button>
          </>
        )}
      </div>
      {files.error && !tables.error && (
        <Failed
          title="The files could not be listed"
          problem={files.error}
          onRetry={files.mutate}
        />
      )}
      <Loaded subject="The catalog" resource={tables}>
        {() =>
          nodes.length === 0 ? (
            <p className="state" role="status">
              {search ? `Nothing matches “${search}”` : "Nothing here yet"}
            </p>
          ) : (
            <Tree
              key={search}
              nodes={nodes}
              current={column && subject ? keyOf("tables", subject, column) : current}
              addressOf={addressOf}
              unsaved={unsaved}
            />
          )
        }
      </Loaded>
      {creating && <NewFile taken={contents.files} onClose={() => setCreating(false)} />}
    </nav>
  );
}
