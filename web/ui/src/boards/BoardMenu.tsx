import { Pencil, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";

import { Confirm } from "../common/Confirm";
import { textIn } from "../common/Field";
import { LabelField } from "../common/LabelField";
import { Menu, MenuItem } from "../common/Menu";
import { changeBoard, deleteBoard } from "../server/boards";

interface Props {
  id: string;
  name: string;
  className?: string;
  onDeleted: () => unknown;
}

export function BoardMenu({ id, name, className, onDeleted }: Props): ReactNode {
  const [dialog, setDialog] = useState<"rename" | "delete">();
  const close = (): void => setDialog(undefined);

  return (
    <>
      <Menu label={`Actions for “${name}”`} className={className}>
        <MenuItem icon={Pencil} onSelect={() => setDialog("rename")}>
          Rename
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={() => setDialog("delete")}>
          Delete
        </MenuItem>
      </Menu>
      {dialog === "rename" && (
        <Confirm
          title="Rename board"
          action="Rename"
          onConfirm={(form) => changeBoard(id, { name: textIn(form, "name") })}
          onClose={close}
        >
          <LabelField label="Name" name="name" value={name} />
        </Confirm>
      )}
      {dialog === "delete" && (
        <Confirm
          title="Delete this board?"
          action="Delete"
          danger
          onConfirm={() => deleteBoard(id).then(onDeleted)}
          onClose={close}
        >
          <p>“{name}” and its tiles will be gone for good. Your chats stay.</p>
        </Confirm>
      )}
    </>
  );
}
