import { CornerDownRight, EyeOff } from "lucide-react";
import type { ReactNode } from "react";

import { LOCALE } from "../common/format";
import { Notice } from "../common/Notice";
import { useWorkspace } from "../common/workspace";
import { isMild } from "../results/warnings";
import type { Plan, PlanStep } from "../server/workbench";

const DEEPEST_INDENT = 12;

function format(estimate?: number): string {
  const maximumFractionDigits = estimate && estimate < 100 ? 2 : 0;
  return estimate?.toLocaleString(LOCALE, { maximumFractionDigits }) ?? "";
}

function Step({ step }: { step: PlanStep }): ReactNode {
  const { depth, operation, subject, details } = step;
  return (
    <div className="plan-step" style={{ marginLeft: `${Math.min(depth, DEEPEST_INDENT)}rem` }}>
      {depth > 0 && <CornerDownRight role="img" aria-label={`Level ${depth + 1}`} />}
      <div>
        <strong>{operation}</strong> {subject && <code>{subject}</code>}
        {details.map(({ name, text }) => (
          <p key={name}>
            {name}: <code>{text}</code>
          </p>
        ))}
      </div>
    </div>
  );
}

function Steps({ steps }: { steps: PlanStep[] }): ReactNode {
  const hasRows = steps.some(({ rows }) => rows !== undefined);
  const dearest = steps.reduce((most, { cost = 0 }) => Math.max(most, cost), 0);
  return (
    <div className="data-table" tabIndex={0} role="group" aria-label="Steps of the plan">
      <table>
        <thead>
          <tr>
            <th scope="col">Step</th>
            {hasRows && (
              <th scope="col" className="number">
                Rows
              </th>
            )}
            {dearest > 0 && (
              <th scope="col" className="number" title="With the steps below it">
                Cost
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {steps.map((step, index) => (
            <tr key={index}>
              <td>
                <Step step={step} />
              </td>
              {hasRows && <td className="number">{format(step.rows)}</td>}
              {dearest > 0 && (
                <td className="number">
                  {format(step.cost)}
                  <div className="plan-share" aria-hidden>
                    <div style={{ width: `${((step.cost ?? 0) / dearest) * 100}%` }} />
                  </div>
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function PlanView({ plan }: { plan: Plan }): ReactNode {
  const { engine } = useWorkspace().source;
  const facts = [
    ["Estimated rows", format(plan.rows)],
    [engine === "postgres" ? "Estimated cost" : "Estimated rows visited", format(plan.cost)],
    ["Reads", plan.tables.join(", ")],
  ].filter(([, value]) => value);

  return (
    <div className="plan">
      <h2>
        Plan <span className="tag">Not run</span>
      </h2>
      <dl>
        {facts.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {plan.warnings.map((warning, index) => (
        <Notice key={index} tone={isMild(warning) ? "info" : "warning"} problem={warning} />
      ))}
      {plan.steps.length > 0 ? (
        <Steps steps={plan.steps} />
      ) : (
        <Notice tone="info" title="This source gave no steps for the statement" />
      )}
      {plan.truncated && <Notice tone="info" title="Only the plan's first steps are shown" />}
      {plan.withheld && (
        <p className="quiet-note">
          <EyeOff />
          Some details are left out, because they may name what the catalog hides or lacks.
        </p>
      )}
    </div>
  );
}
