import type { ReactNode } from "react";

import { Dialog } from "./Dialog";
import { Notice } from "./Notice";
import { useAction } from "./useAction";

interface Props {
  title: string;
  /** The label of the button that does it. */
  action: string;
  danger?: boolean;
  wide?: boolean;
  /** A further button, at the start of the footer. */
  aside?: ReactNode;
  /** Is given the named fields among the children. If it fails, the dialog stays and says why. */
  onConfirm: (form: FormData) => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog that asks before it acts: a plain question, or a small form. */
export function Confirm(props: Props): ReactNode {
  const { title, action, danger, wide, aside, onConfirm, onClose, children } = props;
  const { run, pending, problem } = useAction((form: FormData) => onConfirm(form).then(onClose));

  return (
    <Dialog label={title} className={wide ? "sheet wide" : "sheet"} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          run(new FormData(event.currentTarget));
        }}
      >
        <h2>{title}</h2>
        {children}
        {problem && <Notice tone="error" problem={problem} />}
        <footer>
          {aside}
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
          <button
            type="submit"
            className={danger ? "button danger" : "button primary"}
            disabled={pending}
          >
            {action}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
