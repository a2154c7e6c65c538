import { BadgeCheck, BadgePlus } from "lucide-react";
import { useState, type ReactNode } from "react";

import { Confirm } from "../common/Confirm";
import { Checkbox, Field, textIn } from "../common/Field";
import { useWorkspace } from "../common/workspace";
import { Sql } from "../results/Sql";
import { saveVerifiedQuery } from "../server/queries";
import type { ChartSpec, VerifiedQuery } from "../server/types";

interface FormProps extends VerifiedQuery {
  onSaved: (path: string) => void;
  onClose: () => void;
}

function describe({ chartType, title }: ChartSpec): string {
  return `Include the ${chartType === "metric" ? "metric" : `${chartType} chart`} “${title}”`;
}

function SaveDialog({ question, sql, chart, onSaved, onClose }: FormProps): ReactNode {
  const { source } = useWorkspace();

  async function save(form: FormData): Promise<void> {
    const query = {
      question: textIn(form, "question"),
      sql,
      chart: form.has("chart") ? chart : undefined,
    };
    onSaved(await saveVerifiedQuery(source.name, query));
  }

  return (
    <Confirm title="Save as verified query" action="Save" wide onConfirm={save} onClose={onClose}>
      <p className="muted">
        It joins the catalog for everyone: it is suggested in new chats, guides the model, and can
        be answered without one. Save it only if you trust the SQL.
      </p>
      <Field label="Question, as it would be asked on its own">
        <textarea name="question" defaultValue={question} required />
      </Field>
      <Sql sql={sql} />
      {chart && <Checkbox label={describe(chart)} name="chart" defaultChecked />}
    </Confirm>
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
