import { EditorView } from "@codemirror/view";
import { CircleAlert, CircleCheck, Trash2, Undo2 } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";

import { Confirm } from "../../common/Confirm";
import { Link } from "../../common/Link";
import { Menu, MenuItem } from "../../common/Menu";
import { PageHeader } from "../../common/Page";
import { navigate, route } from "../../common/route";
import { useStore } from "../../common/store";
import { toast } from "../../common/toast";
import { Editor } from "../../editor/Editor";
import { useTables } from "../../server/catalog";
import { deleteFile, refreshCatalog, writeFile } from "../../server/catalogFiles";
import type { FileAddress, FileVersion, StoredEdit } from "../../server/catalogFiles";
import { hasCode } from "../../server/request";
import { HOME, tableAddress } from "../addresses";
import { describeEdit } from "../StoredEdits";
import { type Draft, setDraft } from "./drafts";
import { Review } from "./Review";
import { plainOf, savedLike } from "./text";
import { useProblems, type Verdict } from "./useProblems";

function goToLine(view: EditorView | null | undefined, line: number): void {
  if (!view || !Number.isInteger(line) || line < 1) return;
  const { from } = view.state.doc.line(Math.min(line, view.state.doc.lines));
  const effects = EditorView.scrollIntoView(from, { y: "center" });
  view.dispatch({ selection: { anchor: from }, effects });
  view.focus();
}

interface StatusProps {
  verdict?: Verdict;
  text: string;
  onLine: (line: number) => void;
}

function Status({ verdict, text, onLine }: StatusProps): ReactNode {
  const problem = verdict?.problems?.[0];

  if (problem)
    return (
      <>
        <CircleAlert className="bad" />
        {problem.line > 0 && (
          <button type="button" className="link" onClick={() => onLine(problem.line)}>
            Line {problem.line}
          </button>
        )}
        <span className="bad">{problem.message}</span>
      </>
    );
  if (verdict?.text !== text) return "Checking…";
  if (verdict.failure) return `Not checked: ${verdict.failure.message}`;
  return (
    <>
      <CircleCheck className="good" />
      No problems
    </>
  );
}

interface Props {
  address: FileAddress;
  current: FileVersion;
  draft?: Draft;
  edit?: StoredEdit;
  onSaved: (saved: FileVersion) => void;
}

export function FileEditor({ address, current, draft, edit, onSaved }: Props): ReactNode {
  const { source, path } = address;
  const line = Number(useStore(route).query.get("line"));
  const table = useTables(source).data?.tables.find((one) => one.path === path);
  const [view, setView] = useState<EditorView | null>();
  const [asking, setAsking] = useState<"save" | "discard" | "delete">();
  const saved = plainOf(current.raw);
  const text = draft?.text ?? saved;
  const verdict = useProblems(address, text);
  const language = /\.ya?ml$/i.test(path) ? "yaml" : "markdown";
  const resolves = draft?.resolves !== undefined;
  const close = (): void => setAsking(undefined);

  useEffect(() => goToLine(view, line), [view, line]);

  function change(next: string): void {
    const isSaved = next === saved && current.etag && !resolves;
    setDraft(address, isSaved ? undefined : { ...draft, text: next, base: current });
  }

  async function save(): Promise<void> {
    try {
      onSaved(await writeFile(address, savedLike(current.raw, text), current, resolves));
    } catch (error) {
      // Once the newer version has arrived, a merge takes the editor's place.
      if (hasCode(error, "stale") || hasCode(error, "conflict")) await refreshCatalog();
      throw error;
    }
  }

  async function remove(): Promise<void> {
    await deleteFile("files", address, current, resolves);
    setDraft(address, undefined);
    toast(`Deleted ${path}`);
    navigate(HOME);
  }

  function discard(): Promise<void> {
    setDraft(address, undefined);
    if (!current.etag) navigate(HOME);
    return Promise.resolve();
  }

  const actions = (
    <>
      {draft && <span className="tag wary">{current.etag ? "Unsaved" : "New, unsaved"}</span>}
      {table && (
        <Link href={tableAddress(table.id)} className="button">
          View table
        </Link>
      )}
      <button
        type="button"
        className="button primary"
        disabled={!draft}
        onClick={() => setAsking("save")}
      >
        Review and save
      </button>
      <Menu label="File actions">
        <MenuItem icon={Undo2} disabled={!draft} onSelect={() => setAsking("discard")}>
          Discard changes
        </MenuItem>
        <MenuItem
          icon={Trash2}
          danger
          disabled={!current.etag}
          onSelect={() => setAsking("delete")}
        >
          Delete file
        </MenuItem>
      </Menu>
    </>
  );

  return (
    <div className="catalog-fill">
      <PageHeader title={path} description={edit && describeEdit(edit)} actions={actions} />
      <Editor
        label="File text"
        className="file-editor"
        language={language}
        value={text}
        diagnostics={verdict?.problems}
        viewRef={setView}
        onChange={change}
        onSubmit={() => draft && setAsking("save")}
      />
      <p className="quiet-note file-status" role="status" aria-label="Problems">
        <Status verdict={verdict} text={text} onLine={(at) => goToLine(view, at)} />
      </p>
      {asking === "save" && (
        <Review
          path={path}
          language={language}
          before={saved}
          after={text}
          onSave={save}
          onClose={close}
        />
      )}
      {asking === "discard" && (
        <Confirm
          title="Discard changes?"
          action="Discard"
          danger
          onConfirm={discard}
          onClose={close}
        >
          <p>What you have not saved will be lost.</p>
        </Confirm>
      )}
      {asking === "delete" && (
        <Confirm
          title={`Delete ${path}?`}
          action="Delete"
          danger
          onConfirm={remove}
          onClose={close}
        >
          <p>Assay keeps no copy of it, and the database is not changed.</p>
        </Confirm>
      )}
    </div>
  );
}
