const KEPT_MS = 60_000;

/** Hands the browser a file to save, named after a title. */
export function saveFile(content: Blob, title: string, extension: string): void {
  const stem =
    title
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-") ?? "result";
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = `${stem.slice(0, 80)}.${extension}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEPT_MS);
}
