import { countOf } from "../common/format";
import { addUp } from "./numbers";
import { MOST_SERIES, type Plot } from "./plot";

export interface Slice {
  name: string;
  value: number;
  text: string;
  share: number;
}

/** Largest first, with the smallest merged. Undefined unless the values are parts of one whole. */
export function slicesOf({
  points,
  notes,
}: Plot): { slices: Slice[]; notes: string[] } | undefined {
  const parts = points
    .flatMap(({ label, readings: [reading] }) =>
      reading?.value == null ? [] : { name: label, value: reading.value, text: reading.text },
    )
    .sort((a, b) => b.value - a.value);
  const total = parts.reduce((sum, { value }) => sum + value, 0);
  if (!total || parts.some(({ value }) => value < 0)) return undefined;

  const missing = points.length - parts.length;
  if (parts.length > MOST_SERIES) {
    const rest = parts.splice(MOST_SERIES - 1);
    const text = addUp(rest.map((part) => part.text));
    parts.push({ name: `${rest.length} others`, value: Number(text), text });
  }
  return {
    slices: parts.map((part) => ({ ...part, share: part.value / total })),
    notes: missing > 0 ? [...notes, `Not drawn: ${countOf(missing, "row")} with no value.`] : notes,
  };
}
