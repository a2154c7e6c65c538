/** Checks freely written answers as they are, and with one figure at a time made wrong. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { check, type Verdict } from "./checker.ts";
import type { Dice } from "./dice.ts";
import { plant } from "./numbers.ts";
import { savedShop } from "./results.ts";

const HEDGE = /(about|roughly|around|nearly|over|under|above|within|than|topped|cleared|~|\d–) ?$/i;

function readAnswers(file: string) {
  const shop = savedShop();
  return readFileSync(join(import.meta.dirname, file), "utf8")
    .split(/^=== /m)
    .slice(1)
    .map((entry) => {
      const [, names, question, marked] = /^(.*?): (.*?)\n(.*)$/s.exec(entry)!;
      const results = names.split(" ").map((name) => shop[name]);
      return { results, question, marked, answers: [marked.replaceAll("†", "")] };
    });
}

/** The answer once for each figure that can be spoilt. Which row it came from is not known. */
function spoil(dice: Dice, answer: string, { figures }: Verdict) {
  const bytes = Buffer.from(answer);
  return figures.flatMap(({ text, offset }) => {
    const before = bytes.subarray(0, offset).toString();
    const parts = /^([-+−]?\$?)(\d{1,3}(?:,\d{3})*(?:\.(\d+))?)([KkM%x×]?)$/.exec(text);
    if (!parts || HEDGE.test(before)) return [];
    const [, prefix, digits, fraction = "", suffix] = parts;
    const style = {
      prefix,
      suffix,
      scale: 1,
      decimals: fraction.length,
      locale: "en-US",
      hedge: "",
    };
    const figure = { value: Number(digits.replaceAll(",", "")), style, rivals: [] };
    const wrong = plant(dice, figure, dice.pick("swapped digits", "near miss", "wrong scale"));
    const after = bytes.subarray(offset + Buffer.byteLength(text)).toString();
    return wrong ? [{ answer: before + wrong + after, offset, change: `${text} as ${wrong}` }] : [];
  });
}

export async function measureFreeForm(program: string, dice: Dice, file: string) {
  const jobs = readAnswers(file);
  const verdicts = (await check(program, jobs)).flat();
  const flagged = { hits: 0, of: 0 };
  const surprises: string[] = [];
  for (const [i, { question, marked }] of jobs.entries()) {
    const flags = verdicts[i].figures.filter(({ supported }) => !supported);
    const known = flags.filter(({ text }) => marked.includes(`${text}†`));
    flagged.hits += flags.length;
    flagged.of += verdicts[i].figures.length;
    if (known.length < flags.length || known.length < marked.split("†").length - 1)
      surprises.push(
        `Wrong verdicts for "${question}": ${flags.map(({ text, how }) => `${text} (${how})`).join(", ")}`,
      );
  }

  const spoilt = jobs.map(({ answers }, i) => spoil(dice, answers[0], verdicts[i]));
  const judged = await check(
    program,
    jobs.map((job, i) => ({ ...job, answers: spoilt[i].map(({ answer }) => answer) })),
  );
  const missed = spoilt.flatMap((versions, i) =>
    versions.flatMap(({ offset, change }, k) => {
      const figure = judged[i][k].figures.find((found) => found.offset === offset);
      return figure?.supported === false
        ? []
        : [`Missed ${change} (${figure?.how}) for "${jobs[i].question}"`];
    }),
  );
  const planted = spoilt.flat().length;
  return {
    answers: jobs.length,
    flagged,
    caught: { hits: planted - missed.length, of: planted },
    surprises,
    missed,
  };
}
