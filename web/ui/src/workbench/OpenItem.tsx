import { SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";

import { MenuItem } from "../common/Menu";
import { useRole, useWorkspace } from "../common/workspace";
import { type Opening, openInWorkbench } from "./opening";

/** "Open in workbench", for a menu. Viewers are not offered it. */
export function OpenItem(opening: Opening): ReactNode {
  const { source } = useWorkspace();
  return (
    useRole("editor") && (
      <MenuItem icon={SquareTerminal} onSelect={() => openInWorkbench(source.name, opening)}>
        Open in workbench
      </MenuItem>
    )
  );
}
