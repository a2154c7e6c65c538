import { useState } from "react";

import { problemOf } from "../server/request";
import type { Problem } from "../server/types";

interface Action<Args extends unknown[]> {
  run: (...args: Args) => void;
  pending: boolean;
  /** Why the last run failed. */
  problem?: Problem;
}

/** Follows a request that the user starts. Unlike a form's action, it leaves what they typed. */
export function useAction<Args extends unknown[]>(
  act: (...args: Args) => Promise<unknown>,
): Action<Args> {
  const [state, setState] = useState<Omit<Action<Args>, "run">>({ pending: false });

  function run(...args: Args): void {
    if (state.pending) return;
    setState({ pending: true });
    act(...args).then(
      () => setState({ pending: false }),
      (error: unknown) => setState({ pending: false, problem: problemOf(error) }),
    );
  }

  return { ...state, run };
}
