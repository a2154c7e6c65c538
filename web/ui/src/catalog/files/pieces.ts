/** Joins two versions of a text, line by line. */
import { diff } from "@codemirror/merge";

import { DIFF_LIMITS } from "./text";

export interface Clash {
  mine: string;
  theirs: string;
}

export type Choice = keyof Clash | "both";

/** Whole lines, each with its line end: settled, or for a person to choose. */
export type Piece = string | Clash;

/** Replaces a range of the base's lines. */
interface Change {
  side: keyof Clash;
  from: number;
  to: number;
  text: string;
}

const FIRST_SURROGATE = 0xd800;

/** Each with a line end, the last included. */
function linesOf(text: string): string[] {
  return text.split("\n").map((line) => `${line}\n`);
}

/** The library compares characters, so each line that both texts have is given one. */
function changesOf(side: keyof Clash, base: string[], lines: string[]): Change[] {
  const present = new Set(lines);
  const shared = [...new Set(base.filter((line) => present.has(line)))].slice(
    0,
    FIRST_SURROGATE - 2,
  );
  const codes = new Map(shared.map((line, index) => [line, String.fromCharCode(index + 2)]));
  const spell = (some: string[], unshared: string): string =>
    some.map((line) => codes.get(line) ?? unshared).join("");

  return diff(spell(base, "\0"), spell(lines, "\x01"), DIFF_LIMITS).map(
    ({ fromA, toA, fromB, toB }) => ({
      side,
      from: fromA,
      to: toA,
      text: lines.slice(fromB, toB).join(""),
    }),
  );
}

interface Run {
  from: number;
  to: number;
  changes: Change[];
}

/** Changes that overlap or touch go together. */
function runsOf(changes: Change[]): Run[] {
  const runs: Run[] = [];
  for (const change of changes.toSorted((a, b) => a.from - b.from)) {
    const last = runs.at(-1);
    if (last && change.from <= last.to) {
      last.to = Math.max(last.to, change.to);
      last.changes.push(change);
    } else runs.push({ from: change.from, to: change.to, changes: [change] });
  }
  return runs;
}

function textOf(side: keyof Clash, base: string[], run: Run): string {
  let text = "";
  let at = run.from;
  for (const change of run.changes.filter((one) => one.side === side)) {
    text += base.slice(at, change.from).join("") + change.text;
    at = change.to;
  }
  return text + base.slice(at, run.to).join("");
}

/** What only one side changed since their ancestor is settled. Without one, every difference clashes. */
export function piecesOf(texts: Clash, ancestor?: string): Piece[] {
  const base = linesOf(ancestor ?? texts.theirs);
  const pieces: Piece[] = [];
  let at = 0;

  for (const run of runsOf([
    ...changesOf("mine", base, linesOf(texts.mine)),
    ...changesOf("theirs", base, linesOf(texts.theirs)),
  ])) {
    const [mine, theirs] = [textOf("mine", base, run), textOf("theirs", base, run)];
    const before = ancestor === undefined ? undefined : base.slice(run.from, run.to).join("");
    pieces.push(base.slice(at, run.from).join(""));
    if (mine === theirs || theirs === before) pieces.push(mine);
    else pieces.push(mine === before ? theirs : { mine, theirs });
    at = run.to;
  }
  return [...pieces, base.slice(at).join("")];
}

/** `choices` goes by the index of each clash among the pieces. One that has none keeps both. */
export function joinPieces(pieces: Piece[], choices: Partial<Record<number, Choice>> = {}): string {
  const texts = pieces.map((piece, index) => {
    const choice = choices[index] ?? "both";
    if (typeof piece === "string") return piece;
    return choice === "both" ? piece.theirs + piece.mine : piece[choice];
  });
  return texts.join("").slice(0, -1);
}
