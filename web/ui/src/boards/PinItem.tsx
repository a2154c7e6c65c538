import { Pin } from "lucide-react";
import { lazy, Suspense, useState, type ReactNode } from "react";

import { Boundary } from "../common/Boundary";
import { MenuItem } from "../common/Menu";
import { useRole, useWorkspace } from "../common/workspace";
import type { Shown } from "../results/ResultMenu";

const PinDialog = lazy(() => import("./PinDialog"));

interface Props {
  shown: Shown;
  /** The user's own chat, if the server has stored this result in it. */
  chatId?: string;
}

/** "Pin to a board", for a result's menu. A viewer can pin only what their chat has stored. */
export function PinItem({ shown, chatId }: Props): ReactNode {
  const { source } = useWorkspace();
  const mayWrite = useRole("editor");
  const [open, setOpen] = useState(false);
  const { id: resultId, sql } = shown.result;
  const origin = chatId ? { chatId, resultId } : { source: source.name, sql };

  if (!chatId && !mayWrite) return null;
  return (
    <>
      <MenuItem icon={Pin} onSelect={() => setOpen(true)}>
        Pin to a board
      </MenuItem>
      {open && (
        <Boundary subject="The dialog">
          <Suspense>
            <PinDialog shown={shown} origin={origin} onClose={() => setOpen(false)} />
          </Suspense>
        </Boundary>
      )}
    </>
  );
}
