import "./workbench.css";

import { acceptCompletion, closeCompletion } from "@codemirror/autocomplete";
import { Prec, type Text } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";
import { ListTree, Play, Square } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useRef, useState, type ReactNode } from "react";

import { PageHeader } from "../common/Page";
import { useWorkspace } from "../common/workspace";
import { Editor } from "../editor/Editor";
import { useNames } from "../server/workbench";
import { bareNames, namespaceOf } from "./completion";
import { nextOpening, type Opening } from "./opening";
import { Output } from "./Output";
import { Panel } from "./Panel";
import { separatorAfter, type Span, spanToRun } from "./statements";
import { useDraft } from "./useDraft";
import { type Mode, useRunner } from "./useRunner";

const RUN_KEYS = navigator.userAgent.includes("Mac") ? "⌘ ↵" : "Ctrl ↵";
const TAB_COMPLETES = Prec.high(keymap.of([{ key: "Tab", run: acceptCompletion }]));

export default function Workbench(): ReactNode {
  const { source } = useWorkspace();
  const names = useNames(source.name);
  const tables = names.data?.tables;
  const schema = useMemo(() => tables && namespaceOf(tables), [tables]);
  const completion = useMemo(() => tables && bareNames(tables), [tables]);
  const [view, setView] = useState<EditorView | null>();
  const [draft, setDraft] = useDraft();
  const { outcome, start, cancel } = useRunner();
  /** What a click last added. Unless the draft has changed since, the next takes its place. */
  const addedRef = useRef<{ doc: Text; from: number }>(undefined);

  function submit(mode: Mode): void {
    if (!view || !draft.trim()) return;
    closeCompletion(view);
    start(mode, view, spanToRun(view.state));
  }

  /** Adds a statement after the user's own text, which is never replaced. */
  function add(editor: EditorView, sql: string): Span {
    const { doc } = editor.state;
    const added = addedRef.current;
    const own = doc.sliceString(0, added?.doc === doc ? added.from : doc.length).trimEnd();
    const insert = editor.state.toText((own && separatorAfter(own)) + sql);
    const to = own.length + insert.length;
    editor.dispatch({
      changes: { from: own.length, to: doc.length, insert },
      selection: { anchor: to },
      scrollIntoView: true,
    });
    addedRef.current = { doc: editor.state.doc, from: own.length };
    return { from: to - editor.state.toText(sql).length, to };
  }

  function open(opening: Opening): void {
    if (!view) return;
    start("run", view, add(view, opening.sql), opening);
    view.dom.scrollIntoView({ block: "nearest" });
  }

  function recall(sql: string): void {
    if (view) add(view, sql);
    view?.focus();
  }

  function insert(text: string): void {
    view?.dispatch(view.state.replaceSelection(text));
    view?.focus();
  }

  function goTo(offset: number): void {
    const anchor = Math.min(offset, view?.state.doc.length ?? 0);
    view?.dispatch({ selection: { anchor }, scrollIntoView: true });
    view?.focus();
  }

  const takeOpening = useEffectEvent(() => {
    const opening = nextOpening.get();
    nextOpening.set(undefined);
    if (opening) open(opening);
  });
  useEffect(() => {
    if (view) queueMicrotask(takeOpening);
  }, [view]);

  return (
    <div className="workbench">
      <div className="bench">
        <PageHeader
          title="Workbench"
          actions={
            <>
              {cancel && (
                <button type="button" className="button" onClick={cancel}>
                  <Square />
                  Cancel
                </button>
              )}
              <button
                type="button"
                className="button"
                disabled={!draft.trim()}
                onClick={() => submit("plan")}
              >
                <ListTree />
                Plan
              </button>
              <button
                type="button"
                className="button primary"
                disabled={!draft.trim()}
                onClick={() => submit("run")}
              >
                <Play />
                Run
                <small aria-hidden>{RUN_KEYS}</small>
              </button>
            </>
          }
        />
        <Editor
          label="SQL"
          language="sql"
          className="bench-editor"
          placeholder="SELECT …"
          engine={source.engine}
          schema={schema}
          completion={completion}
          extensions={TAB_COMPLETES}
          diagnostics={outcome?.kind === "failed" ? outcome.findings : undefined}
          value={draft}
          autoFocus
          viewRef={setView}
          onChange={setDraft}
          onSubmit={() => submit("run")}
        />
        <Output outcome={outcome} running={cancel !== undefined} onGoTo={goTo} />
      </div>
      <Panel names={names} onOpen={open} onRecall={recall} onInsert={insert} />
    </div>
  );
}
