import type { LucideIcon } from "lucide-react";
import { useState, type ComponentProps, type ReactNode } from "react";

import { Confirm } from "./Confirm";
import { MenuItem } from "./Menu";

type Props = Omit<ComponentProps<typeof Confirm>, "onClose"> & { icon: LucideIcon; label: string };

/** A menu's item that asks before it acts. */
export function ConfirmItem({ icon, label, ...dialog }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <MenuItem icon={icon} danger={dialog.danger} onSelect={() => setOpen(true)}>
        {label}
      </MenuItem>
      {open && <Confirm {...dialog} onClose={() => setOpen(false)} />}
    </>
  );
}
