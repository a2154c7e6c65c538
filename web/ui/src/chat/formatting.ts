/** The Markdown parser's time grows with the square of these, and its stack with the nesting. */
const MOST_CHARACTERS = 50_000;
const MOST_EMPHASIS_MARKS = 2000;
const MOST_TABLE_CELLS = 20_000;
const NESTED_TOO_DEEP = /^[ \t]*(?:(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])[ \t]*){33}/m;

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/** Whether a text can be read as Markdown without holding up the page. */
export function canFormat(text: string): boolean {
  if (text.length > MOST_CHARACTERS || NESTED_TOO_DEEP.test(text)) return false;
  // A table's short rows are filled up to the width of its heading.
  const lines = text.split(/[\r\n]+/);
  const widest = lines.reduce((most, line) => Math.max(most, count(line, /\|/g)), 0);
  return count(text, /[*_~]/g) <= MOST_EMPHASIS_MARKS && widest * lines.length <= MOST_TABLE_CELLS;
}
