import "./checks.css";

import { BadgeCheck, CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import { useState, type ReactNode } from "react";

import { countOf } from "../common/format";
import type { Figure, TurnMetadata } from "../server/types";
import { FigureMark, reasonOf } from "./FigureMark";
import { Remarks } from "./Remarks";

const FIRST_LISTED = 5;

const LEVELS = {
  high: { icon: <CircleCheck className="good" />, label: "High confidence" },
  medium: { icon: <Info className="wary" />, label: "Medium confidence" },
  low: { icon: <TriangleAlert className="bad" />, label: "Low confidence" },
  none: { icon: <Info />, label: "Not based on a query" },
};

function tallyOf(figures: Figure[], missing: number): string {
  const all = countOf(figures.length, "figure");
  if (missing > 0) return `${missing} of ${all} not found in the results`;
  const asked = figures.some(({ result }) => !result) ? " or the question" : "";
  return `${figures.length > 2 ? "All " : ""}${all} found in the results${asked}`;
}

/** What the checks made of an answer: one line, and below it whatever needs a look. */
export function CheckSummary({ summary }: { summary: TurnMetadata }): ReactNode {
  const { figures = [], confidence = "none", verifiedQuery, warnings = [] } = summary;
  const unsupported = figures.filter(({ status }) => status === "unsupported");
  const [limit, setLimit] = useState(FIRST_LISTED);
  const { icon, label } = LEVELS[confidence];

  return (
    <div className={`checks ${confidence}`} role="group" aria-label="Checks">
      <p className="verdict">
        <strong title="Rated by automatic checks of the figures and the query">
          {icon}
          {label}
        </strong>
        {figures.length > 0 && <span>{tallyOf(figures, unsupported.length)}</span>}
        {confidence !== "none" && (
          <span>{warnings.length > 0 ? countOf(warnings.length, "warning") : "No warnings"}</span>
        )}
        {verifiedQuery && (
          <span
            className="badge"
            title={`The catalog's saved query for “${verifiedQuery.question}”, run on the live data`}
          >
            <BadgeCheck />
            Verified query
          </span>
        )}
      </p>
      {unsupported.slice(0, limit).map((figure) => (
        <p key={figure.offset} className="finding missing">
          <CircleAlert className="bad" />
          <span>
            <FigureMark figure={figure}>{figure.text}</FigureMark>{" "}
            {reasonOf(figure) || "Nothing in the results matches it."}
          </span>
        </p>
      ))}
      {unsupported.length > limit && (
        <button type="button" className="link" onClick={() => setLimit(Infinity)}>
          Show {countOf(unsupported.length - limit, "more figure")}
        </button>
      )}
      <Remarks warnings={warnings} assumptions={summary.assumptions} caveats={summary.caveats} />
    </div>
  );
}
