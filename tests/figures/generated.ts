/** Writes answers about results, plants mistakes in them, and counts what the checker makes of both. */
import { check, type Verdict } from "./checker.ts";
import type { Dice } from "./dice.ts";
import { type Mistake, mistakes, plant, write } from "./numbers.ts";
import type { Asked } from "./results.ts";
import { type Layout, layoutOf, type Part, type Phrasing, Scene, Unsuited } from "./scene.ts";

export interface Tally {
  hits: number;
  of: number;
}

export interface Score {
  results: number;
  caught: Record<Mistake, Tally>;
  /** Flags in answers with no mistake, out of those answers' figures. */
  flagged: Tally;
  answersFlagged: Tally;
  medianMicroseconds: number;
  /** Each mistake missed and each right figure flagged. */
  errors: string[];
}

interface Answer {
  text: string;
  figures: number;
  /** The bytes of the planted figure. */
  planted?: { mistake: Mistake; from: number; to: number };
}

const TRIES = 200;

function compose(dice: Dice, layouts: Layout[], phrasings: Phrasing[]): Part[] {
  const scenes = layouts.map((layout) => new Scene(dice, layout));
  const passages: Part[][] = [];
  const wanted = dice.pick(1, 2, 3);
  for (let i = 0; i < TRIES && passages.length < wanted; i++) {
    try {
      passages.push(dice.pick(...phrasings)(scenes[passages.length % scenes.length]));
    } catch (error) {
      if (!(error instanceof Unsuited)) throw error;
    }
  }
  const isBlock = (parts: Part[] = []) =>
    parts.some((part) => typeof part === "string" && part.includes("\n"));
  return passages.flatMap((parts, i) => [
    ...parts,
    isBlock(parts) || isBlock(passages[i + 1]) ? "\n\n" : dice.pick(" ", "\n\n"),
  ]);
}

function render(parts: Part[]): string {
  return parts
    .map((part) =>
      typeof part === "string" ? part : part.style.hedge + write(part.value, part.style),
    )
    .join("");
}

function withMistake(dice: Dice, parts: Part[], mistake: Mistake): Answer[] {
  for (const [at, part] of dice.shuffled([...parts.entries()])) {
    const wrong = typeof part === "string" ? undefined : plant(dice, part, mistake);
    if (!wrong) continue;
    const before = render(parts.slice(0, at));
    const from = Buffer.byteLength(before);
    const planted = { mistake, from, to: from + Buffer.byteLength(wrong) };
    return [{ text: before + wrong + render(parts.slice(at + 1)), figures: 0, planted }];
  }
  return [];
}

function answersFor(dice: Dice, layouts: Layout[], phrasings: Phrasing[], count: number): Answer[] {
  return Array.from({ length: count }, () => compose(dice, layouts, phrasings)).flatMap((parts) => [
    { text: render(parts), figures: parts.filter((part) => typeof part !== "string").length },
    ...mistakes.flatMap((mistake) => withMistake(dice, parts, mistake)),
  ]);
}

function flagsOf(verdict: Verdict): Verdict["figures"] {
  return verdict.figures.filter((figure) => !figure.supported);
}

export async function measure(
  program: string,
  dice: Dice,
  asked: Asked[],
  phrasings: Phrasing[],
  answersEach: number,
): Promise<Score> {
  const jobs = asked.flatMap(({ question, result, also }) => {
    const results = also ? [result, also] : [result];
    const layouts = results.flatMap((each) => layoutOf(each) ?? []);
    return layouts.length
      ? [{ question, results, answers: answersFor(dice, layouts, phrasings, answersEach) }]
      : [];
  });
  const verdicts = await check(
    program,
    jobs.map(({ question, results, answers }) => ({
      question,
      results,
      answers: answers.map(({ text }) => text),
    })),
  );
  const judged = jobs.flatMap(({ answers }, i) =>
    answers.map((answer, k) => ({ ...answer, verdict: verdicts[i][k] })),
  );
  const right = judged.filter(({ planted }) => !planted);
  const errors = right.flatMap(({ text, verdict }) =>
    flagsOf(verdict).map((flag) => `flagged ${flag.text} (${flag.how}) in:\n${text.trim()}`),
  );
  const flagged = { hits: errors.length, of: right.reduce((sum, { figures }) => sum + figures, 0) };

  // Not every answer can take every mistake, so each kind is cut down to the rarest.
  const kinds = mistakes.map((mistake) =>
    judged.filter(({ planted }) => planted?.mistake === mistake),
  );
  const each = Math.min(...kinds.map((kind) => kind.length));
  const caught = {} as Score["caught"];
  for (const [i, mistake] of mistakes.entries()) {
    caught[mistake] = { hits: 0, of: each };
    for (const { text, planted, verdict } of dice.shuffled(kinds[i]).slice(0, each)) {
      const figure = verdict.figures.find(
        ({ offset, text }) =>
          offset < planted!.to && offset + Buffer.byteLength(text) > planted!.from,
      );
      if (figure && !figure.supported) caught[mistake].hits++;
      else
        errors.push(
          `missed ${mistake}: ${figure?.text} at ${planted!.from} (${figure?.how}) in:\n${text.trim()}`,
        );
    }
  }

  const times = right.map(({ verdict }) => verdict.nanoseconds / 1000).sort((a, b) => a - b);
  return {
    results: jobs.length,
    caught,
    flagged,
    answersFlagged: {
      hits: right.filter(({ verdict }) => flagsOf(verdict).length).length,
      of: right.length,
    },
    medianMicroseconds: times[times.length >> 1],
    errors,
  };
}
