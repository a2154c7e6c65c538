import { useState, type ReactNode } from "react";

import { Confirm } from "../common/Confirm";
import { Field, textIn } from "../common/Field";
import { LabelField } from "../common/LabelField";
import { Loaded } from "../common/States";
import { toast } from "../common/toast";
import type { Shown } from "../results/ResultMenu";
import { type BoardSummary, type Origin, pinTile, useBoards } from "../server/boards";

/** Starts on the board that was changed last. */
function BoardChoice({ boards }: { boards: BoardSummary[] }): ReactNode {
  const [chosen, setChosen] = useState<string>();
  const latest = boards.toSorted((a, b) => b.updatedAt.localeCompare(a.updatedAt))[0];
  const id = chosen ?? latest?.id;
  return (
    <>
      {latest && (
        <Field label="Board">
          <select name="boardId" value={id} onChange={({ target }) => setChosen(target.value)}>
            {boards.map((board) => (
              <option key={board.id} value={board.id}>
                {board.name}
              </option>
            ))}
            <option value="">New board…</option>
          </select>
        </Field>
      )}
      {!id && <LabelField label="Name of the new board" name="boardName" />}
    </>
  );
}

interface Props {
  shown: Shown;
  origin: Origin;
  onClose: () => void;
}

export default function PinDialog({ shown, origin, onClose }: Props): ReactNode {
  const boards = useBoards();
  const { title, chart } = shown;

  async function pin(form: FormData): Promise<void> {
    const boardId = textIn(form, "boardId");
    const destination = boardId ? { boardId } : { boardName: textIn(form, "boardName") };
    const { board } = await pinTile({
      ...origin,
      ...destination,
      title: textIn(form, "title"),
      chart,
    });
    toast(`Pinned to “${board.name}”`);
  }

  return (
    <Confirm title="Pin to a board" action="Pin" onConfirm={pin} onClose={onClose}>
      <p className="muted">
        The board runs this query again each time you open it, with no model. Dates written in the
        query stay as they are.
      </p>
      <LabelField label="Title" name="title" value={title} />
      <Loaded subject="Your boards" resource={boards}>
        {(found) => <BoardChoice boards={found.boards} />}
      </Loaded>
    </Confirm>
  );
}
