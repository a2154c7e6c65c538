import { Chat } from "@ai-sdk/react";

import { Store } from "../common/store";
import { toastFailure } from "../common/toast";
import { chatTransport, getChat, refreshChats, stopTurn } from "../server/chats";
import { ApiError, hasCode, problemOf } from "../server/request";
import { refreshStatus } from "../server/status";
import type { OpenedChat, Decision, Message, Problem } from "../server/types";
import { findResult, withDecisions } from "./turns";

// Together well inside the 10 s for which the server keeps a turn that nobody listens to.
const RECONNECT_DELAYS_MS = [250, 1500, 4000];
const STOP_ATTEMPTS = 10;
const STOP_INTERVAL_MS = 200;

export type Phase =
  { name: "loading" | "idle" | "working" | "stopping" } | { name: "unavailable"; problem: Problem };

/** The sessions with a turn under way. They outlive their screen, so leaving a chat stops nothing. */
export const runningSessions = new Store<readonly Session[]>([]);

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** One chat, kept in step with the server's copy. */
export class Session {
  readonly chat: Chat<Message>;
  readonly phase: Store<Phase>;
  /** The user's last decision came too late: the chat had moved on elsewhere. */
  readonly overtaken = new Store(false);
  /** Undefined until the chat is loaded, or its first question is asked. */
  readonly facts = new Store<OpenedChat | undefined>(undefined);

  private constructor(id: string, isNew: boolean) {
    this.chat = new Chat({ id, transport: chatTransport(() => this.facts.get()?.source) });
    this.phase = new Store<Phase>({ name: isNew ? "idle" : "loading" });
  }

  static open(id: string, isNew: boolean): Session {
    return runningSessions.get().find(({ chat }) => chat.id === id) ?? new Session(id, isNew);
  }

  /** Fetches a stored chat that has not been fetched yet, and joins its running turn. */
  async load(): Promise<void> {
    if (!["loading", "unavailable"].includes(this.phase.get().name)) return;
    try {
      const { messages, ...facts } = await getChat(this.chat.id);
      if (this.running) return;
      this.facts.set(facts);
      this.chat.messages = messages;
    } catch (error) {
      this.phase.set({ name: "unavailable", problem: problemOf(error) });
      return;
    }
    if (this.facts.get()?.mine && this.chat.lastMessage?.role === "user")
      await this.run(() => this.catchUp());
    else this.phase.set({ name: "idle" });
  }

  readonly findResult = (id: string): ReturnType<typeof findResult> =>
    findResult(this.chat.messages, id);

  /** Answers all the approvals that the last reply waits for. */
  async decide(decisions: Decision[]): Promise<void> {
    const paused = this.chat.messages;
    const reply = paused.at(-1);
    if (!reply || this.running) return;
    const edits = Object.fromEntries(decisions.map(({ id, sql }) => [id, sql]));
    this.overtaken.set(false);
    await this.run(async () => {
      this.chat.messages = paused.with(-1, withDecisions(reply, decisions));
      await this.chat.sendMessage(undefined, { body: { edits } });
      if (this.chat.error instanceof ApiError) this.chat.messages = paused;
    });
    if (!hasCode(this.chat.error, "conflict")) return;
    this.chat.clearError();
    this.overtaken.set(true);
    this.phase.set({ name: "loading" });
    await this.load();
  }

  /** The first question ties the chat to the source. */
  ask(text: string, source: string): void {
    if (this.chat.messages.length === 0)
      this.facts.set({ title: text, source, shared: false, mine: true });
    this.overtaken.set(false);
    void this.run(() => this.chat.sendMessage({ text }));
  }

  /** Asks a question in place of an earlier one, and of all that followed it. */
  resend(messageId: string, text: string): void {
    const before = this.chat.messages;
    void this.run(async () => {
      await this.chat.sendMessage({ text, messageId });
      if (!(this.chat.error instanceof ApiError)) return;
      // The server has kept the chat as it was.
      toastFailure(this.chat.error);
      this.chat.messages = before;
    });
  }

  /** Asks the last question again, in place of its reply. */
  readonly retry = (): void => {
    void this.run(async () => {
      // A reply that broke off may still be running on the server, which would refuse a second.
      if (this.chat.lastMessage?.role === "assistant" && !this.ended) await this.requestStop();
      await this.chat.regenerate();
    });
  };

  /** The server ends the stream itself, after saying how the turn ended. */
  async stop(): Promise<void> {
    if (this.phase.get().name !== "working") return;
    this.phase.set({ name: "stopping" });
    // Repeated, because the request to stop can overtake the question.
    for (let attempt = 0; attempt < STOP_ATTEMPTS && this.stopping; attempt++) {
      await this.requestStop();
      await sleep(STOP_INTERVAL_MS);
    }
    if (this.stopping) await this.chat.stop();
  }

  /** Failing is harmless: the server also stops a turn whose connection stays closed. */
  private async requestStop(): Promise<void> {
    await stopTurn(this.chat.id).catch(() => undefined);
  }

  private get running(): boolean {
    return runningSessions.get().includes(this);
  }

  private get stopping(): boolean {
    return this.phase.get().name === "stopping";
  }

  /** Whether the server has said how the last turn ended. A closed stream alone does not. */
  private get ended(): boolean {
    const last = this.chat.lastMessage;
    return last?.role === "assistant" && last.metadata?.status !== undefined;
  }

  private async run(start: () => Promise<unknown>): Promise<void> {
    if (this.running) return;
    runningSessions.set([...runningSessions.get(), this]);
    this.phase.set({ name: "working" });
    await start();
    const refused = this.chat.error instanceof ApiError;
    if (!refused) await this.reconnect();
    this.phase.set({ name: "idle" });
    runningSessions.set(runningSessions.get().filter((session) => session !== this));
    refreshChats();
    if (this.chat.error) void refreshStatus();
  }

  /** Picks up a turn whose stream broke, if the server still has it. */
  private async reconnect(): Promise<void> {
    for (const delay of RECONNECT_DELAYS_MS) {
      if (this.ended) return;
      await sleep(delay);
      if (await this.catchUp()) return;
    }
  }

  /** Resolves to whether the server has nothing more to give. */
  private async catchUp(): Promise<boolean> {
    const question = this.chat.messages.findLast(({ role }) => role === "user");
    if (!this.stopping) await this.chat.resumeStream();
    // A turn that went on after an approval is replayed only from there.
    if (this.ended && this.chat.lastMessage?.parts[0]?.type === "step-start") return true;
    try {
      // The turn may have ended while nobody was listening.
      const { messages: stored } = await getChat(this.chat.id);
      if (stored.at(-2)?.id === question?.id) this.chat.messages = stored;
      const unanswered = stored.at(-1)?.id === question?.id;
      const nothingToResume = this.chat.lastMessage?.role === "user" && !this.chat.error;
      return !unanswered || nothingToResume;
    } catch (error) {
      return this.stopping || hasCode(error, "not_found");
    }
  }
}
