/** The two ways in which a file can be overtaken. Merging only makes a draft; nothing is saved. */
import { useState, type ReactNode } from "react";

import { Confirm } from "../../common/Confirm";
import { Notice } from "../../common/Notice";
import { Page } from "../../common/Page";
import { toast } from "../../common/toast";
import { deleteFile } from "../../server/catalogFiles";
import type { FileAddress, FileVersion, StoredEdit } from "../../server/catalogFiles";
import { describeEdit } from "../StoredEdits";
import { type Draft, setDraft } from "./drafts";
import { Merge } from "./Merge";
import { joinPieces, piecesOf } from "./pieces";
import { plainOf } from "./text";

interface StaleProps {
  address: FileAddress;
  current: FileVersion;
  draft: Draft;
}

/** Someone saved while the user was typing. */
export function StaleDraft({ address, current, draft }: StaleProps): ReactNode {
  const happened = !current.etag ? "deleted" : draft.base.etag ? "changed" : "created";
  const resume = (text: string): void => setDraft(address, { ...draft, text, base: current });
  return (
    <Page title={address.path}>
      <Notice
        tone="warning"
        title={`This file was ${happened} while you were editing it`}
        problem={{ message: "Your text is not saved yet, and nothing has been overwritten." }}
      />
      {happened === "deleted" ? (
        <>
          <pre className="code" tabIndex={0}>
            {draft.text}
          </pre>
          <div className="toolbar">
            <button type="button" className="button primary" onClick={() => resume(draft.text)}>
              Keep my text
            </button>
            <button
              type="button"
              className="button danger"
              onClick={() => setDraft(address, undefined)}
            >
              Discard it
            </button>
          </div>
        </>
      ) : (
        <Merge
          key={current.etag}
          mine={draft.text}
          theirs={plainOf(current.raw)}
          ancestor={happened === "changed" ? plainOf(draft.base.raw) : undefined}
          names={{ mine: "Your text", theirs: "The saved file" }}
          onMerged={resume}
        />
      )}
    </Page>
  );
}

interface OvertakenProps extends Omit<StaleProps, "draft"> {
  edit: StoredEdit;
  stored: FileVersion;
  draft?: Draft;
}

/** The stored edit, with whatever the user had typed before it was overtaken. */
function editedText(stored: FileVersion, draft?: Draft): string {
  const theirs = plainOf(stored.raw);
  if (!draft) return theirs;
  return joinPieces(piecesOf({ mine: draft.text, theirs }, plainOf(draft.base.raw)));
}

/** A newer file was deployed over a stored edit. */
export function OvertakenEdit(props: OvertakenProps): ReactNode {
  const { address, current, edit, stored, draft } = props;
  const [asking, setAsking] = useState<"edits" | "files">();
  const discard = (
    <button type="button" className="button" onClick={() => setAsking("edits")}>
      Discard the edit
    </button>
  );

  async function settle(kind: "edits" | "files"): Promise<void> {
    await deleteFile(kind, address, kind === "edits" ? stored : current, true);
    toast(kind === "edits" ? "The deployed file stands" : `Deleted ${address.path}`);
  }

  return (
    <Page title={address.path} description={describeEdit(edit)}>
      <Notice
        tone="warning"
        title="The deployed catalog has changed since this edit"
        problem={{
          message:
            "The edit is kept, but is not in force. Whatever it hid stays hidden until you settle this, so carry each “hidden: true” over.",
        }}
      />
      {edit.deleted ? (
        <>
          <p>The edit deletes this file, which now reads:</p>
          <pre className="code" tabIndex={0}>
            {plainOf(current.raw)}
          </pre>
          <div className="toolbar">
            {discard}
            <button type="button" className="button danger" onClick={() => setAsking("files")}>
              Delete it again
            </button>
          </div>
        </>
      ) : (
        <Merge
          key={`${current.etag} ${stored.etag}`}
          mine={editedText(stored, draft)}
          theirs={plainOf(current.raw)}
          names={{ mine: "The stored edit", theirs: "The deployed file" }}
          onMerged={(text) => setDraft(address, { text, base: current, resolves: stored.etag })}
        >
          {discard}
        </Merge>
      )}
      {asking && (
        <Confirm
          title={asking === "edits" ? "Discard the stored edit?" : "Delete this file?"}
          action={asking === "edits" ? "Discard" : "Delete"}
          danger
          onConfirm={() => settle(asking)}
          onClose={() => setAsking(undefined)}
        >
          <p>
            {asking === "edits"
              ? "Its text is lost, and what only it hid can be queried again."
              : "The deployed file will no longer be in force."}
          </p>
        </Confirm>
      )}
    </Page>
  );
}
