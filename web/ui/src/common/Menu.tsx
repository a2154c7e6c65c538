import { Ellipsis, type LucideIcon } from "lucide-react";
import { useId, useState, type KeyboardEvent, type ReactNode, type ToggleEvent } from "react";

function itemsOf(menu: Element): HTMLElement[] {
  return [...menu.querySelectorAll<HTMLElement>("[role=menuitem]:enabled")];
}

function moveFocus(event: KeyboardEvent): void {
  const items = itemsOf(event.currentTarget);
  const at = items.indexOf(event.target as HTMLElement);
  const next = { ArrowDown: (at + 1) % items.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
  // Keys also bubble here from a dialog that an item opened.
  if (at < 0 || next === undefined) return;
  event.preventDefault();
  items.at(next)?.focus();
}

interface Props {
  label: string;
  /** What the button shows and is named by, in place of three dots and the label. */
  face?: ReactNode;
  className?: string;
  children: ReactNode;
}

/** Its items stay mounted while it is closed, so an item can own the dialog that it opens. */
export function Menu({ label, face, className, children }: Props): ReactNode {
  const id = useId();
  const [used, setUsed] = useState(false);

  function onToggle({ newState, currentTarget, target }: ToggleEvent<HTMLElement>): void {
    if (newState === "open" && target === currentTarget) itemsOf(currentTarget)[0]?.focus();
  }

  return (
    <>
      <button
        type="button"
        className={className ?? `button quiet small${face ? "" : " icon"}`}
        aria-label={face ? undefined : label}
        aria-haspopup="menu"
        popoverTarget={id}
        onClick={() => setUsed(true)}
      >
        {face ?? <Ellipsis />}
      </button>
      <div
        id={id}
        popover="auto"
        role="menu"
        className="menu"
        aria-label={label}
        onToggle={onToggle}
        onKeyDown={moveFocus}
      >
        {used && children}
      </div>
    </>
  );
}

interface ItemProps {
  icon?: LucideIcon;
  danger?: boolean;
  disabled?: boolean;
  onSelect: () => void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, danger, onSelect, ...rest }: ItemProps): ReactNode {
  return (
    <button
      type="button"
      role="menuitem"
      className={danger ? "bad" : undefined}
      disabled={rest.disabled}
      onClick={({ currentTarget }) => {
        currentTarget.closest<HTMLElement>("[popover]")?.hidePopover();
        onSelect();
      }}
    >
      {Icon && <Icon />}
      {rest.children}
    </button>
  );
}
