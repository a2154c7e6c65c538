import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { chatRequest, parseChunks } from "../../support/chat.ts";
import { testModel, testServer } from "../../support/fixtures.ts";
import { testNginx } from "../../support/proxies.ts";

/** Longer than the time between heartbeats. */
const READ_TIMEOUT_SECONDS = 9;

describe("A proxy buffers or times out", () => {
  test("the chat stream, and a resumed one, through nginx", async () => {
    const model = await testModel();
    const server = await testServer({ env: model.env });
    const proxy = await testNginx([server.port], READ_TIMEOUT_SECONDS);
    const silence = Promise.withResolvers<void>();
    model.enqueue(() => silence.promise.then(() => ({ text: "At last." })));

    /** Reads the first event, and gives a way to read the whole stream. */
    async function open(path: string, init?: RequestInit): Promise<() => Promise<string>> {
      const { body } = await fetch(proxy + path, { ...init, headers: server.headers });
      const pieces = body!.pipeThrough(new TextDecoderStream()).values();
      let stream: string = (await pieces.next()).value!;
      expect(stream).toMatch(/^data: \{"type":"start"/);
      return async () => {
        for await (const piece of pieces) stream += piece;
        return stream;
      };
    }

    const body = JSON.stringify(chatRequest("quiet", "Hello"));
    const readers = [
      await open("/api/chat", { method: "POST", body }),
      await open("/api/chat/quiet/stream"),
    ];
    await sleep(READ_TIMEOUT_SECONDS * 1000 + 500);
    silence.resolve();

    for (const read of readers) {
      const stream = await read();
      expect(stream).toMatch(/\n\n:[^]*At last\./);
      expect(parseChunks(stream).at(-1).type).toBe("finish");
    }
  });
});
