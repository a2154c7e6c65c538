import { useEffect, useRef, useState } from "react";

import { type FileAddress, validateFile } from "../../server/catalogFiles";
import { problemOf } from "../../server/request";
import type { CatalogProblem, Problem } from "../../server/types";

const TYPING_PAUSE_MS = 400;

export interface Verdict {
  /** What was checked. */
  text: string;
  problems?: CatalogProblem[];
  /** Why it could not be. */
  failure?: Problem;
}

/** The server's latest verdict. One check runs at a time, since each may rebuild a large catalog. */
export function useProblems({ source, path }: FileAddress, text: string): Verdict | undefined {
  const [verdict, setVerdict] = useState<Verdict>();
  const queue = useRef(Promise.resolve());

  useEffect(() => {
    let wanted = true;
    async function check(): Promise<void> {
      if (!wanted) return;
      const outcome = await validateFile({ source, path }, text).then(
        (problems) => ({ problems }),
        (error: unknown) => ({ failure: problemOf(error) }),
      );
      if (wanted) setVerdict({ text, ...outcome });
    }
    const timer = setTimeout(
      () => void (queue.current = queue.current.then(check)),
      TYPING_PAUSE_MS,
    );
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [source, path, text]);
  return verdict;
}
