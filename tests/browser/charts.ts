/** Ways to look at a drawn chart. */
import type { Locator } from "@playwright/test";

export const XY = { x: "x", y: ["y"] };

export const ticks = (turn: Locator, axis: "x" | "y") =>
  turn.locator(`.recharts-${axis}Axis-tick-labels text`);
export const bars = (turn: Locator) => turn.locator(".recharts-bar-rectangle path");

export function boxesOf(shapes: Locator): Promise<DOMRect[]> {
  return shapes.evaluateAll((all) => all.map((shape) => shape.getBoundingClientRect().toJSON()));
}

export async function countColors(shapes: Locator): Promise<number> {
  return new Set(
    await shapes.evaluateAll((all) => all.map((shape) => getComputedStyle(shape).fill)),
  ).size;
}
