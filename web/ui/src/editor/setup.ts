import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import type { SQLNamespace } from "@codemirror/lang-sql";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

export type Language = "sql" | "yaml" | "markdown";

const COLORS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--sql-keyword)" },
  { tag: [tags.propertyName, tags.typeName, tags.link], color: "var(--sql-call)" },
  { tag: [tags.string, tags.monospace], color: "var(--sql-string)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--sql-number)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  { tag: [tags.heading, tags.strong], fontWeight: "600" },
]);

const RAISED = { background: "var(--surface)", color: "var(--text)", border: "var(--border)" };

const THEME = EditorView.theme({
  "&": { minHeight: "0", maxHeight: "inherit" },
  "&.cm-focused": { outline: "0" },
  ".cm-scroller": {
    flex: "1",
    overflow: "auto",
    fontFamily: "var(--font-code)",
    lineHeight: "1.65",
  },
  ".cm-content": { padding: "0.5rem 0", caretColor: "var(--text)" },
  ".cm-gutters": { border: "0", background: "none", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "2.25rem", paddingRight: "0.5rem" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-tooltip": { ...RAISED, borderRadius: "var(--radius)", boxShadow: "var(--shadow-raised)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { maxHeight: "none", fontFamily: "var(--font-code)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "0.2rem 0.5rem" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": {
    background: "var(--accent)",
    color: "var(--on-accent)",
  },
  ".cm-panels, .cm-textfield, .cm-button": RAISED,
});

/** The editor learns of a selection that the browser made a moment late. */
function selectedIn(view: EditorView): { from: number; to: number } {
  const { main } = view.state.selection;
  const made = (view.root as Partial<Document>).getSelection?.();
  if (!main.empty || made?.type !== "Range") return main;
  const { startContainer, startOffset, endContainer, endOffset } = made.getRangeAt(0);
  return {
    from: view.posAtDOM(startContainer, startOffset),
    to: view.posAtDOM(endContainer, endOffset),
  };
}

/**
 * Left to replace coloured text itself, Chromium carries the colour over in a style attribute, which
 * the content security policy reports.
 */
const TYPING_OVER = EditorView.domEventHandlers({
  beforeinput({ inputType, data: text }, view) {
    const { state } = view;
    const { from, to } = selectedIn(view);
    if (inputType !== "insertText" || text === null || from === to) return false;
    const insert = state.toText(text);
    const typed = () =>
      state.update({
        changes: { from, to, insert },
        selection: { anchor: from + insert.length },
        scrollIntoView: true,
        userEvent: "input.type",
      });
    if (
      !state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, text, typed)) &&
      !state.readOnly
    )
      view.dispatch(typed());
    return true;
  },
});

/** Tab is left to move the focus. */
export const BASICS: Extension = [
  lineNumbers(),
  history(),
  bracketMatching(),
  closeBrackets(),
  // The list turns pages and never scrolls, since it cannot take the focus.
  autocompletion({ icons: false, maxRenderedOptions: 10 }),
  search({ top: true }),
  syntaxHighlighting(COLORS),
  EditorView.lineWrapping,
  THEME,
  TYPING_OVER,
  keymap.of([closeBracketsKeymap, defaultKeymap, historyKeymap, searchKeymap, lintKeymap].flat()),
];

export async function loadLanguage(
  language: Language,
  engine?: string,
  schema?: SQLNamespace,
): Promise<Extension> {
  if (language === "yaml") return (await import("@codemirror/lang-yaml")).yaml();
  if (language === "markdown") return (await import("@codemirror/lang-markdown")).markdown();
  const { sql, MySQL, PostgreSQL, SQLite } = await import("@codemirror/lang-sql");
  const dialect = { mysql: MySQL, mariadb: MySQL, sqlite: SQLite }[engine ?? ""] ?? PostgreSQL;
  return sql({ dialect, schema, upperCaseKeywords: true });
}
