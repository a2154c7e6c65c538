/** Scores Assay and its plain baseline on the defog questions in questions.txt. The arguments go to
 * llama-server. */
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runAssay, startAssay } from "../support/assay.ts";
import { makeFolder, removeFolder } from "../support/folder.ts";
import type { Json } from "../support/json.ts";
import { repository, sharedPath } from "../support/paths.ts";
import { createDatabase } from "../support/postgres.ts";
import type { Environment } from "../support/process.ts";
import { withLlama } from "./llama.ts";

const ARMS = { assay: [], plain: ["--plain"] };
const LIMITS = { ASSAY_MAX_STEPS: "4", ASSAY_MAX_OUTPUT_TOKENS: "160" };
const GRADES = ["right", "wrong", "declined", "failed"];

const output = join(repository, "build/eval");
const questionFile = join(output, "questions.jsonl");

function readLines(path: string): string[] {
  return readFileSync(path, "utf8").trim().split("\n");
}

function resultsFile(db: string, arm: string): string {
  return join(output, `${db}-${arm}.jsonl`);
}

/** Writes the chosen questions to questionFile, and returns their databases. */
function chooseQuestions(): string[] {
  const ids = readLines(join(import.meta.dirname, "questions.txt"));
  const chosen = readLines(sharedPath("data/defog/questions.postgres.jsonl")).filter((line) =>
    ids.includes(JSON.parse(line).id),
  );
  assert.equal(chosen.length, ids.length);
  writeFileSync(questionFile, chosen.join("\n"));
  return [...new Set(chosen.map((line): string => JSON.parse(line).db))];
}

async function scoreDatabase(db: string, model: Environment): Promise<void> {
  const files = [".sql", ".comments.sql"].map((end) =>
    sharedPath(`data/defog/postgres/${db}${end}`),
  );
  const { url } = await createDatabase({ files });
  const options = { home: makeFolder(), env: { ...model, ...LIMITS, DATABASE_URL: url } };
  try {
    const init = await runAssay(["catalog", "init"], options);
    assert.equal(init.status, 0, init.stderr);
    for (const [arm, flags] of Object.entries(ARMS)) {
      console.log(`\n${db}, ${arm}`);
      const args = ["eval", questionFile, "--db", db, "--results", resultsFile(db, arm), ...flags];
      const { child, ended } = startAssay(args, options);
      child.stdout.pipe(process.stdout);
      const { status, stderr } = await ended;
      assert.equal(status, 0, stderr);
    }
  } finally {
    removeFolder(options.home);
  }
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function summarise(databases: string[], arm: string): Record<string, number> {
  const scores = databases.flatMap((db) =>
    readLines(resultsFile(db, arm))
      .slice(1)
      .map((line): Json => JSON.parse(line)),
  );
  const sum = (key: string): number => scores.reduce((total, score) => total + score[key], 0);
  return {
    ...Object.fromEntries(
      GRADES.map((grade) => [grade, scores.filter((score) => score.grade === grade).length]),
    ),
    "median rounds": median(scores.map((score) => score.rounds)),
    "tokens in": sum("inputTokens"),
    cached: sum("cachedInputTokens"),
    out: sum("outputTokens"),
  };
}

removeFolder(output);
mkdirSync(output, { recursive: true });
const databases = chooseQuestions();
await withLlama(process.argv.slice(2), async (model) => {
  for (const db of databases) await scoreDatabase(db, model);
});
console.table(Object.fromEntries(Object.keys(ARMS).map((arm) => [arm, summarise(databases, arm)])));
