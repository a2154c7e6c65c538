import { Download, GitBranch } from "lucide-react";
import type { ReactNode } from "react";

import { Disclosure } from "../common/Disclosure";
import { saveFile } from "../common/files";
import { countOf, LOCALE } from "../common/format";
import { Link } from "../common/Link";
import { toastFailure } from "../common/toast";
import { useWorkspace } from "../common/workspace";
import { exportCatalog, type StoredEdit } from "../server/catalogFiles";
import { fileAddress } from "./addresses";

export function describeEdit({ editedBy, editedAt, deleted }: StoredEdit): string {
  const time = new Date(editedAt).toLocaleString(LOCALE, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  return `${deleted ? "Deleted" : "Edited"} by ${editedBy}, ${time}`;
}

export function StoredEdits({ edits }: { edits: StoredEdit[] }): ReactNode {
  const { name } = useWorkspace().source;
  const conflicts = edits.filter(({ conflict }) => conflict).length;

  function download(): void {
    exportCatalog(name).then((tar) => saveFile(tar, `catalog ${name}`, "tar"), toastFailure);
  }

  if (edits.length === 0) return null;
  return (
    <div className="stored-edits" role="note" aria-label="Stored edits">
      <div>
        <Disclosure
          summary={
            <>
              <GitBranch />
              <span>
                {countOf(edits.length, "edit")} in Assay’s store, not yet in the catalog’s folder
                {conflicts > 0 && `; ${conflicts} in conflict`}
              </span>
            </>
          }
        >
          <ul>
            {edits.map((edit) => (
              <li key={edit.path}>
                <Link href={fileAddress(edit.path)} className="link">
                  {edit.path}
                </Link>
                <span className="muted">{describeEdit(edit)}</span>
                {edit.conflict && <span className="tag wary">In conflict</span>}
              </li>
            ))}
          </ul>
          <p className="muted">
            The export is the whole catalog, with every edit that is not in conflict. Commit and
            deploy it, or run <code>assay catalog export</code> in a checkout.
          </p>
        </Disclosure>
      </div>
      <button type="button" className="button small" onClick={download}>
        <Download />
        Export for git
      </button>
    </div>
  );
}
