/** Arranges a chat's messages the way the page shows them. */
import type { ChartSpec, Message, Result } from "../server/types";

export type Part = Message["parts"][number];
export type CallPart = Extract<Part, { toolCallId: string }>;
export type StepPart = CallPart | Extract<Part, { type: "reasoning" }>;

export interface Turn {
  question: Message;
  reply?: Message;
}

export type Block =
  | { kind: "text"; key: string; text: string }
  | { kind: "result"; key: string; title: string; result: Result; chart?: ChartSpec };

export function turnsOf(messages: Message[]): Turn[] {
  return messages.flatMap((question, index) => {
    if (question.role !== "user") return [];
    const next = messages[index + 1];
    return [{ question, reply: next?.role === "assistant" ? next : undefined }];
  });
}

export function textOf(message: Message): string {
  return message.parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n\n");
}

/** A text argument of a call, whose input may be partial or malformed. */
export function argumentOf({ input }: CallPart, name: string): string | undefined {
  const value = (input as Record<string, unknown> | null | undefined)?.[name];
  return typeof value === "string" && value.trim() !== "" ? value : undefined;
}

export function stepsOf(parts: Part[]): StepPart[] {
  return parts.filter(
    (part): part is StepPart =>
      "toolCallId" in part || (part.type === "reasoning" && part.text.trim() !== ""),
  );
}

export function resultOf(part: Part): Result | undefined {
  return part.type === "tool-executeSQL" ? part.output : undefined;
}

function chartOf(part: Part): ChartSpec | undefined {
  return part.type === "tool-generateChart" ? part.output : undefined;
}

export function findResult(messages: Message[], id: string): Result | undefined {
  return messages
    .flatMap(({ parts }) => parts.map(resultOf))
    .findLast((result) => result?.id === id);
}

/**
 * What a reply shows outside its steps, in order: its text, its charts, and the results of the last
 * round that had any. The other results were exploration, and stay inside their steps.
 */
export function blocksOf(parts: Part[], lookUp: (id: string) => Result | undefined): Block[] {
  const lastResult = parts.findLastIndex(resultOf);
  const lastRound = parts.findLastIndex(
    (part, index) => part.type === "step-start" && index < lastResult,
  );
  const unplaced = new Set(parts.flatMap((part) => chartOf(part) ?? []));

  return parts.flatMap((part, index): Block[] => {
    const key = String(index);
    if (part.type === "text") {
      return part.text.trim() ? [{ kind: "text", key, text: part.text }] : [];
    }
    if (part.type === "tool-executeSQL" && part.output) {
      const result = part.output;
      const chart = [...unplaced].find((candidate) => candidate.result === result.id);
      if (chart) unplaced.delete(chart);
      const title = chart?.title ?? argumentOf(part, "explanation") ?? "Result";
      return chart || index > lastRound ? [{ kind: "result", key, title, result, chart }] : [];
    }
    const chart = chartOf(part);
    const result = chart && unplaced.has(chart) ? lookUp(chart.result) : undefined;
    return chart && result ? [{ kind: "result", key, title: chart.title, result, chart }] : [];
  });
}
