import "./approval.css";

import { useState, type ReactNode } from "react";

import { Notice } from "../common/Notice";
import type { Approval, Decision, Problem } from "../server/types";
import { ApprovalCard } from "./ApprovalCard";

interface Props {
  requests: { approval: Approval; title: string }[];
  /** The decisions are on their way. */
  sending: boolean;
  /** Why they did not arrive. */
  problem?: Problem;
  /** Absent once a later question has abandoned them. */
  onDecided?: (decisions: Decision[]) => void;
}

/** The queries of one reply. The server takes their decisions together, so the last sends all. */
export function Approvals({ requests, sending, problem, onDecided }: Props): ReactNode {
  const [decisions, setDecisions] = useState<Decision[]>([]);
  const undecided = requests.length - decisions.length;

  function decide(id: string, decision?: Decision): void {
    const next = decisions.filter((other) => other.id !== id).concat(decision ?? []);
    setDecisions(next);
    if (next.length === requests.length) onDecided?.(next);
  }

  return (
    <>
      {requests.map(({ approval, title }) => (
        <ApprovalCard
          key={approval.id}
          approval={approval}
          title={title}
          abandoned={!onDecided}
          sending={sending}
          decision={decisions.find(({ id }) => id === approval.id)}
          onDecide={(decision) => decide(approval.id, decision)}
        />
      ))}
      {onDecided && requests.length > 1 && undecided > 0 && (
        <p className="quiet-note" role="status">
          {undecided} of {requests.length} queries still to decide. None runs until then.
        </p>
      )}
      {onDecided && problem && !sending && undecided === 0 && (
        <Notice tone="error" title="Your decision could not be sent" problem={problem}>
          <button type="button" className="button" onClick={() => onDecided(decisions)}>
            Send again
          </button>
        </Notice>
      )}
    </>
  );
}
