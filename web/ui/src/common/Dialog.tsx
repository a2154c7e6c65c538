import { useLayoutEffect, useRef, type ReactNode } from "react";
import { createPortal } from "react-dom";

interface Props {
  label: string;
  className: string;
  onClose: () => void;
  /** A stray click beside it would lose what it holds, so that does not close it. */
  keptOpen?: boolean;
  children: ReactNode;
}

/** A modal that is open while mounted. The browser traps focus, and returns it afterwards. */
export function Dialog({ label, className, onClose, keptOpen, children }: Props): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);

  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);

  // Selecting text by dragging past the edge also ends in a click on the dialog.
  const pressed = useRef<EventTarget>(null);

  function closeIfOwn(event: { target: EventTarget }): void {
    if (event.target === ref.current) onClose();
  }

  // The inner element fills the dialog, so a click on the dialog itself is one on its backdrop.
  return createPortal(
    <dialog
      ref={ref}
      className={className}
      aria-label={label}
      onCancel={closeIfOwn}
      onPointerDown={({ target }) => (pressed.current = target)}
      onClick={(event) => !keptOpen && pressed.current === event.target && closeIfOwn(event)}
    >
      <div>{children}</div>
    </dialog>,
    document.body,
  );
}
