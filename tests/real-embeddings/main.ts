/** Semantic search with a real model, through the store's index and through pgvector. */
import assert from "node:assert/strict";
import { runAssay, type Server, startServer } from "../support/assay.ts";
import { openChat, partsOf, say } from "../support/chat.ts";
import { makeFolder, removeFolder } from "../support/folder.ts";
import type { Json } from "../support/json.ts";
import { startModel } from "../support/model.ts";
import { createDatabase, type Database } from "../support/postgres.ts";
import { type EmbeddingSettings, MODEL, withMiniLm } from "./minilm.ts";

/** A review, and a search that should find it although they share no telling word. */
const PAIRS = [
  ["The parcel turned up three weeks after the promised date.", "late delivery"],
  ["It stopped charging after two days and will not switch on.", "dead battery"],
  ["They billed my card twice for one order.", "duplicate payment"],
  ["The sleeves are far too tight; I needed a larger one.", "wrong clothing size"],
  ["Our puppy adores this and chews it all day.", "dog toy"],
  ["Nobody on the helpline ever picked up the phone.", "unanswered support calls"],
  ["Rich aroma and a smooth espresso every morning.", "good coffee"],
  // Too long for the model's 512 tokens even as one passage, with what matters at the very end.
  [`${"1,2;".repeat(250)}\nThe tent leaked all night in the rain.`, "camping gear not waterproof"],
] as const;
const SHORT = PAIRS.slice(0, -1);

const tableFile = (name: string, extra = "") => `name: ${name}
columns:
  - {name: id, primary_key: true}
  - {name: body${extra}}
`;
const pgvector = (model: string) => `, embedding_column: vec, embedding_model: ${model}`;
const CATALOG = {
  "semantic-catalog/tables/reviews.yaml": tableFile("reviews"),
  "semantic-catalog/tables/vectors.yaml": tableFile("vectors", pgvector(MODEL)),
  "semantic-catalog/tables/crowd.yaml": tableFile("crowd", pgvector(MODEL)),
  "semantic-catalog/tables/tiny.yaml": tableFile("tiny", pgvector(MODEL)),
  "semantic-catalog/tables/foreign.yaml": tableFile("other", pgvector("another-model")),
};

/** The reader sees 7 of crowd's rows. The others copy the first one's vector, give or take. */
async function makeDatabase({ ASSAY_EMBEDDING_URL }: EmbeddingSettings): Promise<Database> {
  const response = await fetch(`${ASSAY_EMBEDDING_URL}/embeddings`, {
    method: "POST",
    body: JSON.stringify({ input: SHORT.map(([review]) => review) }),
  });
  const { data }: Json = await response.json();
  const rows = SHORT.map(([review], i) => `(${i}, '${review}', '[${data[i].embedding}]')`);
  return createDatabase({
    sql: `CREATE EXTENSION vector;
      CREATE TABLE reviews (id int PRIMARY KEY, body text);
      INSERT INTO reviews VALUES ${PAIRS.map(([review], i) => `(${i}, '${review}')`).join()};
      CREATE TABLE vectors (id int PRIMARY KEY, body text, vec vector(384));
      INSERT INTO vectors VALUES ${rows.join()}, (99, 'no vector', NULL);
      CREATE TABLE other AS TABLE vectors;
      CREATE TABLE tiny AS SELECT 1 AS id, 'x' AS body, '[1,2,3]'::vector AS vec;
      CREATE TABLE crowd AS TABLE vectors;
      INSERT INTO crowd SELECT i, 'unseen', vec + ARRAY(
          SELECT random() / 100 FROM generate_series(i, i + 383))::vector
        FROM vectors, generate_series(100, 600) i WHERE id = 0;
      CREATE INDEX ON crowd USING hnsw (vec vector_cosine_ops);
      ALTER TABLE crowd ENABLE ROW LEVEL SECURITY;
      CREATE POLICY few ON crowd USING (id < 100);
      CREATE ROLE reader LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader;
      ALTER ROLE reader SET enable_seqscan = off;`,
  });
}

const model = await startModel();

async function search(server: Server, table: string, text: string, k = 3): Promise<Json> {
  const input = { explanation: "Searching", table, column: "body", text, k };
  model.enqueue({ calls: [{ name: "semanticSearch", input }] }, { text: "Done." });
  const [part] = partsOf(await say(openChat(server), text), "tool-semanticSearch");
  return part.output?.rows ?? part.errorText;
}

async function checkSearches(server: Server): Promise<void> {
  let widestGap = 0;
  for (const [id, [, text]] of PAIRS.entries()) {
    const [stored] = await search(server, "reviews", text);
    assert.equal(stored[0], String(id), `"${text}" in the store's index`);
    if (id === SHORT.length) continue;
    const [exact] = await search(server, "vectors", text);
    assert.equal(exact[0], String(id), `"${text}" through pgvector`);
    widestGap = Math.max(widestGap, Math.abs(stored[2] - exact[2]));
  }
  // Vague enough that the model's choice is open, but both ways must make the same one.
  const [[stored], [exact]] = [
    await search(server, "reviews", "poor customer support"),
    await search(server, "vectors", "poor customer support"),
  ];
  assert.equal(stored[0], exact[0]);
  assert(widestGap < 0.01, `similarities differ by ${widestGap}`);
  console.log(`Every search put its review first; similarities agree to ${widestGap.toFixed(3)}.`);

  const visible = await search(server, "crowd", PAIRS[0][1], 20);
  assert.deepEqual(
    visible.map(([, body]: string[]) => body).sort(),
    SHORT.map(([review]) => review).sort(),
  );
  assert.match(await search(server, "tiny", "x"), /gives 384 dimensions/);
  assert.match(await search(server, "other", "x"), /filled by the model another-model/);
}

async function check(settings: EmbeddingSettings): Promise<void> {
  const database = await makeDatabase(settings);
  const home = makeFolder(CATALOG);
  const env = { DATABASE_URL: database.urlFor("reader"), ...settings };
  try {
    const built = await runAssay(["embed", "reviews.body"], { home, env });
    console.log(built.stdout + built.stderr);
    assert.match(built.stdout, /8 embedded, 1 of them in several passages/);

    const { stdout } = await runAssay(["doctor"], { home, env });
    console.log(stdout);
    assert.match(stdout, /ok +index +public.vectors.body/);
    assert.match(stdout, /failed +index +public.tiny.body/);

    const server = await startServer({ home, env: { ...env, ...model.env } });
    await checkSearches(server).finally(() => server.stop());
    console.log("Passed.");
  } finally {
    removeFolder(home);
  }
}

await withMiniLm(process.argv[2], check).finally(() => model.stop());
