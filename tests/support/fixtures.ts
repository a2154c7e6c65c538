/** For use inside a Vitest test: each of these is cleaned up, and checked, when the test ends. */
import { onTestFinished } from "vitest";
import { type AssayOptions, type Server, startServer } from "./assay.ts";
import { makeFolder, removeFolder } from "./folder.ts";
import { type MockModel, type ProtocolName, startModel } from "./model.ts";
import { createDatabase, type Database } from "./postgres.ts";

export function testFolder(files?: Parameters<typeof makeFolder>[0]): string {
  const folder = makeFolder(files);
  onTestFinished(() => removeFolder(folder));
  return folder;
}

export async function testDatabase(
  content?: Parameters<typeof createDatabase>[0],
): Promise<Database> {
  const database = await createDatabase(content);
  onTestFinished(() => database.drop());
  return database;
}

export async function testModel(protocol?: ProtocolName): Promise<MockModel> {
  const model = await startModel(protocol);
  onTestFinished(() => model.stop());
  return model;
}

export async function testServer(options?: AssayOptions): Promise<Server> {
  const server = await startServer(options);
  onTestFinished(() => server.stop());
  return server;
}
