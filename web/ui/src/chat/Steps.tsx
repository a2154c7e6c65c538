import { Ban, Check, CircleAlert, LoaderCircle, Minus, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

import { Disclosure } from "../common/Disclosure";
import { countOf } from "../common/format";
import { Notice } from "../common/Notice";
import { isMild } from "../results/warnings";
import { CallDetail } from "./CallDetail";
import { argumentOf, resultOf, type CallPart, type StepPart } from "./turns";

const MARKS = {
  running: <LoaderCircle className="spin" role="img" aria-label="Running:" />,
  done: <Check />,
  warned: <TriangleAlert className="wary" role="img" aria-label="With a warning:" />,
  failed: <CircleAlert className="bad" role="img" aria-label="Failed:" />,
  rejected: <Ban role="img" aria-label="Rejected:" />,
  unfinished: <Minus role="img" aria-label="Unfinished:" />,
};

const DEFAULT_LABELS: Record<string, string> = {
  reasoning: "Thinking",
  "tool-executeCommand": "Reading the catalog",
  "tool-searchCatalog": "Searching the catalog",
  "tool-findValues": "Looking up a value",
  "tool-askUser": "Asking you",
  "tool-executeSQL": "Running a query",
  "tool-semanticSearch": "Searching by meaning",
  "tool-generateChart": "Drawing a chart",
};

function progressOf(step: StepPart, running: boolean): keyof typeof MARKS {
  if (step.state === "output-error") return "failed";
  if (step.state === "output-denied") return "rejected";
  if (resultOf(step)?.warnings.some((warning) => !isMild(warning))) return "warned";
  if (step.state === "output-available" || step.state === "done" || !step.state) return "done";
  return running ? "running" : "unfinished";
}

function labelOf(step: StepPart): string {
  const explanation = step.type === "reasoning" ? undefined : argumentOf(step, "explanation");
  return explanation ?? DEFAULT_LABELS[step.type] ?? "Calling a tool";
}

function Decided({ call }: { call: CallPart }): ReactNode {
  if (!call.approval) return null;
  if (call.state !== "output-denied") return <p>This is the statement that was approved.</p>;
  const { reason } = call.approval;
  return <p>It was rejected, and did not run{reason ? `: ${reason}` : "."}</p>;
}

function Step({ step, running }: { step: StepPart; running: boolean }): ReactNode {
  return (
    <li>
      <Disclosure
        summary={
          <>
            {MARKS[progressOf(step, running)]}
            <span>{labelOf(step)}</span>
          </>
        }
      >
        <div className="step-detail">
          {step.type === "reasoning" ? (
            <p className="reasoning">{step.text}</p>
          ) : (
            <>
              <Decided call={step} />
              <CallDetail call={step} />
            </>
          )}
          {step.state === "output-error" && (
            <Notice tone="warning" problem={{ message: step.errorText }} />
          )}
        </div>
      </Disclosure>
    </li>
  );
}

interface Props {
  steps: StepPart[];
  running: boolean;
  /** The answer's text is arriving. */
  writing: boolean;
}

/** How the answer was reached: open while the work goes on, folded afterwards. */
export function Steps({ steps, running, writing }: Props): ReactNode {
  const busy = running && (
    <>
      {MARKS.running}
      <span>{writing ? "Writing the answer" : "Working"}</span>
    </>
  );
  if (steps.length === 0)
    return (
      busy && (
        <div className="steps">
          <p className="disclosure">{busy}</p>
        </div>
      )
    );

  const noted = (state: StepPart["state"], word: string): string => {
    const count = steps.filter((step) => step.state === state).length;
    return count > 0 ? `, ${count} ${word}` : "";
  };
  const tally =
    countOf(steps.length, "step") +
    noted("output-error", "unsuccessful") +
    noted("output-denied", "rejected");
  return (
    <div className="steps">
      <Disclosure summary={busy || <span>{tally}</span>} openByDefault={running}>
        <ol aria-label="Steps">
          {steps.map((step, index) => (
            <Step key={index} step={step} running={running} />
          ))}
        </ol>
      </Disclosure>
    </div>
  );
}
