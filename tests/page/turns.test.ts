import { expect, test } from "vitest";
import {
  argumentOf,
  blocksOf,
  type CallPart,
  type Part,
  savableOf,
  textOf,
  turnsOf,
} from "../../web/ui/src/chat/turns.ts";
import type { Message } from "../../web/ui/src/server/types.ts";
import { resultOf } from "./results.ts";

const round: Part = { type: "step-start" };
const text = (words: string): Part => ({ type: "text", text: words });
const done = { toolCallId: "call", state: "output-available" } as const;

function query(id: string): Part {
  return {
    ...done,
    type: "tool-executeSQL",
    input: { explanation: `query ${id}` },
    output: resultOf([], [], id),
  };
}

function chart(result: string, title: string): Part {
  return {
    ...done,
    type: "tool-generateChart",
    input: {},
    output: { chartType: "metric", title, y: [], result },
  };
}

function failed(input: unknown): CallPart {
  return {
    type: "tool-executeSQL",
    toolCallId: "call",
    state: "output-error",
    input,
    errorText: "",
  };
}

function shown(...parts: Part[]): string[] {
  return blocksOf(parts, (id) => resultOf([], [], id)).map((block) =>
    block.kind === "text" ? block.text : `${block.result.id}: ${block.title}`,
  );
}

test("a reply shows all its text, and the results of its last round that had any", () => {
  expect(
    shown(
      round,
      text("Looking"),
      query("r1"),
      round,
      query("r2"),
      query("r3"),
      round,
      failed({}),
      text(" "),
      round,
      text("Done"),
    ),
  ).toEqual(["Looking", "r2: query r2", "r3: query r3", "Done"]);
});

test("a chart joins its result, which is shown however early it came", () => {
  expect(shown(round, query("r1"), round, query("r2"), chart("r1", "First"))).toEqual([
    "r1: First",
    "r2: query r2",
  ]);
});

test("a second chart, or one of an earlier turn's result, stands alone", () => {
  expect(shown(query("r2"), chart("r2", "Bars"), chart("r2", "Pie"), chart("r1", "Old"))).toEqual([
    "r2: Bars",
    "r2: Pie",
    "r1: Old",
  ]);
});

test.each([undefined, null, '{"sql": "SEL', 7, [], { sql: { a: 1 } }, { sql: " " }])(
  "the input %j has no statement",
  (input) => {
    expect(argumentOf(failed(input), "sql")).toBeUndefined();
  },
);

test("a question may lack a reply", () => {
  const messages = (["user", "user", "assistant"] as const).map((role, id): Message => ({
    id: `${id}`,
    role,
    parts: [],
  }));
  expect(turnsOf(messages).map(({ question, reply }) => [question.id, reply?.id])).toEqual([
    ["0", undefined],
    ["1", "2"],
  ]);
});

test("a superseded draft is neither shown nor copied, and the last step's text is the answer", () => {
  const superseded: Part = { type: "data-superseded", data: {} };
  const parts = [round, text("Looking"), round, text("Draft"), superseded];
  parts.push(round, text("It is "), { type: "reasoning", text: "Hm" }, text("7"));
  expect(blocksOf(parts, () => undefined)).toMatchObject([
    { text: "Looking", isAnswer: false },
    { text: "It is 7", isAnswer: true },
  ]);
  expect(textOf({ id: "a", role: "assistant", parts })).toBe("Looking\n\nIt is 7");
});

test("only a good answer that rests on one statement can be saved", () => {
  const question: Message = { id: "q", role: "user", parts: [text("Why?")] };
  const savable = (metadata: Message["metadata"], ...parts: Part[]) =>
    savableOf(
      { question, reply: { id: "a", role: "assistant", parts, metadata } },
      blocksOf([round, ...parts], () => undefined),
    );
  const good = { mode: "model", confidence: "high" } as const;
  const cited = { text: "7", status: "supported", offset: 0, result: "r1" } as const;

  expect(savable(good, query("r2"), chart("r2", "Mine"))).toMatchObject({
    question: "Why?",
    chart: { title: "Mine" },
  });
  expect(savable(good, query("r1"), query("r2"))).toBeUndefined();
  expect(savable({ ...good, figures: [cited] }, query("r2"))).toBeUndefined();
  expect(savable({ ...good, confidence: "low" }, query("r2"))).toBeUndefined();
});
