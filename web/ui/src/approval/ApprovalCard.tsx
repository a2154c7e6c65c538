import { Ban, Check, Hand, Minus, Pencil } from "lucide-react";
import { useState, type ReactNode, type SyntheticEvent } from "react";

import { Remarks, Term } from "../checks/Remarks";
import { countOf, LOCALE } from "../common/format";
import { useRole } from "../common/workspace";
import { Sql } from "../results/Sql";
import type { Approval, Decision } from "../server/types";

interface Props {
  approval: Approval;
  title: string;
  abandoned: boolean;
  sending: boolean;
  decision?: Decision;
  /** With no decision, it takes the last one back. */
  onDecide: (decision?: Decision) => void;
}

function estimateOf({ rows, cost }: Approval["estimate"]): string {
  const known = [
    rows !== undefined && `About ${countOf(rows, "row")}`,
    cost !== undefined && `Cost ${cost.toLocaleString(LOCALE)}`,
  ];
  return known.filter(Boolean).join(" · ") || "Unknown";
}

function standingOf(abandoned: boolean, decision?: Decision): [ReactNode, string] {
  if (abandoned) return [<Minus key="icon" />, "Not run, because a later question was asked"];
  if (!decision) return [<Hand key="icon" />, "Needs your approval"];
  if (!decision.approved) return [<Ban key="icon" />, "Rejected"];
  return [<Check key="icon" />, decision.sql ? "Approved with your edit" : "Approved"];
}

/** A query that waits to be approved, edited or rejected. */
export function ApprovalCard(props: Props): ReactNode {
  const { approval, title, abandoned, sending, decision, onDecide } = props;
  const { id, tables, estimate, ...remarks } = approval;
  const [chosenMode, setMode] = useState<"review" | "edit" | "reject">("review");
  const [sql, setSql] = useState(approval.sql);
  const [reason, setReason] = useState("");
  const mayEdit = useRole("editor");
  const waiting = !abandoned && !decision;
  const mode = waiting ? chosenMode : "review";
  const edit = abandoned ? undefined : decision?.sql;
  const [icon, standing] = standingOf(abandoned, decision);

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (mode === "reject") onDecide({ id, approved: false, reason: reason.trim() || undefined });
    else if (mode === "edit" && sql !== approval.sql) onDecide({ id, approved: true, sql });
    else onDecide({ id, approved: true });
  }

  const change = (label: string, next: typeof mode, mark?: ReactNode): ReactNode => (
    <button type="button" className="button" onClick={() => setMode(next)}>
      {mark}
      {label}
    </button>
  );

  return (
    <form
      className={waiting ? "approval waiting" : "approval"}
      aria-label={title}
      onSubmit={submit}
    >
      <header>
        <h3>{title}</h3>
        <span>
          {icon}
          {standing}
        </span>
      </header>
      {mode === "edit" ? (
        <label className="field">
          SQL
          <textarea
            className="code"
            autoFocus
            spellCheck={false}
            autoCapitalize="off"
            value={sql}
            onChange={({ target }) => setSql(target.value)}
          />
        </label>
      ) : (
        <Sql sql={edit ?? approval.sql} />
      )}
      {mode === "edit" && (
        <p className="quiet-note">
          Your edit is checked again before it runs. The details below describe the original.
        </p>
      )}
      {!abandoned && !edit && (
        <Remarks {...remarks}>
          <Term name="Tables" texts={[tables.join(", ") || "None"]} />
          <Term name="Estimate" texts={[estimateOf(estimate)]} />
        </Remarks>
      )}
      {mode === "reject" && (
        <label className="field">
          Reason, for the model (optional)
          <input autoFocus value={reason} onChange={({ target }) => setReason(target.value)} />
        </label>
      )}
      {!abandoned && (
        <footer>
          {decision ? (
            <button
              key="undo"
              type="button"
              className="button"
              disabled={sending}
              onClick={() => onDecide()}
            >
              Undo
            </button>
          ) : (
            <>
              <button
                key="decide"
                type="submit"
                className={mode === "reject" ? "button danger" : "button primary"}
                disabled={mode === "edit" && !sql.trim()}
              >
                {{ review: "Approve", edit: "Approve edit", reject: "Reject query" }[mode]}
              </button>
              {mode !== "review" && change("Cancel", "review")}
              {mode === "review" && mayEdit && change("Edit", "edit", <Pencil />)}
              {mode === "review" && change("Reject", "reject", <Ban />)}
            </>
          )}
        </footer>
      )}
    </form>
  );
}
