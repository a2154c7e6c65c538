import { LoaderCircle, SquareTerminal } from "lucide-react";
import { useMemo, type ReactNode } from "react";

import { PinItem } from "../boards/PinItem";
import { countOf } from "../common/format";
import { Notice } from "../common/Notice";
import { Empty } from "../common/States";
import type { Shown } from "../results/ResultMenu";
import { ResultView } from "../results/ResultView";
import type { Result } from "../server/types";
import type { Opening } from "./opening";
import { PlanView } from "./PlanView";
import type { Outcome } from "./useRunner";

interface Props {
  outcome?: Outcome;
  running: boolean;
  onGoTo: (offset: number) => void;
}

function pinAction(shown: Shown): ReactNode {
  return <PinItem shown={shown} />;
}

function Rows({ result, opened }: { result: Result; opened?: Opening }): ReactNode {
  const { title, chart: saved } = opened ?? {};
  const chart = useMemo(
    () => saved && { ...saved, title: title ?? "Result", result: result.id },
    [saved, title, result.id],
  );
  return (
    <ResultView
      title={title}
      result={result}
      chart={chart}
      layout="tall"
      sqlFixed
      actions={pinAction}
    />
  );
}

function Settled({ outcome, onGoTo }: Props & { outcome: Outcome }): ReactNode {
  if (outcome.kind === "result") return <Rows {...outcome} />;
  if (outcome.kind === "plan") return <PlanView plan={outcome.plan} />;
  if (outcome.kind === "cancelled") return <Notice tone="info" title="The query was cancelled" />;
  const { problem, place } = outcome;
  return (
    <Notice tone="error" problem={problem}>
      {place && (
        <button type="button" className="button small" onClick={() => onGoTo(place.offset)}>
          Line {place.line}, column {place.column}
        </button>
      )}
    </Notice>
  );
}

function announcementOf(outcome?: Outcome): string {
  if (outcome?.kind === "result") return countOf(outcome.result.rows.length, "row");
  return outcome?.kind === "plan" ? "The plan is ready" : "";
}

/** The last outcome stays in place while the next statement runs, and so keeps its chart. */
export function Output(props: Props): ReactNode {
  const { outcome, running } = props;
  return (
    <section className="bench-output" aria-label="Output" aria-busy={running}>
      {outcome && <Settled {...props} outcome={outcome} />}
      {!outcome && !running && (
        <Empty
          icon={SquareTerminal}
          title="Write a query, or start from a table"
          description="Run takes the selection, or else the statement at the cursor. Queries can only read."
        />
      )}
      {running && (
        <p className="bench-running">
          <LoaderCircle className="spin" />
          Running
        </p>
      )}
      <p className="visually-hidden" role="status">
        {running ? "" : announcementOf(outcome)}
      </p>
    </section>
  );
}
