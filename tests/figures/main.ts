/**
 * Measures the figure checker, and fails if it misses its targets.
 *
 *   node tests/figures/main.ts PROGRAM quick|development|held-out [--errors]
 */
import { Dice } from "./dice.ts";
import { measureFreeForm } from "./free-form.ts";
import { measure, type Tally } from "./generated.ts";
import { phrasings as basic } from "./phrasings-basic.ts";
import { phrasings as comparing } from "./phrasings-comparing.ts";
import { phrasings as heldOut } from "./phrasings-held-out.ts";
import { phrasings as plain } from "./phrasings-plain.ts";
import { phrasings as varied } from "./phrasings-varied.ts";
import { developmentResults, heldOutResults, shopResults } from "./results.ts";

const LEAST_CAUGHT = 0.95;
const MOST_FLAGGED = 0.02;

const development = [...basic, ...comparing, ...varied, ...plain];
const sets = {
  quick: { seed: 1, phrasings: development, results: shopResults, small: 20, large: 60 },
  development: {
    seed: 2,
    phrasings: development,
    results: developmentResults,
    small: 20,
    large: 200,
  },
  "held-out": { seed: 12, phrasings: heldOut, results: heldOutResults, small: 120, large: 280 },
};

const [program, name, option] = process.argv.slice(2);
if (!Object.hasOwn(sets, name)) throw new Error(`Name a set: ${Object.keys(sets).join(", ")}`);

function rate({ hits, of }: Tally): string {
  return `${((100 * hits) / of).toFixed(1)}% (${hits} of ${of})`;
}

async function measureGenerated(set: (typeof sets)["quick" | "development"]): Promise<void> {
  const dice = new Dice(set.seed);
  const asked = await set.results();
  for (const size of ["small", "large"] as const) {
    const chosen = asked.filter(({ result }) => result.rows.length >= 1000 === (size === "large"));
    const score = await measure(program, dice, chosen, set.phrasings, set[size]);
    const caught = Object.values(score.caught).reduce((a, b) => ({
      hits: a.hits + b.hits,
      of: a.of + b.of,
    }));
    if (option === "--errors") console.log(score.errors.join("\n\n"));
    console.log(
      `${score.results} ${size} results, ${score.medianMicroseconds.toFixed(0)} µs an answer`,
    );
    console.log(`  wrong figures caught: ${rate(caught)}`);
    for (const [mistake, tally] of Object.entries(score.caught))
      console.log(`    ${mistake}: ${rate(tally)}`);
    console.log(`  right figures flagged: ${rate(score.flagged)}`);
    console.log(`  right answers with a flag: ${rate(score.answersFlagged)}`);
    if (!(
      caught.hits >= caught.of * LEAST_CAUGHT &&
      score.flagged.hits <= score.flagged.of * MOST_FLAGGED
    ))
      process.exitCode = 1;
  }
}

async function reportFreeForm(file: string, strict: boolean): Promise<void> {
  const { answers, flagged, caught, surprises, missed } = await measureFreeForm(
    program,
    new Dice(4),
    file,
  );
  for (const error of [...surprises, ...(option === "--errors" ? missed : [])]) console.log(error);
  console.log(`${answers} free-form answers`);
  console.log(`  wrong figures caught: ${rate(caught)}`);
  console.log(`  right figures flagged: ${rate(flagged)}`);
  if (strict && surprises.length) process.exitCode = 1;
}

await measureGenerated(sets[name as keyof typeof sets]);
if (name === "held-out") await reportFreeForm("shop-answers-held-out.md", false);
else await reportFreeForm("shop-answers.md", true);
