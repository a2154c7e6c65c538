/** Parsed JSON that a test is about to make assertions on. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Json = any;
