/** A generous average for the axes' 12 px type. */
const CHAR_PX = 7;
/** More than any axis has room for. */
const MEASURED_CHARS = 400;
const WIDE =
  /[\p{sc=Han}\p{sc=Hangul}\p{scx=Hiragana}\p{scx=Katakana}\p{Emoji_Presentation}！-｠]/u;

function widthOf(characters: string[]): number {
  return characters.reduce((sum, character) => sum + (WIDE.test(character) ? 2 : 1) * CHAR_PX, 0);
}

/** That of the widest. */
export function textWidth(labels: string[]): number {
  return labels.reduce(
    (most, label) => Math.max(most, widthOf([...label.slice(0, MEASURED_CHARS)])),
    0,
  );
}

/** As many of the first characters as fit. */
function fitting(characters: string[], widthPx: number): string[] {
  let used = 0;
  const over = characters.findIndex((character) => (used += widthOf([character])) > widthPx);
  return over < 0 ? characters : characters.slice(0, over);
}

/** Cuts from the middle, since long names often differ only at their end. */
export function shorten(label: string, widthPx: number): string {
  const characters = [...label];
  if (fitting(characters, widthPx).length === characters.length) return label;
  const tail = fitting(characters.toReversed(), widthPx / 3).toReversed();
  const head = fitting(characters, widthPx - widthOf(tail) - CHAR_PX);
  return `${head.join("")}…${tail.join("")}`;
}

/** "net_revenue" reads better as "Net revenue". */
export function humanize(column: string): string {
  const words = column.replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}
