import { useEffect, useState } from "react";

import { runTile, type TileRun } from "../server/boards";
import { problemOf } from "../server/request";
import type { Problem } from "../server/types";

/** Leaves some of the browser's six connections, and of the database's, to everything else. */
const AT_ONCE = 4;

const underWay = new Set<Promise<unknown>>();

async function runInTurn(id: string, signal: AbortSignal): Promise<TileRun> {
  while (underWay.size >= AT_ONCE) await Promise.race(underWay);
  const run = runTile(id, signal);
  const ended: Promise<unknown> = Promise.allSettled([run]).then(() => underWay.delete(ended));
  underWay.add(ended);
  return run;
}

interface Outcome {
  run?: TileRun;
  problem?: Problem;
}

/** Runs a tile now, and again in each new round. The last outcome stays until the next is there. */
export function useTileRun(id: string, round: number): Outcome & { running: boolean } {
  const [last, setLast] = useState<Outcome & { round: number }>();

  useEffect(() => {
    const controller = new AbortController();
    const settle = (outcome: Outcome): void => {
      if (!controller.signal.aborted) setLast({ ...outcome, round });
    };
    runInTurn(id, controller.signal).then(
      (run) => settle({ run }),
      (error: unknown) => settle({ problem: problemOf(error) }),
    );
    return () => controller.abort();
  }, [id, round]);

  return { ...last, running: last?.round !== round };
}
