/** Assay with a database, a mock model and a mock embeddings endpoint, for one Vitest test. */
import { expect, onTestFinished } from "vitest";
import { runAssay, type Server } from "./assay.ts";
import { openChat, partsOf, say } from "./chat.ts";
import { startEmbeddings } from "./embeddings.ts";
import { testFolder, testModel, testServer } from "./fixtures.ts";
import type { Json } from "./json.ts";
import type { Environment } from "./process.ts";

export const NOTES = `
  CREATE TABLE notes (id int PRIMARY KEY, author varchar(20), body text, password_hash text);
  INSERT INTO notes VALUES (1, 'Ann', 'the dog barked', 'x1'), (2, 'Bo', 'my car broke down', 'x2'),
    (3, 'Cy', 'a dog', 'x3'), (4, 'Di', NULL, 'x4'), (5, 'Ed', '  ', 'x5');`;
export const PUPPY = { table: "notes", column: "body", text: "puppy", k: 2 };

export async function semanticSetting(url: string, files?: Record<string, string>) {
  const embeddings = await startEmbeddings();
  onTestFinished(() => embeddings.close());
  const model = await testModel();
  const home = testFolder(files);
  const env = { DATABASE_URL: url, ...embeddings.env, ...model.env };
  const run = (args: string[], more: Environment = {}) =>
    runAssay(args, { home, env: { ...env, ...more } });

  return {
    embeddings,
    model,
    home,
    env,
    run,
    serve: (more: Environment = {}) => testServer({ home, env: { ...env, ...more } }),

    doctor: async (): Promise<string> => {
      model.enqueue({ text: "OK" });
      return (await run(["doctor"])).stdout;
    },

    /** What `assay embed --json` prints, whether or not it succeeds. */
    embed: async (column: string, flags: string[] = [], more?: Environment): Promise<Json> => {
      const { stdout, status } = await run(["embed", column, "--json", ...flags], more);
      const printed = JSON.parse(stdout);
      expect(status).toBe(printed.error ? 1 : 0);
      return printed;
    },

    /** Has the model call semanticSearch, and gives the call's part of the reply. */
    search: async (server: Server, input: object): Promise<Json> => {
      const call = { name: "semanticSearch", input: { explanation: "Searching", ...input } };
      model.enqueue({ calls: [call] }, { text: "Done." });
      return partsOf(await say(openChat(server), "Find it"), "tool-semanticSearch")[0];
    },

    offers: async (server: Server): Promise<boolean> => {
      model.enqueue({ text: "Hello." });
      await say(openChat(server), "Hello");
      return model.requests.at(-1)!.tools.some(({ name }) => name === "semanticSearch");
    },
  };
}

export function columnOf(part: Json, index = 0): string[] {
  expect(part.errorText).toBeUndefined();
  return part.output.rows.map((row: string[]) => row[index]);
}
