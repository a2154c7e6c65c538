import { Copy, Image } from "lucide-react";
import type { ReactNode } from "react";

import { countOf } from "../common/format";
import { Menu, MenuItem } from "../common/Menu";
import { toast, toastFailure } from "../common/toast";
import type { ChartSpec, Result } from "../server/types";
import { toTabSeparated } from "./clipboard";
import { DownloadItems, type Origin } from "./Download";

/** What a result view shows now, after the user's changes. Its source is `useWorkspace`'s. */
export interface Shown {
  title: string;
  result: Result;
  chart?: ChartSpec;
}

interface Props {
  shown: Shown;
  origin?: Origin;
  /** The rows' indexes, as the table is sorted. */
  order: number[];
  /** The element that holds the chart. */
  view: HTMLElement | null;
  children: ReactNode;
}

/** What can be done with any result. */
export function ResultMenu({ shown, origin, order, view, children }: Props): ReactNode {
  const { result, chart } = shown;

  async function copy(): Promise<void> {
    if (!isSecureContext)
      throw new Error("Browsers allow copying only over HTTPS or on localhost.");
    const rows = order.map((index) => result.rows[index] ?? []);
    await navigator.clipboard.writeText(toTabSeparated(result.columns, rows));
    toast(`Copied ${result.truncated ? "the first " : ""}${countOf(rows.length, "row")}`);
  }

  async function save(format: "png" | "svg"): Promise<void> {
    const { savePicture } = await import("../charts/picture");
    const figure = view?.querySelector("figure");
    if (figure && chart) await savePicture(figure, chart.title, format);
  }

  return (
    <Menu label="Result actions">
      <MenuItem icon={Copy} onSelect={() => void copy().catch(toastFailure)}>
        Copy rows
      </MenuItem>
      <DownloadItems shown={shown} origin={origin} order={order} />
      {chart &&
        (["png", "svg"] as const).map((format) => (
          <MenuItem
            key={format}
            icon={Image}
            onSelect={() => void save(format).catch(toastFailure)}
          >
            Save chart as {format.toUpperCase()}
          </MenuItem>
        ))}
      {children}
    </Menu>
  );
}
