import { useEffect, useState } from "react";

const TYPING_PAUSE_MS = 150;

/** The value once it has stopped changing, so that a search is not sent for each key. */
export function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
