import { lazy, Suspense, type ReactNode } from "react";

import { Boundary } from "../common/Boundary";
import type { EditorProps } from "./CodeEditor";

const CodeEditor = lazy(() => import("./CodeEditor"));

/** A code editor, whose script loads when it is first shown. It grows with its text unless sized. */
export function Editor(props: EditorProps): ReactNode {
  return (
    <Boundary subject="The editor">
      <Suspense fallback={<div className={`editor-placeholder ${props.className ?? ""}`} />}>
        <CodeEditor {...props} />
      </Suspense>
    </Boundary>
  );
}
