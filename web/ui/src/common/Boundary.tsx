import { Component, type ReactNode } from "react";

import { Notice } from "./Notice";

interface Props {
  /** What the children show, as in "This chart". */
  subject: string;
  children: ReactNode;
}

/** Keeps a part that fails to load or draw from taking the page with it. */
export class Boundary extends Component<Props, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    if (!this.state.failed) return this.props.children;
    const message = `${this.props.subject} could not be shown. Reload the page to try again.`;
    return <Notice tone="error" problem={{ message }} />;
  }
}
