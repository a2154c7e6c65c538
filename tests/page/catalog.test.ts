import { expect, test } from "vitest";
import { joinPieces, piecesOf } from "../../web/ui/src/catalog/files/pieces.ts";
import { plainOf, savedLike } from "../../web/ui/src/catalog/files/text.ts";

test.each([
  ["a\nb\n", "a\nx\nb\n", "a\nx\nb\n"],
  ["\uFEFFa\r\nb", "x\na\nb\n", "\uFEFFx\r\na\r\nb\r\n"],
  ["one\r\ntwo\nthree\r", "one!\ntwo\nthree?\n", "one!\r\ntwo\nthree?\r"],
  ["one\r\ntwo\nthree\n", "two\nthree\n", "two\nthree\n"],
  ["", "a\n", "a\n"],
])("%j edited to %j is saved as %j", (raw, text, saved) => {
  expect(savedLike(raw, text)).toBe(saved);
  expect(plainOf(saved)).toBe(text);
});

test("changes apart are both kept, and changes to one line clash", () => {
  const base = "one\ntwo\nthree\nfour\nfive\n";
  const pieces = piecesOf(
    { mine: "ONE\ntwo\nmine\nfour\nfive\n", theirs: "one\ntwo\ntheirs\nfour\nfive\nsix" },
    base,
  );

  expect(pieces.filter((piece) => typeof piece !== "string")).toEqual([
    { mine: "mine\n", theirs: "theirs\n" },
  ]);
  expect(joinPieces(pieces)).toBe("ONE\ntwo\ntheirs\nmine\nfour\nfive\nsix");
});

test("no merge of random edits loses a line that either side wrote", () => {
  let seed = 1;
  const below = (limit: number): number => (seed = (seed * 48271) % 2147483647) % limit;
  const edit = (lines: string[], mark: string): string =>
    [...lines, ""]
      .flatMap((line, at) => [[], [`${mark}${at}`], [line, `${mark}${at}`]][below(9)] ?? [line])
      .join("\n");

  for (let round = 0; round < 1000; round++) {
    const lines = Array.from(
      { length: below(12) },
      () => ["", "a", "- b", "cc: d"][below(4)] ?? "",
    );
    const base = lines.join("\n");
    const texts = { mine: edit(lines, "mine"), theirs: edit(lines, "theirs") };
    const written = `${texts.mine}\n${texts.theirs}`.match(/(mine|theirs)\d+/g) ?? [];
    const twoWay = piecesOf(texts);

    expect(joinPieces(piecesOf(texts, base)).split("\n")).toEqual(expect.arrayContaining(written));
    expect(joinPieces(piecesOf({ ...texts, theirs: base }, base))).toBe(texts.mine);
    for (const side of ["mine", "theirs"] as const)
      expect(
        joinPieces(
          twoWay,
          twoWay.map(() => side),
        ),
      ).toBe(texts[side]);
    expect(plainOf(savedLike(base.replaceAll("\n", "\r\n"), texts.mine))).toBe(texts.mine);
  }
});
