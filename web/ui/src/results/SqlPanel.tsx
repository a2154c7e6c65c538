import { Pencil, Play } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";

import { Notice } from "../common/Notice";
import { useAction } from "../common/useAction";
import { useRole, useWorkspace } from "../common/workspace";
import { Editor } from "../editor/Editor";
import { runSql } from "../server/queries";
import type { Result } from "../server/types";
import { Sql } from "./Sql";

interface EditProps {
  sql: string;
  onResult: (result: Result) => void;
  onClose: () => void;
}

function SqlEdit({ sql, onResult, onClose }: EditProps): ReactNode {
  const { source } = useWorkspace();
  const [draft, setDraft] = useState(sql);
  const { run, pending, problem } = useAction(() => runSql(source.name, draft).then(onResult));
  const diagnostics = useMemo(() => problem && [problem], [problem]);

  return (
    <div className="sql-edit">
      <Editor
        label="SQL"
        language="sql"
        engine={source.engine}
        value={draft}
        diagnostics={diagnostics}
        autoFocus
        onChange={setDraft}
        onSubmit={run}
      />
      {problem && <Notice tone="error" problem={problem} />}
      <div className="toolbar">
        <button
          type="button"
          className="button primary small"
          disabled={pending}
          onClick={() => run()}
        >
          <Play />
          {pending ? "Running" : "Run"}
        </button>
        <button type="button" className="button quiet small" onClick={onClose}>
          Close editor
        </button>
      </div>
    </div>
  );
}

/** A result's statement. With `onResult`, an editor can change it and run it again. */
export function SqlPanel({
  sql,
  onResult,
}: {
  sql: string;
  onResult?: EditProps["onResult"];
}): ReactNode {
  const mayEdit = useRole("editor") && onResult !== undefined;
  const [editing, setEditing] = useState(false);

  if (mayEdit && editing)
    return <SqlEdit sql={sql} onResult={onResult} onClose={() => setEditing(false)} />;
  return (
    <Sql sql={sql}>
      {mayEdit && (
        <button
          type="button"
          className="button quiet small"
          aria-label="Edit SQL"
          onClick={() => setEditing(true)}
        >
          <Pencil />
          Edit
        </button>
      )}
    </Sql>
  );
}
