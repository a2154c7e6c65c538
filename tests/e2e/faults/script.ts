/** The model of a trial: a command, a query, then the answer, with a stop on the way if asked. */
import {
  type Breakdown,
  commandCall,
  type ModelRequest,
  type Reply,
  sqlCall,
} from "../../support/model.ts";

/** In the order in which turns are brought to them, so that no hold blocks a later turn's way. */
export const STAGES = [
  "during-a-query",
  "between-rounds",
  "during-a-command",
  "before-the-first-byte",
  "mid-text",
  "mid-call",
  "while-storing",
] as const;

export type Stage = (typeof STAGES)[number];

export const ANSWER = "That is all.";

const ROUNDS: Reply[] = [
  { text: ["Let me ", "look."], calls: [commandCall("ls")] },
  { calls: [sqlCall("SELECT count(*) AS n FROM orders")] },
  { text: ANSWER },
];

const STOPS: Record<string, { round: number; at: "start" | "text" | "call" } | undefined> = {
  "before-the-first-byte": { round: 0, at: "start" },
  "mid-text": { round: 0, at: "text" },
  "mid-call": { round: 0, at: "call" },
  "between-rounds": { round: 1, at: "start" },
  "while-storing": { round: 2, at: "start" },
};

export function questionFor(name: string): string {
  return `Turn <${name}>?`;
}

function roundOf({ results, entries }: ModelRequest): number {
  if (results.length === 0) return 0;
  return entries.findLast((entry) => entry.kind === "call")!.name === "executeCommand" ? 1 : 2;
}

export class Script {
  /** The stages at which a reply has stopped. */
  readonly reached = new Set<string>();
  /** While this is set, every reply breaks down so. */
  breakdown?: Breakdown;
  /** While this is set, every new request is answered with it. */
  refusal?: Reply["fail"];

  readonly storing = Promise.withResolvers<void>();
  readonly others = Promise.withResolvers<void>();

  reply = (request: ModelRequest): Reply => {
    // Earlier questions may come first, as a recap.
    const name = [...request.question.matchAll(/<([a-z-]+)>\?/g)].at(-1)![1];
    const round = name === "while-storing" ? 2 : roundOf(request);
    const stop = STOPS[name]?.round === round ? STOPS[name] : undefined;

    const pause = async () => {
      if (stop) {
        this.reached.add(name);
        await (name === "while-storing" ? this.storing : this.others).promise;
      }
      return this.breakdown;
    };
    return {
      ...ROUNDS[round],
      fail: this.refusal,
      interrupt: { at: stop?.at ?? "start", with: pause },
    };
  };
}
