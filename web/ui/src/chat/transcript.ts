import type { ChatState, ChatStatus } from "ai";

import { Store } from "../common/store";
import type { Message } from "../server/types";

const RENDER_INTERVAL_MS = 50;

/** A chat's messages, in the form that the AI SDK streams into. */
export class Transcript implements ChatState<Message> {
  status: ChatStatus = "ready";
  error: Error | undefined;
  /** What the page draws. It follows a streaming reply at intervals, and all else at once. */
  readonly shown = new Store<Message[]>([]);
  #messages: Message[] = [];
  #timer?: ReturnType<typeof setTimeout>;

  get messages(): Message[] {
    return this.#messages;
  }

  set messages(messages: Message[]) {
    this.#messages = messages;
    this.flush();
  }

  get last(): Message | undefined {
    return this.#messages.at(-1);
  }

  pushMessage(message: Message): void {
    this.messages = [...this.#messages, this.snapshot(message)];
  }

  popMessage(): void {
    this.messages = this.#messages.slice(0, -1);
  }

  replaceMessage(index: number, message: Message): void {
    this.#messages = this.#messages.with(index, this.snapshot(message));
    this.#timer ??= setTimeout(() => this.flush(), RENDER_INTERVAL_MS);
  }

  /** The SDK changes parts in place, but never a call's output, which so keeps its identity. */
  snapshot<T>(value: T): T {
    const parts = (value as Message | undefined)?.parts;
    return parts ? { ...value, parts: parts.map((part) => ({ ...part })) } : value;
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.shown.set(this.#messages);
  }
}
