import type { ReactNode } from "react";

import { CopyButton } from "../common/CopyButton";
import { highlight } from "./highlight";

/** A statement in colour. Its children are buttons, beside the one that copies it. */
export function Sql({ sql, children }: { sql: string; children?: ReactNode }): ReactNode {
  return (
    <div className="sql">
      <pre className="code" tabIndex={0}>
        <code>
          {highlight(sql.trimEnd()).map(({ kind, text }, index) =>
            kind === "plain" ? (
              text
            ) : (
              <span key={index} className={`sql-${kind}`}>
                {text}
              </span>
            ),
          )}
        </code>
      </pre>
      <div className="sql-actions">
        {children}
        <CopyButton text={sql} label="Copy SQL" />
      </div>
    </div>
  );
}
