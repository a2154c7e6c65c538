/** A generous average for the axes' 12 px type. */
const CHAR_PX = 7;

export function textWidth(labels: string[]): number {
  return labels.reduce((longest, label) => Math.max(longest, label.length), 0) * CHAR_PX;
}

/** Cuts from the middle, since long names often differ only at their end. */
export function shorten(label: string, widthPx: number): string {
  const room = Math.floor(widthPx / CHAR_PX);
  const characters = [...label];
  if (characters.length <= room) return label;
  const tail = Math.floor(room / 3);
  return `${characters.slice(0, room - tail - 1).join("")}…${characters.slice(characters.length - tail).join("")}`;
}

/** "net_revenue" reads better as "Net revenue". */
export function humanize(column: string): string {
  const words = column.replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}
