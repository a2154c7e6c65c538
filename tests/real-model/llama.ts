/** llama.cpp's server on loopback, for the length of one job. */
import assert from "node:assert/strict";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { repository } from "../support/paths.ts";
import { freePort } from "../support/ports.ts";
import { type Environment, type RunningProcess, startProcess } from "../support/process.ts";

async function waitUntilLoaded({ child, output }: RunningProcess, url: string): Promise<void> {
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    assert.equal(child.exitCode ?? child.signalCode, null, `llama-server ended:\n${output.stderr}`);
    await sleep(250);
  }
}

/** The job gets the base URL of the server's API. */
export async function serveLlama(
  args: string[],
  job: (baseUrl: string) => Promise<void>,
): Promise<void> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const llama = startProcess("llama-server", [
    ...["--host", "127.0.0.1", "--port", String(port), "--offline", "--parallel", "1"],
    ...args,
  ]);
  llama.child.stderr.pipe(createWriteStream(join(repository, "build/real-model.log")));
  try {
    await waitUntilLoaded(llama, url);
    await job(`${url}/v1`);
  } finally {
    llama.child.kill();
    await llama.ended;
  }
}

/** The job gets the settings that make the server Assay's model. */
export function withLlama(args: string[], job: (env: Environment) => Promise<void>): Promise<void> {
  const chat = ["--jinja", "--ctx-size", "8192", "--temp", "0", "--n-predict", "1024"];
  return serveLlama([...chat, ...args], (baseUrl) =>
    job({
      ASSAY_PROVIDER: "openai-compatible",
      ASSAY_MODEL: "local",
      // On a busy processor, reading the first prompt can take minutes.
      ASSAY_MODEL_TIMEOUT_MS: "1800000",
      OPENAI_BASE_URL: baseUrl,
    }),
  );
}
