import { CircleAlert, CircleCheck } from "lucide-react";
import type { ReactNode } from "react";

import { useStore } from "../common/store";
import { currentToast } from "../common/toast";

export function Toaster(): ReactNode {
  const shown = useStore(currentToast);
  return (
    <div aria-live="polite">
      {shown && (
        <div className="toast">
          {shown.tone === "good" ? (
            <CircleCheck className="good" />
          ) : (
            <CircleAlert className="bad" />
          )}
          <p>{shown.message}</p>
        </div>
      )}
    </div>
  );
}
