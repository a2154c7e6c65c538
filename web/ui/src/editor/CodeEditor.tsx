import { type CompletionSource, startCompletion } from "@codemirror/autocomplete";
import { setDiagnostics } from "@codemirror/lint";
import type { SQLNamespace } from "@codemirror/lang-sql";
import { Annotation, Compartment, EditorState, type Extension, Prec } from "@codemirror/state";
import { EditorView, keymap, placeholder as showPlaceholder } from "@codemirror/view";
import { useEffect, useEffectEvent, useImperativeHandle, useLayoutEffect, useRef } from "react";
import type { ReactNode, Ref } from "react";

import { toastFailure } from "../common/toast";
import { type Finding, locate } from "./findings";
import { BASICS, type Language, loadLanguage } from "./setup";

export interface EditorProps {
  label: string;
  value: string;
  /** Is given the text with the line ends that `value` has. */
  onChange?: (value: string) => void;
  /** Ctrl+Enter and Ctrl+S. */
  onSubmit?: () => void;
  language: Language;
  /** For SQL: the source's engine, and the tables and columns to complete. */
  engine?: string;
  schema?: SQLNamespace;
  /** Further completions. Like `schema`, `diagnostics` and `extensions`, it must keep its identity. */
  completion?: CompletionSource;
  diagnostics?: Finding[];
  extensions?: Extension;
  readOnly?: boolean;
  autoFocus?: boolean;
  placeholder?: string;
  className?: string;
  viewRef?: Ref<EditorView | undefined>;
}

const languageSlot = new Compartment();
const optionsSlot = new Compartment();
const fromProps = Annotation.define<boolean>();

export default function CodeEditor(props: EditorProps): ReactNode {
  const { label, value, language, engine, schema, completion, diagnostics, extensions } = props;
  const { readOnly = false, placeholder = "", className = "", viewRef } = props;
  const hostRef = useRef<HTMLDivElement>(null);
  const editorRef = useRef<EditorView>(undefined);
  const isTypingRef = useRef(false);

  const report = useEffectEvent(({ doc }: EditorState) =>
    props.onChange?.(doc.sliceString(0, doc.length, value.includes("\r\n") ? "\r\n" : "\n")),
  );
  const submit = useEffectEvent(() => {
    props.onSubmit?.();
    return props.onSubmit !== undefined;
  });
  const opening = useEffectEvent(() => ({ doc: value, focus: props.autoFocus }));

  useLayoutEffect(() => {
    const host = hostRef.current;
    if (!host) return;
    // In a shadow root CodeMirror adopts its style sheets. In the document it would write a
    // <style> element, which the content security policy forbids.
    const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
    const { doc, focus } = opening();
    const view = new EditorView({
      doc,
      root,
      parent: root,
      extensions: [
        Prec.high(keymap.of(["Mod-Enter", "Mod-s"].map((key) => ({ key, run: () => submit() })))),
        BASICS,
        languageSlot.of([]),
        optionsSlot.of([]),
        EditorView.updateListener.of(({ docChanged, selectionSet, transactions, state }) => {
          if (docChanged || selectionSet)
            isTypingRef.current = transactions.some((one) => one.isUserEvent("input.type"));
          if (docChanged && !transactions.some((one) => one.annotation(fromProps))) report(state);
        }),
      ],
    });
    editorRef.current = view;
    if (focus) view.focus();
    return () => view.destroy();
  }, []);

  useImperativeHandle(viewRef, () => editorRef.current, []);

  useLayoutEffect(() => {
    const view = editorRef.current;
    const text = view?.state.toText(value);
    if (!view || !text || text.eq(view.state.doc)) return;
    const changes = { from: 0, to: view.state.doc.length, insert: text };
    view.dispatch({ changes, annotations: fromProps.of(true) });
  }, [value]);

  useEffect(() => {
    let current = true;
    loadLanguage(language, engine, schema).then((support) => {
      const view = editorRef.current;
      if (!current || !view) return;
      view.dispatch({ effects: languageSlot.reconfigure(support) });
      // A name that was begun before the schema arrived gets its offers now.
      if (schema && isTypingRef.current && view.state.wordAt(view.state.selection.main.head))
        startCompletion(view);
    }, toastFailure);
    return () => void (current = false);
  }, [language, engine, schema]);

  useEffect(() => {
    const options = [
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorState.readOnly.of(readOnly),
      placeholder ? showPlaceholder(placeholder) : [],
      completion ? EditorState.languageData.of(() => [{ autocomplete: completion }]) : [],
      extensions ?? [],
    ];
    editorRef.current?.dispatch({ effects: optionsSlot.reconfigure(options) });
  }, [label, readOnly, placeholder, completion, extensions]);

  useEffect(() => {
    const view = editorRef.current;
    const located = diagnostics?.flatMap((finding) => (view ? locate(view.state, finding) : []));
    view?.dispatch(setDiagnostics(view.state, located ?? []));
  }, [diagnostics]);

  return <div ref={hostRef} className={`editor ${className}`} />;
}
