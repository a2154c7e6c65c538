import { expect, test } from "vitest";
import { bracketFigures, markFigures, type TreeNode } from "../../web/ui/src/checks/marks.ts";
import type { Figure } from "../../web/ui/src/server/types.ts";

const figure = (text: string, offset: number): Figure => ({ text, offset, status: "supported" });

function draw({ value, children = [], figure }: TreeNode): string {
  const inside = value ?? children.map(draw).join("");
  return figure ? `[${inside}@${figure.offset}]` : inside;
}

/** Stands in for the parser, which makes a node of each run between asterisks. */
function marked(source: string, ...figures: Figure[]): string {
  const runs = bracketFigures(source, figures).split("**");
  const tree = { type: "root", children: runs.map((value) => ({ type: "text", value })) };
  markFigures(figures)(tree);
  return draw(tree);
}

test("offsets count code points, and tell equal texts apart", () => {
  expect(marked("🎉 12 of 12", figure("12", 8))).toBe("🎉 12 of [12@8]");
});

test("a figure can span emphasis", () => {
  expect(marked("**1.2** million sold", figure("1.2** million", 2))).toBe(
    "[1.2@2][ million@2] sold",
  );
});

test("an escape stays with its character", () => {
  expect(marked("a \\$5", figure("$5", 3))).toBe("a [\\$5@3]");
});

test("a figure that is not at its offset marks nothing", () => {
  expect(marked("12 and 34", figure("34", 0), figure("34", 7))).toBe("12 and [34@7]");
});

test("brackets in the model's own text mark nothing", () => {
  expect(marked("\ufdd00\ufdd09\ufdd1 7", figure("7", 6))).toBe("\ufffd0\ufffd9\ufffd [7@6]");
});
