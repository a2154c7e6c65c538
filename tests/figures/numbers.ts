/** Writes values as answers do, rightly and wrongly. */
import type { Dice } from "./dice.ts";

export type Unit = "count" | "money" | "decimal" | "percent" | "times";

export interface Style {
  prefix: string;
  suffix: string;
  /** What the suffix stands for. */
  scale: number;
  decimals: number;
  locale: string;
  hedge: string;
}

export interface Figure {
  value: number;
  style: Style;
  /** The same quantity for other rows. */
  rivals: number[];
}

export const mistakes = ["swapped digits", "near miss", "wrong scale", "another row"] as const;
export type Mistake = (typeof mistakes)[number];

const formats = new Map<string, Intl.NumberFormat>();

function digitsOf(value: number, { locale, decimals, scale }: Style): string {
  const key = `${locale} ${decimals}`;
  const options = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const format =
    formats.get(key) ??
    new Intl.NumberFormat(locale || "en-US", { ...options, useGrouping: locale !== "" });
  formats.set(key, format);
  return format.format(Math.abs(value) / scale);
}

export function write(value: number, style: Style): string {
  return `${value < 0 ? "-" : ""}${style.prefix}${digitsOf(value, style)}${style.suffix}`;
}

export function chooseStyle(dice: Dice, value: number, unit: Unit, locale: string): Style {
  const size = Math.abs(value);
  const style = { prefix: "", suffix: "", scale: 1, decimals: 0, locale, hedge: "" };
  if (unit === "percent") Object.assign(style, { suffix: "%", decimals: dice.pick(0, 1, 1) });
  if (unit === "times") Object.assign(style, { suffix: dice.pick("x", "×"), decimals: 1 });
  if (unit === "decimal") style.decimals = dice.pick(1, 2, 2);
  if (unit === "money") {
    style.decimals = Number.isInteger(value) ? 0 : size < 100 ? 2 : dice.pick(0, 2, 2);
    Object.assign(
      style,
      dice.pick<Partial<Style>>({ prefix: "$" }, { prefix: "$" }, { suffix: " €" }),
    );
  }
  if (size > 0 && size < 1) style.decimals = Math.ceil(-Math.log10(size)) + 1;
  if (size >= 1e4 && unit !== "percent" && unit !== "times" && dice.below(3) === 0) {
    const [scale, suffix] =
      size >= 1e9
        ? [1e9, dice.pick("B", " billion")]
        : size >= 1e6
          ? [1e6, dice.pick("M", " million")]
          : [1e3, dice.pick("K", "k")];
    Object.assign(style, { scale, suffix: suffix + style.suffix, decimals: dice.pick(1, 1, 2) });
  }
  return style;
}

/** Rounds a figure coarsely, behind a word like "about". */
export function hedge(dice: Dice, figure: Figure): Figure {
  const { value, style } = figure;
  if (value < 100) return figure;
  const step = 10 ** (Math.floor(Math.log10(value)) - 1);
  const rounded = Math.round(value / step) * step;
  const word =
    rounded === value
      ? "about"
      : dice.pick(
          "about",
          "roughly",
          "around",
          rounded > value ? "nearly" : "over",
          rounded > value ? "just under" : "more than",
        );
  const decimals = step < style.scale ? 1 : 0;
  return { ...figure, value: rounded, style: { ...style, decimals, hedge: `${word} ` } };
}

function shown(value: number, style: Style): number {
  return Number((value / style.scale).toFixed(style.decimals)) * style.scale;
}

function swapDigits(dice: Dice, { value, style }: Figure): number {
  const digits = [...(Math.abs(value) / style.scale).toFixed(style.decimals).replace(".", "")];
  if (digits.length < 2) return value;
  const at = dice.below(digits.length - 1);
  [digits[at], digits[at + 1]] = [digits[at + 1], digits[at]];
  return (Math.sign(value) * Number(digits.join("")) * style.scale) / 10 ** style.decimals;
}

/** The figure written wrongly, or undefined if this try did not make it wrong. */
export function plant(dice: Dice, figure: Figure, mistake: Mistake): string | undefined {
  const { value, style, rivals } = figure;
  const step = style.scale / 10 ** style.decimals;
  // How far "about" stretches is a matter of taste, so no mistake is planted behind a hedge.
  if (style.hedge) return undefined;
  const wrong = shown(
    {
      "swapped digits": () => swapDigits(dice, figure),
      "near miss": () =>
        value +
        dice.pick(1, -1) * Math.max(step, Math.abs(value) * (0.01 + 0.07 * dice.fraction())),
      "wrong scale": () => value * dice.pick(10, 100, 1000, 0.1, 0.01, 0.001),
      "another row": () => dice.pick(...rivals) ?? value,
    }[mistake](),
    style,
  );
  if (!Number.isFinite(wrong) || wrong * value <= 0 || Math.abs(wrong - value) < step * 0.99)
    return undefined;
  // 1,200 is a fair way to write 1,204.
  const significant = Math.abs(wrong / step)
    .toFixed(0)
    .replace(/0+$/, "").length;
  if (significant > 1 && Number(value.toPrecision(significant)) === wrong) return undefined;
  return write(wrong, style);
}
