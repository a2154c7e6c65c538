import { Pencil } from "lucide-react";
import { useState, type KeyboardEvent, type ReactNode, type SyntheticEvent } from "react";

import { isComposing } from "../common/keys";
import { toast } from "../common/toast";

interface Props {
  text: string;
  isLast: boolean;
  /** Absent in a chat that the user cannot change. Gives whether it was sent. */
  onResend?: (text: string) => boolean;
}

export function Question({ text, isLast, onResend }: Props): ReactNode {
  const [draft, setDraft] = useState<string>();

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (!draft?.trim()) return;
    if (onResend?.(draft.trim())) setDraft(undefined);
    else toast("Wait for the running answer, or stop it, and then resend.", "bad");
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return;
    if (event.key === "Enter" && !event.shiftKey) submit(event);
    if (event.key === "Escape") setDraft(undefined);
  }

  if (draft === undefined)
    return (
      <div className="asked">
        <h2 className="question">{text}</h2>
        {onResend && (
          <button
            type="button"
            className="button quiet icon small"
            aria-label="Edit question"
            title="Edit question"
            onClick={() => setDraft(text)}
          >
            <Pencil />
          </button>
        )}
      </div>
    );
  return (
    <form className="field question-edit" onSubmit={submit}>
      <textarea
        aria-label="Your edit"
        autoFocus
        value={draft}
        onFocus={({ target }) => target.setSelectionRange(draft.length, draft.length)}
        onChange={({ target }) => setDraft(target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="toolbar">
        <small>This replaces the answer{!isLast && ", and removes the questions after it"}.</small>
        <button type="button" className="button small" onClick={() => setDraft(undefined)}>
          Cancel
        </button>
        <button type="submit" className="button primary small" disabled={!draft.trim()}>
          Resend
        </button>
      </div>
    </form>
  );
}
