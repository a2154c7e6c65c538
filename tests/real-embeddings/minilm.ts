import { serveLlama } from "../real-model/llama.ts";

export const MODEL = "all-MiniLM-L6-v2";

export interface EmbeddingSettings extends Record<string, string> {
  ASSAY_EMBEDDING_URL: string;
  ASSAY_EMBEDDING_MODEL: string;
}

/** Serves the GGUF file for the length of one job, on one thread. */
export function withMiniLm(
  file: string,
  job: (env: EmbeddingSettings) => Promise<void>,
): Promise<void> {
  return serveLlama(
    ["--model", file, "--embeddings", "--ctx-size", "512", "--threads", "1"],
    (url) => job({ ASSAY_EMBEDDING_URL: url, ASSAY_EMBEDDING_MODEL: MODEL }),
  );
}
