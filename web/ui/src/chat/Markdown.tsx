import "./markdown.css";

import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import remend from "remend";

import { FigureMark } from "../checks/FigureMark";
import { bracketFigures, markFigures, type TreeNode } from "../checks/marks";
import type { Figure } from "../server/types";

// In an answer a single tilde means "about", not a strike-through.
const PLUGINS: Options["remarkPlugins"] = [[remarkGfm, { singleTilde: false }]];

// The question is the page's second level of heading.
const COMPONENTS: Components = {
  h1: "h3",
  h2: "h3",
  // Fetching an image would hand whatever the model put in its address to another host.
  img: ({ alt }) => <span>[image{alt && `: ${alt}`}]</span>,
  a: ({ href, children }) =>
    href ? (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      <span>{children}</span>
    ),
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

/** Raw HTML stays text, and links to anything but the web and mail lose their address. */
export default memo(function Markdown({
  text,
  unfinished,
  figures = [],
}: {
  text: string;
  unfinished: boolean;
  figures?: Figure[];
}): ReactNode {
  const source = unfinished
    ? remend(text, { linkMode: "text-only", htmlTags: false, katex: false })
    : bracketFigures(text, figures);
  return (
    <div className="prose">
      <ReactMarkdown
        remarkPlugins={PLUGINS}
        rehypePlugins={unfinished ? [] : [[markFigures, figures]]}
        components={COMPONENTS}
      >
        {source}
      </ReactMarkdown>
    </div>
  );
});
