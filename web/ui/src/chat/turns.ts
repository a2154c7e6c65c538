/** Arranges a chat's messages the way the page shows them. */
import type {
  Approval,
  ChartSpec,
  Decision,
  Message,
  Result,
  VerifiedQuery,
} from "../server/types";

export type Part = Message["parts"][number];
export type CallPart = Extract<Part, { toolCallId: string }>;
export type StepPart = CallPart | Extract<Part, { type: "reasoning" }>;

export interface Turn {
  question: Message;
  reply?: Message;
}

export type Block =
  // The answer is the text of the last step, and the one that the figures belong to.
  | { kind: "text"; key: string; text: string; isAnswer: boolean }
  | {
      kind: "result";
      key: string;
      title: string;
      result: Result;
      chart?: ChartSpec;
      isSearch?: boolean;
    };

export function turnsOf(messages: Message[]): Turn[] {
  return messages.flatMap((question, index) => {
    if (question.role !== "user") return [];
    const next = messages[index + 1];
    return [{ question, reply: next?.role === "assistant" ? next : undefined }];
  });
}

/** Each step's text, by the index of its first text part. A draft that was superseded has none. */
function textsOf(parts: Part[]): Map<number, string> {
  const texts = new Map<number, string>();
  let first = -1;
  parts.forEach((part, index) => {
    if (part.type === "data-superseded") texts.delete(first);
    if (part.type === "step-start" || part.type === "data-superseded") first = -1;
    if (part.type !== "text") return;
    if (first < 0) first = index;
    texts.set(first, (texts.get(first) ?? "") + part.text);
  });
  return texts;
}

export function textOf(message: Message): string {
  return [...textsOf(message.parts).values()].join("\n\n");
}

/** A text argument of a call, whose input may be partial or malformed. */
export function argumentOf({ input }: CallPart, name: string): string | undefined {
  const value = (input as Record<string, unknown> | null | undefined)?.[name];
  return typeof value === "string" && value.trim() !== "" ? value : undefined;
}

function titleOf(call: CallPart): string {
  return argumentOf(call, "explanation") ?? "Query";
}

function awaitsApproval(call: CallPart): boolean {
  return call.state === "approval-requested" || call.state === "approval-responded";
}

/** A call that awaits approval has a card instead. */
export function stepsOf(parts: Part[]): StepPart[] {
  return parts.filter((part): part is StepPart =>
    "toolCallId" in part
      ? !awaitsApproval(part)
      : part.type === "reasoning" && part.text.trim() !== "",
  );
}

export function approvalsOf({ parts, metadata }: Message): { approval: Approval; title: string }[] {
  return parts.flatMap((part) => {
    if (!("toolCallId" in part) || !awaitsApproval(part)) return [];
    const approval = metadata?.approvals?.find(({ id }) => id === part.approval?.id);
    return approval ? [{ approval, title: titleOf(part) }] : [];
  });
}

/** A paused reply as it goes back to the server. It has no status until the turn ends again. */
export function withDecisions(reply: Message, decisions: Decision[]): Message {
  const parts = reply.parts.map((part): Part => {
    if (!("toolCallId" in part) || part.state !== "approval-requested") return part;
    const decision = decisions.find(({ id }) => id === part.approval.id);
    if (!decision) return part;
    const { id, approved, reason } = decision;
    return { ...part, state: "approval-responded", approval: { id, approved, reason } };
  });
  return { ...reply, parts, metadata: { approvals: reply.metadata?.approvals } };
}

export function resultOf(part: Part): Result | undefined {
  return part.type === "tool-executeSQL" || part.type === "tool-semanticSearch"
    ? part.output
    : undefined;
}

/** A search by meaning cannot be repeated from its statement alone. */
export function isSearch({ type }: Part): boolean {
  return type === "tool-semanticSearch";
}

function chartOf(part: Part): ChartSpec | undefined {
  return part.type === "tool-generateChart" ? part.output : undefined;
}

export function findResult(
  messages: Message[],
  id: string,
): { title: string; result: Result } | undefined {
  const call = messages.flatMap(({ parts }) => parts).findLast((part) => resultOf(part)?.id === id);
  const result = call && resultOf(call);
  return result && "toolCallId" in call ? { title: titleOf(call), result } : undefined;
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
  const lastStep = parts.findLastIndex((part) => part.type === "step-start");
  const texts = textsOf(parts);
  const unplaced = new Set(parts.flatMap((part) => chartOf(part) ?? []));

  return parts.flatMap((part, index): Block[] => {
    const key = String(index);
    const text = texts.get(index);
    if (text?.trim()) return [{ kind: "text", key, text, isAnswer: index > lastStep }];
    const own = resultOf(part);
    if (own && "toolCallId" in part) {
      const chart = [...unplaced].find((candidate) => candidate.result === own.id);
      if (chart) unplaced.delete(chart);
      const title = chart?.title ?? titleOf(part);
      if (!chart && index <= lastRound) return [];
      return [{ kind: "result", key, title, result: own, chart, isSearch: isSearch(part) }];
    }
    const chart = chartOf(part);
    const result = chart && unplaced.has(chart) ? lookUp(chart.result) : undefined;
    return chart && result ? [{ kind: "result", key, title: chart.title, result, chart }] : [];
  });
}

/** A good answer of the model's can become a verified query, if one statement gives all of it. */
export function savableOf({ question, reply }: Turn, blocks: Block[]): VerifiedQuery | undefined {
  const { mode, confidence, verifiedQuery, figures = [] } = reply?.metadata ?? {};
  if (mode !== "model" || verifiedQuery || (confidence !== "high" && confidence !== "medium"))
    return undefined;
  const shown = blocks.filter((block) => block.kind === "result");
  const ids = [...shown.map(({ result }) => result.id), ...figures.flatMap((f) => f.result ?? [])];
  if (!shown[0] || new Set(ids).size > 1) return undefined;
  if (reply?.parts.some(isSearch)) return undefined;
  return { question: textOf(question), sql: shown[0].result.sql, chart: shown[0].chart };
}
