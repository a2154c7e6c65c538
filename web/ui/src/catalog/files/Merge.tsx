import { useMemo, useState, type ReactNode } from "react";

import { CopyButton } from "../../common/CopyButton";
import { countOf } from "../../common/format";
import { type Choice, type Clash, joinPieces, type Piece, piecesOf } from "./pieces";

const SIDES = ["mine", "theirs"] as const;
const CONTEXT_LINES = 3;

interface Props extends Clash {
  ancestor?: string;
  /** What to call each side. */
  names: Clash;
  onMerged: (text: string) => void;
  /** Other ways out. */
  children?: ReactNode;
}

function linesBefore(piece: Piece | undefined): string {
  if (typeof piece !== "string") return "";
  return piece
    .split("\n")
    .slice(-CONTEXT_LINES - 1)
    .join("\n");
}

/** Has the user choose wherever two versions clash. Give it a new key when either changes. */
export function Merge({ mine, theirs, ancestor, names, onMerged, children }: Props): ReactNode {
  const pieces = useMemo(() => piecesOf({ mine, theirs }, ancestor), [mine, theirs, ancestor]);
  const [choices, setChoices] = useState<Partial<Record<number, Choice>>>({});
  const clashes = pieces.flatMap((piece, at) => (typeof piece === "string" ? [] : { piece, at }));
  const left = clashes.filter(({ at }) => !choices[at]).length;

  function option(at: number, choice: Choice, label: string, text?: string): ReactNode {
    return (
      <label key={choice} className={`merge-option ${choice}`}>
        <span className="choice">
          <input
            type="radio"
            name={`clash-${at}`}
            checked={choices[at] === choice}
            onChange={() => setChoices({ ...choices, [at]: choice })}
          />
          {label}
        </span>
        {text !== undefined && (text ? <pre>{text}</pre> : <em className="muted">Nothing here</em>)}
      </label>
    );
  }

  return (
    <>
      {clashes.map(({ piece, at }, index) => (
        <fieldset key={at} className="merge-clash">
          <legend>
            Difference {index + 1} of {clashes.length}
          </legend>
          <pre className="muted">{linesBefore(pieces[at - 1])}</pre>
          {SIDES.map((side) => option(at, side, names[side], piece[side]))}
          {piece.mine && piece.theirs && option(at, "both", "Keep both")}
        </fieldset>
      ))}
      <div className="toolbar spread">
        <p className="muted" role="status">
          {left > 0 && `${countOf(left, "difference")} to choose. `}
          {clashes.length === 0 && "The changes do not overlap, so both are kept. "}
          You can edit the result before saving it.
        </p>
        <div className="toolbar">
          <CopyButton text={mine} label={`Copy ${names.mine.toLowerCase()}`} />
          {children}
          <button
            type="button"
            className="button primary"
            disabled={left > 0}
            onClick={() => onMerged(joinPieces(pieces, choices))}
          >
            Merge
          </button>
        </div>
      </div>
    </>
  );
}
