import { ScanEye, Table2 } from "lucide-react";
import type { ReactNode } from "react";

export function TableIcon({ table }: { table: { view: boolean } }): ReactNode {
  return table.view ? <ScanEye role="img" aria-label="View" /> : <Table2 />;
}
