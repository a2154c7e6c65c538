/** The page is in English, so its numbers and dates are too, whatever the browser's locale. */
export const LOCALE = "en-US";

/** "1 row", "1,000 rows". */
export function countOf(count: number, noun: string): string {
  return `${count.toLocaleString(LOCALE)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatDuration(ms: number): string {
  if (ms >= 1000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 1 ? "<1 ms" : `${ms.toFixed(0)} ms`;
}

/** Makes a sentence of one of the server's phrases. One that starts with a name keeps its case. */
export function sentenceOf(phrase: string): string {
  const opened = phrase.replace(/^(a|the|there|from|not|what) /, (word) =>
    word.replace(/./, (letter) => letter.toUpperCase()),
  );
  return opened && `${opened}.`;
}

const ENGINES: Record<string, string> = {
  postgres: "PostgreSQL",
  sqlite: "SQLite",
  mysql: "MySQL",
};

export function engineName(engine: string): string {
  return ENGINES[engine] ?? engine;
}
