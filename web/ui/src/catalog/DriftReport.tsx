import { CircleCheck, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

import { countOf } from "../common/format";
import { Link } from "../common/Link";
import { Notice } from "../common/Notice";
import { Empty, Loaded } from "../common/States";
import { useWorkspace } from "../common/workspace";
import { useDrift } from "../server/catalog";
import { useFileList } from "../server/catalogFiles";
import type { CatalogProblem } from "../server/types";
import { fileAddress } from "./addresses";
import { Paged } from "./Paged";
import { Rerun } from "./Rerun";

function Findings({ label, items }: { label: string; items: CatalogProblem[] }): ReactNode {
  const files = new Set(useFileList(useWorkspace().source.name).data?.files);
  return (
    <Paged items={items}>
      {(shown) => (
        <ul className="drift-findings" aria-label={label}>
          {shown.map(({ path, line, message }, index) => (
            <li key={index}>
              <TriangleAlert className="wary" />
              <p className="phrase">{message}</p>
              {files.has(path) && (
                <Link href={fileAddress(path, line)} className="link">
                  {line > 0 ? `${path}:${line}` : path}
                </Link>
              )}
            </li>
          ))}
        </ul>
      )}
    </Paged>
  );
}

/** Without a table, of the whole catalog. */
export function DriftReport({ table }: { table?: string }): ReactNode {
  const drift = useDrift(useWorkspace().source.name, table);
  const again = <Rerun label="Check again" resource={drift} />;

  return (
    <Loaded subject="The drift check" resource={drift}>
      {({ findings, warnings }) => (
        <>
          {findings.length === 0 ? (
            <Empty
              icon={CircleCheck}
              title="No drift found"
              description="Listed values are compared with a sample, so a rare one can be missed."
            >
              {again}
            </Empty>
          ) : (
            <>
              <div className="toolbar spread">
                <p className="muted">
                  {countOf(findings.length, "finding")}. <code>assay catalog sync</code> adds what
                  is new and corrects types.
                </p>
                {again}
              </div>
              <Findings label="Findings" items={findings} />
            </>
          )}
          {warnings.length > 0 && (
            <>
              <Notice tone="warning" title="Not everything could be checked" />
              <Findings label="Warnings" items={warnings} />
            </>
          )}
        </>
      )}
    </Loaded>
  );
}
