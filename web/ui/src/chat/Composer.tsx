import { ArrowUp, Square } from "lucide-react";
import { useState, type KeyboardEvent, type ReactNode, type Ref, type SyntheticEvent } from "react";

import { isComposing } from "../common/keys";
import { route } from "../common/route";
import { loadStreamer, type Phase } from "./session";

interface Props {
  inputRef: Ref<HTMLTextAreaElement>;
  phase: Phase["name"];
  placeholder: string;
  onAsk: (question: string) => void;
  onStop: () => void;
}

export function Composer({ inputRef, phase, placeholder, onAsk, onStop }: Props): ReactNode {
  // Another screen may begin the question, as `?q=`.
  const [draft, setDraft] = useState(() => route.get().query.get("q") ?? "");
  const canAsk = phase === "idle" && draft.trim() !== "";

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (!canAsk) return;
    onAsk(draft.trim());
    setDraft("");
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    if (isComposing(event)) return;
    if (event.key === "Enter" && !event.shiftKey) submit(event);
    if (event.key !== "Escape") return;
    if (phase === "working") onStop();
    else event.currentTarget.blur();
  }

  return (
    <form className="composer" onSubmit={submit}>
      <textarea
        ref={inputRef}
        aria-label="Question"
        aria-keyshortcuts="/"
        placeholder={placeholder}
        rows={1}
        enterKeyHint="send"
        autoFocus={matchMedia("(pointer: fine)").matches}
        value={draft}
        onChange={({ target }) => {
          if (!draft) void loadStreamer();
          setDraft(target.value);
        }}
        onKeyDown={onKeyDown}
        onFocus={({ target }) => {
          if (draft === route.get().query.get("q")) target.selectionStart = draft.length;
        }}
      />
      {phase === "working" || phase === "stopping" ? (
        <button
          key="stop"
          type="button"
          className="button icon"
          aria-label="Stop"
          title="Stop (Esc)"
          disabled={phase === "stopping"}
          onClick={onStop}
        >
          <Square fill="currentColor" className="stop-mark" />
        </button>
      ) : (
        <button
          key="send"
          type="submit"
          className="button primary icon"
          aria-label="Send"
          title="Send (Enter)"
          disabled={!canAsk}
        >
          <ArrowUp />
        </button>
      )}
    </form>
  );
}
