import { Check, Copy } from "lucide-react";
import { useState, type ReactNode } from "react";

const CONFIRMATION_MS = 1500;

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [outcome, setOutcome] = useState<"Copied" | "Select the text to copy it">();

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      // Browsers offer the clipboard only over HTTPS and on localhost.
      setOutcome("Select the text to copy it");
    }
    setTimeout(setOutcome, CONFIRMATION_MS, undefined);
  }

  return (
    <button
      type="button"
      className="button quiet small"
      aria-label={outcome ?? label}
      title={label}
      onClick={() => void copy()}
    >
      {outcome === "Copied" ? <Check /> : <Copy />}
      <span aria-live="polite">{outcome ?? "Copy"}</span>
    </button>
  );
}
