/** A mock /embeddings endpoint. A text's vector counts its words, and synonyms count as one word. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Json } from "./json.ts";

const SYNONYMS: Record<string, string> = { puppy: "dog", automobile: "car", physician: "clinic" };

export interface EmbeddingsRequest {
  path: string;
  headers: IncomingHttpHeaders;
  model: string;
  input: string[];
}

export interface Answer {
  status?: number;
  headers?: Record<string, string>;
  body: unknown;
}

export interface MockEmbeddings {
  env: { ASSAY_EMBEDDING_URL: string; ASSAY_EMBEDDING_MODEL: string };
  requests: EmbeddingsRequest[];
  dimensions: number;
  /** Changing it stands for another model under the same name. */
  weights: string;
  /** May replace the usual answer, whose `data` it is given; "hang" sends none. */
  intercept?: (input: string[], data: Json[]) => Answer | "hang" | undefined;
  vectorOf(text: string): number[];
  /** Every text so far. */
  texts(): string[];
  close(): Promise<void>;
}

export async function startEmbeddings(): Promise<MockEmbeddings> {
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      const { model, input } = body as EmbeddingsRequest;
      mock.requests.push({ path: request.url!, headers: request.headers, model, input });
      const data = input.map((text, index) => ({ index, embedding: mock.vectorOf(text) }));
      const answer = mock.intercept?.(input, data) ?? { body: { object: "list", model, data } };
      if (answer === "hang") return;
      response.writeHead(answer.status ?? 200, answer.headers);
      response.end(typeof answer.body === "string" ? answer.body : JSON.stringify(answer.body));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const mock: MockEmbeddings = {
    env: {
      ASSAY_EMBEDDING_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      ASSAY_EMBEDDING_MODEL: "mock-embedder",
    },
    requests: [],
    dimensions: 200,
    weights: "first",
    vectorOf(text) {
      const vector = Array<number>(mock.dimensions).fill(0);
      for (const word of text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [text]) {
        const hash = createHash("md5").update(mock.weights + (SYNONYMS[word] ?? word));
        const bytes = hash.digest();
        for (let at = 0; at < bytes.length; at += 4)
          vector[bytes.readUInt16LE(at) % mock.dimensions] += bytes[at + 2] % 2 ? 1 : -1;
      }
      return vector;
    },
    texts: () => mock.requests.flatMap(({ input }) => input),
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  return mock;
}
