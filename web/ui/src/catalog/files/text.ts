/** Between a file as it was saved and the plain text that is edited. */
import { diff } from "@codemirror/merge";

const BOM = "\uFEFF";
const LINE_END = /\r\n?|\n/g;

/** Past the limit a comparison gets coarser, and stays correct. */
export const DIFF_LIMITS = { scanLimit: 5000, timeout: 500 };

export function plainOf(raw: string): string {
  return raw.slice(raw.startsWith(BOM) ? 1 : 0).replace(LINE_END, "\n");
}

/** The text with the old file's byte-order mark. Each line keeps its end; new ones get the first's. */
export function savedLike(raw: string, text: string): string {
  const old = plainOf(raw);
  const ends = raw.match(LINE_END) ?? [];
  let saved = raw.startsWith(BOM) ? BOM : "";
  let at = 0;
  let line = 0;
  const restored = (to: number): string => old.slice(at, to).replace(/\n/g, () => ends[line++]!);

  for (const { fromA, toA, fromB, toB } of diff(old, text, DIFF_LIMITS)) {
    saved += restored(fromA) + text.slice(fromB, toB).replaceAll("\n", ends[0] ?? "\n");
    line += old.slice(fromA, toA).split("\n").length - 1;
    at = toA;
  }
  return saved + restored(old.length);
}
