import type { KeyboardEvent } from "react";

/** Safari ends a composition before the key that ended it arrives, and gives that key this code. */
const COMPOSING_CODE = 229;

/** An input method uses Enter, Escape and the arrows for its own candidates. */
export function isComposing({ nativeEvent, keyCode }: KeyboardEvent): boolean {
  return nativeEvent.isComposing || keyCode === COMPOSING_CODE;
}
