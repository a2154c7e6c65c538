/** Which part of the draft is meant, by the editor's own reading of it. */
import { ensureSyntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";

const PARSE_MS = 500;

export interface Span {
  from: number;
  to: number;
}

/** The statement around a place; between two, the one that its line starts, or else the earlier. */
export function statementAt(state: EditorState, at: number): Span {
  const { doc } = state;
  const tree = ensureSyntaxTree(state, doc.length, PARSE_MS);
  const all = (tree?.topNode.getChildren("Statement") ?? []).filter(
    ({ from, to }) => doc.sliceString(from, to) !== ";",
  );
  const line = doc.lineAt(at);
  const earlier = all.findLast(({ from }) => from < at);
  const later = all.find(({ from }) => from >= at && from <= line.to);
  const found = earlier && earlier.to >= line.from ? earlier : (later ?? earlier ?? all[0]);
  return found ? { from: found.from, to: found.to } : { from: 0, to: doc.length };
}

export function spanToRun(state: EditorState): Span {
  const { main } = state.selection;
  return main.empty ? statementAt(state, main.head) : main;
}

/** What must follow a draft before another statement can. */
export function separatorAfter(draft: string): string {
  const last = draft.trimEnd().split("\n").at(-1) ?? "";
  if (/--|#/.test(last)) return "\n;\n\n";
  return last.endsWith(";") ? "\n\n" : ";\n\n";
}
