import { Link2, Pencil, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";

import { Confirm } from "../common/Confirm";
import { CopyButton } from "../common/CopyButton";
import { Dialog } from "../common/Dialog";
import { Checkbox, Field, textIn } from "../common/Field";
import { LabelField } from "../common/LabelField";
import { Menu, MenuItem } from "../common/Menu";
import { Notice } from "../common/Notice";
import { chatPath, navigate } from "../common/route";
import { Store } from "../common/store";
import { useAction } from "../common/useAction";
import { type ChatChange, changeChat, deleteChat, stopTurn } from "../server/chats";
import type { ChatFacts } from "../server/types";

/** The last change made to a chat from any menu, for the screen that has that chat open. */
export const lastChange = new Store<{ id: string; change: ChatChange } | undefined>(undefined);

async function change(id: string, change: ChatChange): Promise<void> {
  await changeChat(id, change);
  lastChange.set({ id, change });
}

interface Props {
  id: string;
  facts: ChatFacts;
}

interface DialogProps extends Props {
  onClose: () => void;
}

function RenameDialog({ id, facts, onClose }: DialogProps): ReactNode {
  return (
    <Confirm
      title="Rename chat"
      action="Rename"
      onConfirm={(form) => change(id, { title: textIn(form, "title").trim() })}
      onClose={onClose}
    >
      <LabelField label="Title" name="title" value={facts.title} />
    </Confirm>
  );
}

function DeleteDialog({ id, facts, onClose }: DialogProps): ReactNode {
  async function remove(): Promise<void> {
    await stopTurn(id);
    await deleteChat(id);
    if (location.pathname === chatPath(id)) navigate("/");
  }

  return (
    <Confirm title="Delete this chat?" action="Delete" danger onConfirm={remove} onClose={onClose}>
      <p>“{facts.title}” and its answers will be gone for good.</p>
    </Confirm>
  );
}

export function ShareDialog({ id, facts, onClose }: DialogProps): ReactNode {
  const [shared, setShared] = useState(facts.shared);
  const { run, problem } = useAction(async () => {
    await change(id, { shared: !shared });
    setShared(!shared);
  });
  const link = location.origin + chatPath(id);

  return (
    <Dialog label="Share chat" className="sheet" onClose={onClose}>
      <h2>Share chat</h2>
      <p className="muted">
        Anyone who signs in, and may see the same data as you, can read it, with its results and any
        later answers. Only you can add to it.
      </p>
      <Checkbox
        label="Share with those who have the link"
        checked={shared}
        onChange={() => run()}
      />
      {shared && (
        <Field label="Link">
          <input readOnly value={link} onFocus={({ target }) => target.select()} />
        </Field>
      )}
      {problem && <Notice tone="error" problem={problem} />}
      <footer>
        {shared && <CopyButton text={link} label="Copy link" />}
        <button type="button" className="button" onClick={onClose}>
          Done
        </button>
      </footer>
    </Dialog>
  );
}

const DIALOGS = { rename: RenameDialog, share: ShareDialog, delete: DeleteDialog };

export function ChatMenu({ label, ...chat }: Props & { label: string }): ReactNode {
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const Opened = open && DIALOGS[open];
  return (
    <>
      <Menu label={label}>
        <MenuItem icon={Pencil} onSelect={() => setOpen("rename")}>
          Rename
        </MenuItem>
        <MenuItem icon={Link2} onSelect={() => setOpen("share")}>
          Share
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={() => setOpen("delete")}>
          Delete
        </MenuItem>
      </Menu>
      {Opened && <Opened {...chat} onClose={() => setOpen(undefined)} />}
    </>
  );
}
