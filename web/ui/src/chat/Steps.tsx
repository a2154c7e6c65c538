import { Check, CircleAlert, LoaderCircle, Minus, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

import { Disclosure } from "../common/Disclosure";
import { countOf } from "../common/format";
import { Notice } from "../common/Notice";
import { ResultCard } from "../results/ResultCard";
import { Sql } from "../results/Sql";
import type { CommandOutput } from "../server/types";
import { argumentOf, resultOf, type CallPart, type StepPart } from "./turns";

const MARKS = {
  running: <LoaderCircle className="spin" role="img" aria-label="Running:" />,
  done: <Check />,
  warned: <TriangleAlert className="wary" role="img" aria-label="With a warning:" />,
  failed: <CircleAlert className="bad" role="img" aria-label="Failed:" />,
  unfinished: <Minus role="img" aria-label="Unfinished:" />,
};

const DEFAULT_LABELS: Record<string, string> = {
  reasoning: "Thinking",
  "tool-executeCommand": "Reading the catalog",
  "tool-executeSQL": "Running a query",
  "tool-generateChart": "Drawing a chart",
};

function progressOf(step: StepPart, running: boolean): keyof typeof MARKS {
  if (step.state === "output-error") return "failed";
  if (resultOf(step)?.warnings.length) return "warned";
  if (step.state === "output-available" || step.state === "done" || !step.state) return "done";
  return running ? "running" : "unfinished";
}

function labelOf(step: StepPart): string {
  const explanation = step.type === "reasoning" ? undefined : argumentOf(step, "explanation");
  return explanation ?? DEFAULT_LABELS[step.type] ?? "Calling a tool";
}

function Command({ command, output }: { command: string; output?: CommandOutput }): ReactNode {
  return (
    <>
      <pre className="code" tabIndex={0}>
        <b>$ {command}</b>
        {output && `\n${output.stdout}`}
        <span className="bad">{output?.stderr}</span>
        {output && output.exitCode !== 0 && <i>Exit status {output.exitCode}</i>}
      </pre>
      {output?.truncated && (
        <Notice tone="warning" problem={{ message: "The output was too long, and was cut." }} />
      )}
    </>
  );
}

function CallDetail({ call }: { call: CallPart }): ReactNode {
  const result = resultOf(call);
  if (result) return <ResultCard result={result} sqlOpen />;

  const sql = argumentOf(call, "sql");
  if (sql) return <Sql sql={sql} />;

  const command = argumentOf(call, "command");
  if (command && call.type === "tool-executeCommand")
    return <Command command={command} output={call.output} />;

  if (call.input == null) return null;
  return (
    <pre className="code" tabIndex={0}>
      {typeof call.input === "string" ? call.input : JSON.stringify(call.input, null, 2)}
    </pre>
  );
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
            <CallDetail call={step} />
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

  const failed = steps.filter((step) => step.state === "output-error").length;
  const tally = countOf(steps.length, "step") + (failed > 0 ? `, ${failed} unsuccessful` : "");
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
