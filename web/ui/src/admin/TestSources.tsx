import { LoaderCircle, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";

import { toast, toastFailure } from "../common/toast";
import { useAction } from "../common/useAction";
import { testConnections } from "../server/connections";

async function test(): Promise<void> {
  const down = (await testConnections()).filter(({ ok }) => !ok).map(({ name }) => name);
  if (down.length > 0) toast(`Assay cannot use ${down.join(", ")}.`, "bad");
  else toast("Every source answered.");
}

export function TestSources(): ReactNode {
  const { run, pending } = useAction(() => test().catch(toastFailure));
  return (
    <button type="button" className="button" aria-busy={pending} onClick={() => run()}>
      {pending ? <LoaderCircle className="spin" /> : <RefreshCw />}
      Test connections
    </button>
  );
}
