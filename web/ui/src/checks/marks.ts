/**
 * Carries figures from their offsets in Markdown source to the rendered tree. Escapes, entities and
 * emphasis all shift offsets, so each figure is bracketed in the source and found again by its
 * brackets, which are code points that Unicode reserves for a program's own use.
 */
import type { Figure } from "../server/types";

const OPEN = "\ufdd0";
const CLOSE = "\ufdd1";
const BRACKETS = /[\ufdd0\ufdd1]/g;
/** An opening bracket holds the figure's index, between two of its kind. */
const MARKERS = /(\ufdd0\d+\ufdd0|\ufdd1)/;

/** As much of a hast node as is needed here. */
export interface TreeNode {
  type: string;
  tagName?: string;
  value?: string;
  properties?: Record<string, unknown>;
  children?: TreeNode[];
  figure?: Figure;
}

export function bracketFigures(source: string, figures: Figure[]): string {
  const points = Array.from(source.replace(BRACKETS, "\ufffd"));
  let bracketed = "";
  let done = 0;
  figures.forEach(({ text, offset }, index) => {
    const end = offset + Array.from(text).length;
    if (offset < done || points.slice(offset, end).join("") !== text) return;
    // The backslash of "\$5" must stay beside what it escapes.
    const start = offset > done && points[offset - 1] === "\\" ? offset - 1 : offset;
    bracketed += points.slice(done, start).join("");
    bracketed += `${OPEN}${index}${OPEN}${points.slice(start, end).join("")}${CLOSE}`;
    done = end;
  });
  return bracketed + points.slice(done).join("");
}

/** A rehype plugin that turns each bracketed run into a `mark` element with its figure. */
export function markFigures(figures: Figure[]): (tree: TreeNode) => void {
  // A figure can span nodes, as in "**1.2** million".
  let figure: Figure | undefined;

  function split(value: string): TreeNode[] {
    return value.split(MARKERS).flatMap((piece): TreeNode[] => {
      if (MARKERS.test(piece)) {
        figure = piece === CLOSE ? undefined : figures[Number(piece.slice(1, -1))];
        return [];
      }
      if (piece === "") return [];
      const text = { type: "text", value: piece };
      if (!figure) return [text];
      return [{ type: "element", tagName: "mark", properties: {}, children: [text], figure }];
    });
  }

  return function visit(node: TreeNode): void {
    for (const [name, value] of Object.entries(node.properties ?? {})) {
      if (node.properties && typeof value === "string")
        node.properties[name] = value.replace(new RegExp(MARKERS, "g"), "");
    }
    node.children = node.children?.flatMap((child) => {
      if (child.value !== undefined) return split(child.value);
      visit(child);
      return [child];
    });
  };
}
