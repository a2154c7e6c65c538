import type { EditorView } from "@codemirror/view";
import { useEffect, useState } from "react";

import { useWorkspace } from "../common/workspace";
import type { Finding } from "../editor/findings";
import { problemOf } from "../server/request";
import type { Problem, Result } from "../server/types";
import { type Plan, planStatement, runStatement } from "../server/workbench";
import type { Opening } from "./opening";
import type { Span } from "./statements";

export type Mode = "run" | "plan";

export type Outcome =
  | { kind: "result"; result: Result; opened?: Opening }
  | { kind: "plan"; plan: Plan }
  | { kind: "cancelled" }
  | { kind: "failed"; problem: Problem; place?: Place; findings?: Finding[] };

/** The line and column count from 1, and the offset is the editor's. */
export interface Place {
  offset: number;
  line: number;
  column: number;
}

interface Runner {
  outcome?: Outcome;
  /** Set while a statement is under way. */
  cancel?: () => void;
  start: (mode: Mode, view: EditorView, span: Span, opened?: Opening) => void;
}

/** The server counts code points from the start of the statement that it was sent. */
function placeOf({ doc }: EditorView["state"], { from, to }: Span, position: number): Place {
  const before = Array.from(doc.sliceString(from, to)).slice(0, position - 1);
  const offset = from + before.join("").length;
  const line = doc.lineAt(offset);
  return {
    offset,
    line: line.number,
    column: Array.from(doc.sliceString(line.from, offset)).length + 1,
  };
}

/** One statement at a time: a new one, or leaving the screen, cancels the last. */
export function useRunner(): Runner {
  const { source } = useWorkspace();
  const [outcome, setOutcome] = useState<Outcome>();
  const [running, setRunning] = useState<AbortController>();
  useEffect(() => () => running?.abort(), [running]);

  async function attempt(
    mode: Mode,
    view: EditorView,
    span: Span,
    signal: AbortSignal,
  ): Promise<Outcome> {
    const { state } = view;
    const sql = state.sliceDoc(span.from, span.to);
    try {
      return mode === "plan"
        ? { kind: "plan", plan: await planStatement(source.name, sql, signal) }
        : { kind: "result", result: await runStatement(source.name, sql, signal) };
    } catch (error) {
      const problem = problemOf(error);
      if (!problem.position || view.state.doc !== state.doc) return { kind: "failed", problem };
      const place = placeOf(state, span, problem.position);
      return { kind: "failed", problem, place, findings: [{ ...place, message: problem.message }] };
    }
  }

  function settle(last: Outcome): void {
    setOutcome(last);
    setRunning(undefined);
  }

  function start(mode: Mode, view: EditorView, span: Span, opened?: Opening): void {
    const controller = new AbortController();
    setRunning(controller);
    void attempt(mode, view, span, controller.signal).then((next) => {
      if (controller.signal.aborted) return;
      if (next.kind !== "result") return settle(next);
      // Running it again keeps the title and chart that it was opened with.
      const isRerun = outcome?.kind === "result" && outcome.result.sql === next.result.sql;
      settle({ ...next, opened: opened ?? (isRerun ? outcome.opened : undefined) });
    });
  }

  return { outcome, start, cancel: running && (() => settle({ kind: "cancelled" })) };
}
