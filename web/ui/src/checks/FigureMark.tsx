import "./checks.css";

import { CircleAlert, CircleCheck, X } from "lucide-react";
import { createContext, use, useId, useState, type ReactNode } from "react";
import { createPortal } from "react-dom";

import { sentenceOf } from "../common/format";
import { ResultView } from "../results/ResultView";
import type { Figure, Result } from "../server/types";

export interface TitledResult {
  title: string;
  result: Result;
}

/** Finds a result by its id, wherever in the chat it is. */
export const ResultFinder = createContext<(id: string) => TitledResult | undefined>(
  () => undefined,
);

const NOT_FOUND = "not found in the results";

/** How a figure was derived or why it is unsupported, beyond the plain fact that it is. */
export function reasonOf({ how = "" }: Figure): string {
  return how === NOT_FOUND ? "" : sentenceOf(how.replace(`${NOT_FOUND};`, "In the results,"));
}

function Origin({ figure, popoverId }: { figure: Figure; popoverId: string }): ReactNode {
  const findResult = use(ResultFinder);
  const source = figure.result ? findResult(figure.result) : undefined;
  const supported = figure.status === "supported";
  const verdict = `was found in the ${figure.result ? "results" : "question"}`;

  return (
    <>
      <header>
        {supported ? <CircleCheck className="good" /> : <CircleAlert className="bad" />}
        <div>
          <strong>
            {figure.text} {supported ? verdict : `was ${NOT_FOUND}`}
          </strong>
          <p>{reasonOf(figure)}</p>
        </div>
        <button
          type="button"
          className="button quiet icon small"
          aria-label="Close"
          popoverTarget={popoverId}
        >
          <X />
        </button>
      </header>
      {source && <ResultView {...source} spot={figure} sqlFixed />}
    </>
  );
}

/** A number in an answer. Pressing it shows where it came from, without moving the page. */
export function FigureMark({
  figure,
  children,
}: {
  figure: Figure;
  children: ReactNode;
}): ReactNode {
  const id = useId();
  const [open, setOpen] = useState(false);
  const supported = figure.status === "supported";

  return (
    <>
      <button
        type="button"
        className={`figure ${figure.status}`}
        popoverTarget={id}
        aria-haspopup="dialog"
        aria-label={supported ? undefined : `${figure.text}, ${NOT_FOUND}`}
        title={figure.how && sentenceOf(figure.how)}
      >
        {children}
        {!supported && <CircleAlert />}
      </button>
      {createPortal(
        <div
          id={id}
          popover="auto"
          className="origin"
          role="dialog"
          aria-label={`Where ${figure.text} came from`}
          aria-live="polite"
          onToggle={({ newState }) => setOpen(newState === "open")}
        >
          {open && <Origin figure={figure} popoverId={id} />}
        </div>,
        document.body,
      )}
    </>
  );
}
