import { LoaderCircle, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";

import type { Resource } from "../server/request";

export function Rerun<T>({ label, resource }: { label: string; resource: Resource<T> }): ReactNode {
  const { isValidating, mutate } = resource;
  return (
    <button
      type="button"
      className="button small"
      disabled={isValidating}
      onClick={() => void mutate()}
    >
      {isValidating ? <LoaderCircle className="spin" /> : <RefreshCw />}
      {label}
    </button>
  );
}
