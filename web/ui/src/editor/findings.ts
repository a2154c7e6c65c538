import type { Diagnostic } from "@codemirror/lint";
import type { EditorState } from "@codemirror/state";

/** A remark on the text, placed as the server places them, so a Problem is one. All count from 1. */
export interface Finding {
  message: string;
  severity?: Diagnostic["severity"];
  /** In characters of the whole text. */
  position?: number;
  line?: number;
  column?: number;
}

/** The server counts code points, and the editor UTF-16 units. */
function offsetOf(text: string, place: number): number {
  return Array.from(text)
    .slice(0, Math.max(place - 1, 0))
    .join("").length;
}

/** Marks the word at a finding's place, or its whole line if it has no column. */
export function locate(state: EditorState, finding: Finding): Diagnostic[] {
  const { message, severity = "error", position, line, column } = finding;
  const { doc } = state;
  const mark = (from: number, to = state.wordAt(from)?.to ?? from): Diagnostic[] => [
    { message, severity, from, to: Math.min(Math.max(to, from + 1), doc.length) },
  ];
  if (position) return mark(offsetOf(doc.toString(), position));
  if (!line) return [];
  const { from, to, text } = doc.line(Math.min(line, doc.lines));
  return column ? mark(from + offsetOf(text, column)) : mark(from, to);
}
