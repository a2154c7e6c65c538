import { ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";

interface Props {
  summary: ReactNode;
  /** Holds until the user opens or closes it. */
  openByDefault?: boolean;
  children: ReactNode;
}

/** A fold whose content costs nothing while closed. */
export function Disclosure({ summary, openByDefault = false, children }: Props): ReactNode {
  const [choice, setChoice] = useState<boolean>();
  const open = choice ?? openByDefault;
  return (
    <>
      <button
        type="button"
        className="disclosure"
        aria-expanded={open}
        onClick={() => setChoice(!open)}
      >
        {summary}
        <ChevronRight className="chevron" />
      </button>
      {open && children}
    </>
  );
}
