import { Component, type ReactNode } from "react";

import { Notice } from "./Notice";

interface Props {
  /** What the children show, as in "This chart". */
  subject: string;
  /** A new value has it try again. */
  attempt?: unknown;
  children: ReactNode;
}

/** Keeps a part that fails to load or draw from taking the page with it. */
export class Boundary extends Component<Props, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override componentDidUpdate({ attempt }: Props): void {
    if (this.state.failed && attempt !== this.props.attempt) this.setState({ failed: false });
  }

  override render(): ReactNode {
    if (!this.state.failed) return this.props.children;
    const message = `${this.props.subject} could not be shown. Reload the page to try again.`;
    return <Notice tone="error" problem={{ message }} />;
  }
}
