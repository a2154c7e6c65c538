import { problemOf } from "../server/request";
import { Store } from "./store";

const SHOWN_MS = { good: 4000, bad: 10_000 };

interface Toast {
  tone: keyof typeof SHOWN_MS;
  message: string;
}

export const currentToast = new Store<Toast | undefined>(undefined);

/** Says for a moment that something was done. */
export function toast(message: string, tone: Toast["tone"] = "good"): void {
  const shown = { tone, message };
  currentToast.set(shown);
  setTimeout(() => currentToast.get() === shown && currentToast.set(undefined), SHOWN_MS[tone]);
}

/** For the failure of an action that has no place of its own to report it. */
export function toastFailure(error: unknown): void {
  const { message, hint } = problemOf(error);
  toast(hint ? `${message}\n${hint}` : message, "bad");
}
