/** Saves a chart as it is shown, with its title, legend and notes, in a file that stands alone. */
import { saveFile } from "../common/files";

const MARGIN_PX = 16;
const TITLE_PX = 36;
const PNG_SCALE = 2;
const FONT = "Inter, system-ui, sans-serif";

/** What the page's style sheets and variables decide, which the file will not have. */
const PAINT = ["fill", "stroke", "font-size", "font-weight"];

function create(name: string, attributes: Record<string, string | number>, text = ""): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.textContent = text;
  return element;
}

function copyDrawing(drawing: Element): Element {
  const copy = document.implementation.createDocument(null, null);
  function visit(original: Element): Element {
    const element = copy.createElementNS(original.namespaceURI, original.localName);
    const style = getComputedStyle(original);
    for (const { name, value } of original.attributes)
      if (!["style", "class", "tabindex", "role"].includes(name)) element.setAttribute(name, value);
    for (const name of PAINT) element.setAttribute(name, style.getPropertyValue(name));
    for (const child of original.childNodes)
      element.append(child instanceof Element ? visit(child) : (child.textContent ?? ""));
    return element;
  }
  const { x, y } = drawing.getBoundingClientRect();
  const group = create("g", { transform: `translate(${x} ${y})` });
  group.append(visit(drawing));
  return group;
}

function copySwatch(swatch: Element): Element {
  const { x, y, width, height } = swatch.getBoundingClientRect();
  const fill = getComputedStyle(swatch).backgroundColor;
  return create("rect", { x, y, width, height, rx: 3, fill });
}

/** SVG does not wrap text, so each line is placed where the browser put it. */
function copyText(node: Text, parent: Element): Element[] {
  const { color, fontSize, fontWeight } = getComputedStyle(parent);
  const range = new Range();
  const lines: { box: DOMRect; text: string }[] = [];
  for (let at = 0; at < node.length; at++) {
    range.setStart(node, at);
    range.setEnd(node, at + 1);
    const box = range.getBoundingClientRect();
    const line = lines.at(-1);
    if (line && box.top < line.box.bottom - 1) line.text += node.data.charAt(at);
    else lines.push({ box, text: node.data.charAt(at) });
  }
  const paint = { fill: color, "font-size": fontSize, "font-weight": fontWeight };
  return lines.map(({ box, text }) =>
    create("text", { ...paint, x: box.x, y: box.y + box.height * 0.8 }, text),
  );
}

function copyParts(element: Element): Element[] {
  if (element.matches(".recharts-tooltip-wrapper")) return [];
  if (element.matches("svg")) return [copyDrawing(element)];
  if (element.matches(".swatch")) return [copySwatch(element)];
  return [...element.childNodes].flatMap((child) => {
    if (child instanceof Text) return copyText(child, element);
    return child instanceof Element ? copyParts(child) : [];
  });
}

async function toPng(svg: Blob, width: number, height: number): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(svg);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const canvas = new OffscreenCanvas(width * PNG_SCALE, height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

export async function savePicture(
  figure: Element,
  title: string,
  format: "png" | "svg",
): Promise<void> {
  const box = figure.getBoundingClientRect();
  const { color, backgroundColor } = getComputedStyle(figure);
  const width = Math.ceil(box.width);
  const height = Math.ceil(box.height) + TITLE_PX + MARGIN_PX;
  const heading = {
    x: MARGIN_PX,
    y: TITLE_PX - 6,
    fill: color,
    "font-size": 14,
    "font-weight": 600,
  };
  const body = create("g", {
    transform: `translate(${-box.x} ${TITLE_PX + MARGIN_PX / 2 - box.y})`,
  });
  body.append(...copyParts(figure));
  const picture = create("svg", {
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    "font-family": FONT,
  });
  picture.append(
    create("rect", { width, height, fill: backgroundColor }),
    create("text", heading, title),
    body,
  );

  // XML has no way to hold most control characters, which a cell can.
  const markup = new XMLSerializer()
    .serializeToString(picture)
    .replace(/(?![\t\n\r])\p{Cc}/gu, "\ufffd");
  const svg = new Blob([markup], { type: "image/svg+xml" });
  saveFile(format === "svg" ? svg : await toPng(svg, width, height), title, format);
}
