import { navigate } from "../common/route";
import { Store } from "../common/store";
import type { SavedChart } from "../server/boards";
import { withQuery } from "../server/request";

export interface Opening {
  sql: string;
  title?: string;
  chart?: SavedChart;
}

/** Not in the address: a statement can be too long for one, and no link should run SQL. */
export const nextOpening = new Store<Opening | undefined>(undefined);

export function openInWorkbench(source: string, opening: Opening): void {
  nextOpening.set(opening);
  navigate(withQuery("/workbench", { source }));
}
