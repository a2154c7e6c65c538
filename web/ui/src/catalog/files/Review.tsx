import { unifiedMergeView } from "@codemirror/merge";
import { Prec } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { useMemo, type ReactNode } from "react";

import { Confirm } from "../../common/Confirm";
import { Editor } from "../../editor/Editor";
import type { Language } from "../../editor/setup";
import { DIFF_LIMITS } from "./text";

const COLORS = Prec.highest(
  EditorView.theme({
    "&.cm-merge-b .cm-changedLine": { background: "var(--good-tint)" },
    "&.cm-merge-b .cm-changedText": { background: "none", fontWeight: "600" },
    "& .cm-deletedChunk": { background: "var(--bad-tint)" },
    "& .cm-deletedChunk .cm-deletedText": { background: "none", fontWeight: "600" },
    "& .cm-deletedLine del": { textDecoration: "line-through" },
    "& .cm-collapsedLines": { background: "var(--inset)", color: "var(--muted)" },
  }),
);

interface Props {
  path: string;
  language: Language;
  before: string;
  after: string;
  onSave: () => Promise<void>;
  onClose: () => void;
}

/** Shows what a save would change, and then makes it. */
export function Review({ path, language, before, after, onSave, onClose }: Props): ReactNode {
  const extensions = useMemo(
    () => [
      COLORS,
      unifiedMergeView({
        original: before,
        mergeControls: false,
        syntaxHighlightDeletions: false,
        collapseUnchanged: {},
        diffConfig: DIFF_LIMITS,
      }),
    ],
    [before],
  );
  return (
    <Confirm title={`Save ${path}?`} action="Save" wide onConfirm={onSave} onClose={onClose}>
      <p className="muted">
        {before === after ? "The text is unchanged." : "New questions will use these changes."}
      </p>
      <Editor
        label="Changes"
        className="file-diff"
        language={language}
        value={after}
        extensions={extensions}
        readOnly
      />
    </Confirm>
  );
}
