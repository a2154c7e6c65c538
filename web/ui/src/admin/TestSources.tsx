import { LoaderCircle, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";

import { useAction } from "../common/useAction";
import { refreshConnections } from "../server/connections";

export function TestSources(): ReactNode {
  const { run, pending } = useAction(refreshConnections);
  return (
    <button type="button" className="button" aria-busy={pending} onClick={() => run()}>
      {pending ? <LoaderCircle className="spin" /> : <RefreshCw />}
      Test connections
    </button>
  );
}
