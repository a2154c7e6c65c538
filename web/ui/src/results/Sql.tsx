import type { ReactNode } from "react";

import { CopyButton } from "../common/CopyButton";
import { highlight } from "./highlight";

export function Sql({ sql }: { sql: string }): ReactNode {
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
      <CopyButton text={sql} label="Copy SQL" />
    </div>
  );
}
