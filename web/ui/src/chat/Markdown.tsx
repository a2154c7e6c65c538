import "./markdown.css";

import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import remend from "remend";

import { FigureMark } from "../checks/FigureMark";
import { bracketFigures, markFigures, type TreeNode } from "../checks/marks";
import type { Figure } from "../server/types";
import { canFormat } from "./formatting";

/**
 * A steered model can put rows into an address, and one click on a link would send them there. So
 * links and images are not read as such, and stay as they were written.
 */
const ADDRESSES = [
  "autolink",
  "definition",
  "gfmFootnoteCall",
  "gfmFootnoteDefinition",
  "gfmPotentialFootnoteCall",
  "labelEnd",
  "labelStartImage",
  "labelStartLink",
];

function keepAddressesAsText(this: { data: () => object }): void {
  const data: { micromarkExtensions?: unknown[] } = this.data();
  (data.micromarkExtensions ??= []).push({ disable: { null: ADDRESSES } });
}

// In an answer a single tilde means "about", not a strike-through.
const PLUGINS: Options["remarkPlugins"] = [
  [remarkGfm, { singleTilde: false }],
  keepAddressesAsText,
];

/** None of these fetches or leads anywhere. Any other, such as a bare address, leaves its text. */
const ELEMENTS = `blockquote br code del em h1 h2 h3 h4 h5 h6 hr input li mark ol p pre strong table
  tbody td th thead tr ul`.split(/\s+/);

// The question is the page's second level of heading.
const COMPONENTS: Components = {
  h1: "h3",
  h2: "h3",
  mark: ({ node, children }) => {
    const figure = (node as TreeNode | undefined)?.figure;
    return figure && <FigureMark figure={figure}>{children}</FigureMark>;
  },
  input: ({ checked }) => <span>{checked ? "☑" : "☐"}</span>,
  pre: ({ children }) => (
    <pre className="code" tabIndex={0}>
      {children}
    </pre>
  ),
  table: ({ children }) => (
    <div className="prose-table" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
};

/** Raw HTML stays text. */
export default memo(function Markdown({
  text,
  unfinished,
  figures = [],
}: {
  text: string;
  unfinished: boolean;
  figures?: Figure[];
}): ReactNode {
  if (!canFormat(text)) return <p className="prose unformatted">{text}</p>;
  const source = unfinished
    ? remend(text, { links: false, images: false, htmlTags: false, katex: false })
    : bracketFigures(text, figures);
  return (
    <div className="prose">
      <ReactMarkdown
        remarkPlugins={PLUGINS}
        rehypePlugins={unfinished ? [] : [[markFigures, figures]]}
        allowedElements={ELEMENTS}
        unwrapDisallowed
        components={COMPONENTS}
      >
        {source}
      </ReactMarkdown>
    </div>
  );
});
