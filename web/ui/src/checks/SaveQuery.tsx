import "./checks.css";

import { BadgeCheck, BadgePlus } from "lucide-react";
import { useActionState, useState, type ReactNode } from "react";

import { Dialog } from "../common/Dialog";
import { Notice } from "../common/Notice";
import { Sql } from "../results/Sql";
import { problemOf, saveVerifiedQuery } from "../server/api";
import type { ChartSpec, Problem, VerifiedQuery } from "../server/types";

interface FormProps extends VerifiedQuery {
  onSaved: (path: string) => void;
  onClose: () => void;
}

function describe({ chartType, title }: ChartSpec): string {
  return `Include the ${chartType === "metric" ? "metric" : `${chartType} chart`} “${title}”`;
}

function SaveDialog({ question: asked, sql, chart, onSaved, onClose }: FormProps): ReactNode {
  const [question, setQuestion] = useState(asked);
  const [withChart, setWithChart] = useState(true);
  const [problem, save, pending] = useActionState(async (): Promise<Problem | null> => {
    try {
      onSaved(await saveVerifiedQuery({ question, sql, chart: withChart ? chart : undefined }));
      return null;
    } catch (error) {
      return problemOf(error);
    }
  }, null);

  return (
    <Dialog label="Save as verified query" className="confirm save-query" onClose={onClose}>
      <h2>Save as verified query</h2>
      <p>
        It joins the catalog for everyone: it is suggested in new chats, guides the model, and can
        be answered without one. Save it only if you trust the SQL.
      </p>
      <label className="field">
        Question, as it would be asked on its own
        <textarea value={question} onChange={({ target }) => setQuestion(target.value)} />
      </label>
      <Sql sql={sql} />
      {chart && (
        <label className="choice">
          <input type="checkbox" checked={withChart} onChange={() => setWithChart(!withChart)} />
          {describe(chart)}
        </label>
      )}
      {problem && <Notice tone="error" problem={problem} />}
      <form action={save}>
        <button type="button" className="button" onClick={onClose}>
          Cancel
        </button>
        <button type="submit" className="button primary" disabled={pending || !question.trim()}>
          Save
        </button>
      </form>
    </Dialog>
  );
}

export function SaveQuery(query: VerifiedQuery): ReactNode {
  const [open, setOpen] = useState(false);
  const [path, setPath] = useState<string>();

  return (
    <span aria-live="polite">
      {path ? (
        <>
          <BadgeCheck className="good" />
          Saved as {path}
        </>
      ) : (
        <button type="button" className="button quiet small" onClick={() => setOpen(true)}>
          <BadgePlus />
          Save as verified query
        </button>
      )}
      {open && !path && <SaveDialog {...query} onSaved={setPath} onClose={() => setOpen(false)} />}
    </span>
  );
}
