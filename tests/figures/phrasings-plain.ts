/** Everyday ways to put a result into words. */
import { type Phrasing, say } from "./scene.ts";

export const phrasings: Phrasing[] = [
  (s) => {
    const [a] = s.rows(1);
    return say`${s.name(a)} had ${s.value(a)} ${s.reworded(s.main)}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`The \`${s.raw(s.main)}\` for ${s.name(a)} is ${s.value(a)}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`We recorded **${s.value(a)}** in ${s.reworded(s.main)} for **${s.name(a)}**.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`Looking at ${s.name(a)}, ${s.reworded(s.main)} came to ${s.value(a)}, while ${s.reworded(s.second)} stood at ${s.cell(a, s.second)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} had ${s.value(a)} and ${s.name(b)} had ${s.value(b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} and ${s.name(b)} posted ${s.reworded(s.main)} of ${s.value(a)} and ${s.value(b)}, respectively.`;
  },
  (s) => {
    const [a, b, c] = s.rows(3);
    return say`The ${s.measure} figures are ${s.value(a)}, ${s.value(b)} and ${s.value(c)} for ${s.name(a)}, ${s.name(b)} and ${s.name(c)} respectively.`;
  },
  (s) => {
    const [a, b, c] = s.ranking();
    s.need(c !== undefined);
    return say`**${s.name(a)}** comes out on top with **${s.value(a)}** in ${s.reworded(s.main)}, followed by ${s.name(b)} (${s.value(b)}) and ${s.name(c)} (${s.value(c)}).`;
  },
  (s) => {
    const [a, b, c] = s.rows(3);
    return say`It was ${s.value(a)} for ${s.name(a)}, ${s.value(b)} for ${s.name(b)}, and only ${s.value(c)} for ${s.name(c)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`At ${s.value(a)}, ${s.name(a)} is well ahead of ${s.name(b)}, which sits at ${s.value(b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} beat ${s.name(b)} on ${s.reworded(s.main)} (${s.value(a)} vs. ${s.value(b)}), a gap of ${s.gap(a, b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(b)}'s ${s.value(b)} is ${s.change(b, a)} below ${s.name(a)}'s ${s.value(a)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`Compared with ${s.name(b)} (${s.value(b)}), ${s.name(a)} has ${s.ratio(a, b)} the ${s.reworded(s.main)}, at ${s.value(a)}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`Of the ${s.total()} in total ${s.reworded(s.main)}, ${s.value(a)} (${s.share(a)}) came from ${s.name(a)}.`;
  },
  (s) => {
    const ranked = s.ranking();
    const [top, last] = [ranked[0], ranked.at(-1)!];
    return say`${s.measure} ranges from a low of ${s.value(last)} (${s.name(last)}) to a high of ${s.value(top)} (${s.name(top)}), averaging ${s.average()}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`${s.name(a)} stands out. It brought in ${s.value(a)} in ${s.reworded(s.main)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`Together, ${s.name(a)} (${s.value(a)}) and ${s.name(b)} (${s.value(b)}) add up to ${s.both(a, b)}.`;
  },
  (s) =>
    say`Here is the breakdown of ${s.reworded(s.main)}:\n\n${s.rows(4).flatMap((row) => say`- **${s.name(row)}**: ${s.value(row)}\n`)}`,
  (s) =>
    s
      .rows(3)
      .flatMap(
        (row, i) =>
          say`${String(i + 1)}. ${s.name(row)} — ${s.value(row)} ${s.reworded(s.main)}, ${s.cell(row, s.second)} ${s.reworded(s.second)}\n`,
      ),
  (s) =>
    s
      .rows(2)
      .flatMap(
        (row) =>
          say`**${s.name(row)}**\n- ${s.reworded(s.main)}: ${s.value(row)}\n- ${s.reworded(s.second)}: ${s.cell(row, s.second)}\n\n`,
      ),
  (s) =>
    say`| Rank | ${s.labelHeading()} | ${s.reworded(s.main)} | ${s.reworded(s.second)} |\n|---:|---|---:|---:|\n${s.rows(4).flatMap((row, i) => say`| ${String(i + 1)} | ${s.name(row)} | ${s.value(row)} | ${s.cell(row, s.second)} |\n`)}`,
  (s) => {
    const [a, b] = s.rows(2);
    return say`| Metric | ${s.name(a)} | ${s.name(b)} |\n|---|---|---|\n| ${s.reworded(s.main)} | ${s.value(a)} | ${s.value(b)} |\n| ${s.reworded(s.second)} | ${s.cell(a, s.second)} | ${s.cell(b, s.second)} |\n`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    const [first, second] = [s.names(a), s.names(b)];
    return say`In ${first[0]}, ${first[1]} reached ${s.value(a)}, whereas ${second[1]} in ${second[0]} managed ${s.value(b)}.`;
  },
  (s) => {
    s.need(s.size === 1);
    return s.dice.pick(
      say`The answer is **${s.value(0)}**.`,
      say`There are ${s.value(0)} ${s.reworded(s.main)} in total.`,
      say`Overall ${s.reworded(s.main)} amounts to ${s.value(0)}.`,
    );
  },
  (s) =>
    say`Across all ${s.count()} rows, ${s.reworded(s.main)} sums to ${s.total()}, or ${s.average()} each on average.`,
  (s) => {
    const [a, b] = s.rows(2);
    return say`Among the rows shown, ${s.name(a)} has ${s.raw(s.main)} = ${s.value(a)}; ${s.name(b)} has ${s.roughly(b)}.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} kommt auf ${s.value(a)}, gefolgt von ${s.name(b)} mit ${s.value(b)}. Das sind ${s.gap(a, b)} weniger.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)} et ${s.name(b)} affichent respectivement ${s.value(a)} et ${s.value(b)}.`;
  },
  (s) => {
    const [a] = s.rows(1);
    return say`Con ${s.value(a)}, ${s.name(a)} representa el ${s.share(a)} del total.`;
  },
  (s) => {
    const [a, b] = s.rows(2);
    return say`${s.name(a)}的${s.measure}为${s.value(a)}，${s.name(b)}为${s.value(b)}，相差${s.gap(a, b)}。`;
  },
];
