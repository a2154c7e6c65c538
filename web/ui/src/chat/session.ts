import { newId } from "../common/id";
import { Store } from "../common/store";
import { toastFailure } from "../common/toast";
import { getChat, refreshChats, stopTurn } from "../server/chats";
import { ApiError, hasCode, problemOf, unreachable } from "../server/request";
import { refreshStatus } from "../server/status";
import type { OpenedChat, Decision, Problem } from "../server/types";
import type { Streamer } from "./streamer";
import { Transcript } from "./transcript";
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

/** Fetches the code that streams a reply. Called early, it is there by the time it is needed. */
export function loadStreamer(): Promise<typeof Streamer | undefined> {
  return import("./streamer").then(
    (module) => module.Streamer,
    () => undefined,
  );
}

/** One chat, kept in step with the server's copy. */
export class Session {
  readonly id: string;
  readonly transcript = new Transcript();
  readonly phase: Store<Phase>;
  /** The user's last decision came too late: the chat had moved on elsewhere. */
  readonly overtaken = new Store(false);
  /** Undefined until the chat is loaded, or its first question is asked. */
  readonly facts = new Store<OpenedChat | undefined>(undefined);
  private streamer?: Streamer;

  private constructor(id: string, isNew: boolean) {
    this.id = id;
    this.phase = new Store<Phase>({ name: isNew ? "idle" : "loading" });
  }

  static open(id: string, isNew: boolean): Session {
    return runningSessions.get().find((session) => session.id === id) ?? new Session(id, isNew);
  }

  /** Fetches a stored chat that has not been fetched yet, and joins its running turn. */
  async load(): Promise<void> {
    if (!["loading", "unavailable"].includes(this.phase.get().name)) return;
    try {
      const { messages, ...facts } = await getChat(this.id);
      if (this.running) return;
      this.facts.set(facts);
      this.transcript.messages = messages;
    } catch (error) {
      this.phase.set({ name: "unavailable", problem: problemOf(error) });
      return;
    }
    if (this.facts.get()?.mine && this.transcript.last?.role === "user")
      await this.run((streamer) => this.catchUp(streamer));
    else this.phase.set({ name: "idle" });
  }

  readonly findResult = (id: string): ReturnType<typeof findResult> =>
    findResult(this.transcript.messages, id);

  /** Answers all the approvals that the last reply waits for. */
  async decide(decisions: Decision[]): Promise<void> {
    const { transcript } = this;
    const paused = transcript.messages;
    const reply = paused.at(-1);
    if (!reply || this.running) return;
    const edits = Object.fromEntries(decisions.map(({ id, sql }) => [id, sql]));
    this.overtaken.set(false);
    await this.run(async (streamer) => {
      transcript.messages = paused.with(-1, withDecisions(reply, decisions));
      await streamer.sendMessage(undefined, { body: { edits } });
      if (this.refused) transcript.messages = paused;
    });
    if (!hasCode(transcript.error, "conflict")) return;
    this.streamer?.clearError();
    this.overtaken.set(true);
    this.phase.set({ name: "loading" });
    await this.load();
  }

  /** The first question ties the chat to the source. */
  ask(text: string, source: string): void {
    if (this.running) return;
    if (!this.facts.get()) this.facts.set({ title: text, source, shared: false, mine: true });
    const messageId = newId();
    this.transcript.pushMessage({ id: messageId, role: "user", parts: [{ type: "text", text }] });
    this.overtaken.set(false);
    void this.run((streamer) => streamer.sendMessage({ text, messageId }));
  }

  /** Asks a question in place of an earlier one, and of all that followed it. */
  resend(messageId: string, text: string): Promise<void> {
    return this.replace((streamer) => streamer.sendMessage({ text, messageId }));
  }

  /** Asks the last question again, in place of its reply. */
  retry(): void {
    const hasReply = this.transcript.last?.role === "assistant";
    const start = async (streamer: Streamer): Promise<void> => {
      // A reply that broke off may still be running on the server, which would refuse a second.
      if (hasReply && !this.ended) await this.requestStop();
      await streamer.regenerate();
    };
    void (hasReply ? this.replace(start) : this.run(start));
  }

  /** The SDK drops what is replaced before it asks, but a server that refuses has kept it. */
  private async replace(start: (streamer: Streamer) => Promise<unknown>): Promise<void> {
    const before = this.transcript.messages;
    await this.run(start);
    if (!this.refused) return;
    toastFailure(this.transcript.error);
    this.transcript.messages = before;
  }

  /** The server ends the stream itself, after saying how the turn ended. */
  async stop(): Promise<void> {
    if (this.phase.get().name !== "working") return;
    this.phase.set({ name: "stopping" });
    // Repeated, because the request to stop can overtake the question.
    for (let attempt = 0; attempt < STOP_ATTEMPTS && this.stopping; attempt++) {
      await this.requestStop();
      await sleep(STOP_INTERVAL_MS);
    }
    if (this.stopping) await this.streamer?.stop();
  }

  /** Failing is harmless: the server also stops a turn whose connection stays closed. */
  private async requestStop(): Promise<void> {
    await stopTurn(this.id).catch(() => undefined);
  }

  private get running(): boolean {
    return runningSessions.get().includes(this);
  }

  private get stopping(): boolean {
    return this.phase.get().name === "stopping";
  }

  /** Whether the server has said how the last turn ended. A closed stream alone does not. */
  private get ended(): boolean {
    const last = this.transcript.last;
    return last?.role === "assistant" && last.metadata?.status !== undefined;
  }

  /** Whether the last request never became a turn. */
  private get refused(): boolean {
    return this.transcript.error instanceof ApiError;
  }

  private async run(start: (streamer: Streamer) => Promise<unknown>): Promise<void> {
    if (this.running) return;
    runningSessions.set([...runningSessions.get(), this]);
    this.phase.set({ name: "working" });
    const Client = await loadStreamer();
    this.transcript.error = Client ? undefined : unreachable();
    if (Client) {
      this.streamer ??= new Client(this.id, this.facts.get()?.source, this.transcript);
      await start(this.streamer);
      if (!this.refused) await this.reconnect(this.streamer);
    }
    this.transcript.flush();
    this.phase.set({ name: "idle" });
    runningSessions.set(runningSessions.get().filter((session) => session !== this));
    refreshChats();
    if (this.transcript.error) void refreshStatus();
  }

  /** Picks up a turn whose stream broke, if the server still has it. */
  private async reconnect(streamer: Streamer): Promise<void> {
    for (const delay of RECONNECT_DELAYS_MS) {
      if (this.ended) return;
      await sleep(delay);
      if (await this.catchUp(streamer)) return;
    }
  }

  /** Resolves to whether the server has nothing more to give. */
  private async catchUp(streamer: Streamer): Promise<boolean> {
    const question = this.transcript.messages.findLast(({ role }) => role === "user");
    if (!this.stopping) await streamer.resumeStream();
    // A turn that went on after an approval is replayed only from there.
    if (this.ended && this.transcript.last?.parts[0]?.type === "step-start") return true;
    try {
      // The turn may have ended while nobody was listening.
      const { messages: stored } = await getChat(this.id);
      if (stored.at(-2)?.id === question?.id) this.transcript.messages = stored;
      const unanswered = stored.at(-1)?.id === question?.id;
      const nothingToResume = this.transcript.last?.role === "user" && !this.transcript.error;
      return !unanswered || nothingToResume;
    } catch (error) {
      return this.stopping || hasCode(error, "not_found");
    }
  }
}
