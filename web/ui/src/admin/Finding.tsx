import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

import type { Check } from "../server/setup";

const MARKS = {
  ok: { Icon: CircleCheck, className: "good", label: "Fine" },
  warning: { Icon: TriangleAlert, className: "wary", label: "Needs attention" },
  failed: { Icon: CircleAlert, className: "bad", label: "Failed" },
};

/** Commands in backquotes, the names of variables, and scripts. */
const CODE = /(`[^`]+`|\b[A-Z]+(?:_[A-Z]+)+\b|\bscripts\/[\w-]+\.\w+)/;

export function Mark({ status }: Pick<Check, "status">): ReactNode {
  const { Icon, className, label } = MARKS[status];
  return <Icon className={className} role="img" aria-label={label} />;
}

function Remedy({ hint }: { hint: string }): ReactNode {
  return (
    <p className="muted">
      {hint
        .split(CODE)
        .map((piece, index) =>
          index % 2 ? <code key={index}>{piece.replace(/^`(.*)`$/, "$1")}</code> : piece,
        )}
    </p>
  );
}

interface Props {
  /** What it is about, where that is not plain. */
  subject?: string;
  check: Pick<Check, "message" | "hint">;
}

/** What the server saw, and how to mend it. */
export function Finding({ subject, check }: Props): ReactNode {
  return (
    <div className="checkup">
      <p className={subject ? undefined : "phrase"}>
        {subject && <strong>{subject}: </strong>}
        {check.message}
      </p>
      {check.hint && <Remedy hint={check.hint} />}
    </div>
  );
}
