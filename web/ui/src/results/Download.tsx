import { Download, FileSpreadsheet, FileText, LoaderCircle } from "lucide-react";
import { useState, type ReactNode } from "react";

import { saveFile } from "../common/files";
import { Menu, MenuItem } from "../common/Menu";
import { toastFailure } from "../common/toast";
import { useRole, useWorkspace } from "../common/workspace";
import { fetchExport, type Format, type Subject } from "../server/export";
import type { Shown } from "./ResultMenu";

const FORMATS = [
  { format: "csv", name: "CSV", icon: FileText },
  { format: "xlsx", name: "Excel", icon: FileSpreadsheet },
] as const;

/** Room is left in a file's name for saying that it was cut. */
const LONGEST_TITLE = 50;

/** The user's own chat or tile, if the server keeps this result's statement there. */
export type Origin = { chatId: string } | { tileId: string };

interface Props {
  shown: Shown;
  origin?: Origin;
}

/** The rows that a result shows, in the table's order, for its menu. */
export function DownloadItems({ shown, origin, order }: Props & { order: number[] }): ReactNode {
  const { title, result } = shown;

  async function save(format: Format): Promise<void> {
    const subject: Subject =
      origin && "chatId" in origin && order.every((index, place) => index === place)
        ? { ...origin, resultId: result.id }
        : { result: { ...result, rows: order.map((index) => result.rows[index] ?? []) } };
    const name = result.truncated
      ? `${title.slice(0, LONGEST_TITLE)} first ${order.length} rows`
      : title;
    saveFile(await fetchExport(format, subject), name, format);
  }

  return FORMATS.map(({ format, name, icon }) => (
    <MenuItem key={format} icon={icon} onSelect={() => void save(format).catch(toastFailure)}>
      Download {name}
    </MenuItem>
  ));
}

/** Every row of a result that was cut. It goes on if the user moves to another screen. */
export function DownloadAll({ shown: { title, result }, origin }: Props): ReactNode {
  const { source } = useWorkspace();
  const mayWrite = useRole("editor");
  const [running, setRunning] = useState<AbortController>();
  const subject: Subject =
    origin && "chatId" in origin
      ? { ...origin, resultId: result.id, full: true }
      : (origin ?? { source: source.name, sql: result.sql });

  async function save(format: Format): Promise<void> {
    const controller = new AbortController();
    setRunning(controller);
    try {
      saveFile(await fetchExport(format, subject, controller.signal), title, format);
    } catch (error) {
      if (!controller.signal.aborted) toastFailure(error);
    } finally {
      setRunning(undefined);
    }
  }

  if (!result.truncated || (!origin && !mayWrite)) return null;
  if (running)
    return (
      <button type="button" className="button quiet small" onClick={() => running.abort()}>
        <LoaderCircle className="spin" />
        Cancel download
      </button>
    );
  return (
    <Menu
      label="Download all rows"
      face={
        <>
          <Download />
          Download all rows
        </>
      }
    >
      {FORMATS.map(({ format, name, icon }) => (
        <MenuItem key={format} icon={icon} onSelect={() => void save(format)}>
          All rows as {name}
        </MenuItem>
      ))}
    </Menu>
  );
}
