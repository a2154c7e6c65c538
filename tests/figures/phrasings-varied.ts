/** Phrasings with less usual verbs and layouts. */
import { type Phrasing, say } from "./scene.ts";

export const phrasings: Phrasing[] = [
  (s) => {
    s.need(s.size === 1);
    return say`Your ${s.measure} currently stands at ${s.value(0)}.`;
  },
  (s) => {
    s.need(s.size === 1);
    return say`Short answer: **${s.value(0)}**. For context, ${s.words(s.second)} was ${s.cell(0, s.second)}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`${s.name(a)} ${s.dice.pick("generated", "clocked", "ended on")} ${s.dice.pick(s.value(a), s.roughly(a))}, according to the data.`;
  },
  (s) => {
    const [a, b, c] = s.ranking();
    s.need(s.size > 2);
    return say`First is ${s.name(a)} (${s.value(a)}), then ${s.name(b)} (${s.value(b)}), and third ${s.name(c)} (${s.value(c)}).`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`While ${s.name(a)} shows a ${s.measure} of ${s.value(a)}, ${s.name(b)} only gets to ${s.value(b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} leads ${s.name(b)} by a margin of ${s.gap(a, b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`The ${s.measure} of ${s.name(b)} is ${s.change(b, a)} lower than that of ${s.name(a)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} hit ${s.value(a)} — a ${s.change(a, b)} jump over ${s.name(b)}'s ${s.value(b)}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`Of the ${s.total()} total, ${s.name(a)} provides ${s.value(a)} (${s.share(a)}).`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`${s.name(a)} deserves a mention. Its ${s.words(s.second)} was ${s.cell(a, s.second)}, on a ${s.measure} of ${s.value(a)}.`;
  },
  (s) => say`Summed over the ${s.count()} items, ${s.measure} reaches ${s.total()}.`,
  (s) => say`The ${s.measure} averages ${s.average()} and comes to ${s.total()} altogether.`,
  (s) => {
    const [a] = s.ranking();
    return say`No one has a higher ${s.measure} than ${s.name(a)}, at ${s.value(a)}.`;
  },
  (s) => {
    const z = s.ranking().at(-1)!;
    return say`The lowest figure, for ${s.name(z)}, is ${s.value(z)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} plus ${s.name(b)} gives a total of ${s.both(a, b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`At ${s.value(a)}, ${s.name(a)} is ${s.ratio(a, b)} the size of ${s.name(b)}.`;
  },
  (s) => {
    const items = s.rows(3).flatMap((row) => say`\n* __${s.name(row)}__ has ${s.value(row)}`);
    return say`**Breakdown of ${s.measure}**\n${items}`;
  },
  (s) =>
    s
      .rows(2)
      .flatMap(
        (row) =>
          say`> ${s.name(row)}: ${s.measure} ${s.value(row)}, ${s.words(s.second)} ${s.cell(row, s.second)}\n`,
      ),
  (s) => {
    const rows = s
      .rows(Math.min(s.size, 4))
      .flatMap((row) => say`\n|${s.name(row)}|${s.value(row)}|${s.share(row)}|`);
    return say`|${s.labelHeading()}|${s.measure}|Percent|\n|-|-|-|${rows}\n|Total|${s.total()}| |`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`After ${s.value(a)} in ${s.name(a)}, ${s.measure} slid to ${s.value(b)} in ${s.name(b)}.`;
  },
];
