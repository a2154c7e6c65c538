import { ListChecks, X } from "lucide-react";
import { useState, type ReactNode } from "react";

import { countOf } from "../common/format";
import { Link } from "../common/Link";
import { useChecks } from "../server/setup";

const STORAGE_KEY = "assay-setup-dismissed";

/** What a new installation lacks. Warnings that it can live with are not worth a reminder. */
const ESSENTIALS = ["database", "model", "administrator"];

function Reminder({ onDismiss }: { onDismiss: () => void }): ReactNode {
  const { data } = useChecks();
  const left = data?.checks.filter(
    ({ name, status }) => status === "warning" && ESSENTIALS.includes(name),
  );
  if (!left?.length) return null;
  return (
    <div className="setup-reminder">
      <Link href="/admin" className="fact-row">
        <ListChecks />
        <span className="fact">
          <span>Finish setting up</span>
          <small>{countOf(left.length, "step")} left</small>
        </span>
      </Link>
      <button
        type="button"
        className="button quiet small icon"
        aria-label="Hide this reminder"
        onClick={onDismiss}
      >
        <X />
      </button>
    </div>
  );
}

export function SetupReminder(): ReactNode {
  const [dismissed, setDismissed] = useState(localStorage.getItem(STORAGE_KEY) !== null);

  function dismiss(): void {
    localStorage.setItem(STORAGE_KEY, "true");
    setDismissed(true);
  }

  return !dismissed && <Reminder onDismiss={dismiss} />;
}
