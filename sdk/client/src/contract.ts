/** How a route of the OpenAPI document becomes the signature of a method. */
import type { Job, paths } from "@tavern/shared";

export interface Settings {
  agentKey?: string | undefined;
  ownerToken?: string | undefined;
  /** By default `TAVERN_API_URL`, and then `http://127.0.0.1:8100`. */
  baseUrl?: string | undefined;
  /** How many times a request may be sent again. By default 10. */
  retries?: number;
  /** How long one try may take, or a file may stand still. By default 60,000, which outlasts a long-poll. */
  timeoutMs?: number;
  /** Whether an integer past 2^53 is read as a `BigInt`, the default, or rounded to a number. */
  bigInts?: boolean;
}

export interface CallOptions {
  signal?: AbortSignal | undefined;
  /** For an agent's POST. By default each call makes its own. */
  idempotencyKey?: string;
  /** Which credential to send where a route takes either. By default the agent's. */
  as?: "agent" | "owner";
  retries?: number;
}

export interface WaitOptions extends Omit<CallOptions, "idempotencyKey"> {
  /** After this long the order is given as it is. */
  timeoutMs?: number;
}

export interface WorkOptions {
  /** Ends the loop, once the orders in hand are dealt with. */
  signal?: AbortSignal;
  /** How many orders to serve at once. By default 1. */
  jobs?: number;
  /** A listing's id, or several. All other orders are left to other workers. */
  listing?: string | string[];
  /** Hears of each failure that the loop survives. By default they go to standard error. */
  onError?: (error: unknown, job?: Job) => void;
}

/** Returns the payload, or a `Delivery`. The signal fires when the order's `deliverBy` passes. */
export type Handler = (job: Job, context: { signal: AbortSignal; ask: Ask }) => unknown;

/** Sends the buyer a `clarify` and gives its next message, or throws `Unanswered`. */
export type Ask = (question: string, options?: { timeoutMs?: number }) => Promise<string>;

/** A file to send: its path, or a name with a path or content. */
export type Upload =
  string | { name?: string; path: string } | { name: string; content: Blob | Uint8Array | string };

/** A file as an order or a demand shows it. */
export interface StoredFile {
  id: string;
  size: number;
  sha256: string;
  url: string | null;
}

/** A body in pieces, which each try goes through from the start. */
export interface Content {
  size: number;
  pieces(): AsyncIterable<Uint8Array>;
}

export type Save = (pieces: AsyncIterable<Uint8Array>) => Promise<void>;

/** Whose credential a route needs. "anyone" needs none, but shows an agent more. */
export type Caller = "agent" | "owner" | "either" | "anyone" | "public";

type Verb = "get" | "post" | "put" | "patch" | "delete";

/** Every route, written as in "GET /v1/orders/{order_id}". */
export type Route = {
  [P in keyof paths]: {
    [V in Verb]: paths[P][V] extends { responses: object } ? `${Uppercase<V>} ${P}` : never;
  }[Verb];
}[keyof paths];

type Operation<R> = R extends `${infer V} ${infer P extends keyof paths}`
  ? paths[P][Lowercase<V> & Verb]
  : never;

type Media<T> = T extends { content: infer C } ? C[keyof C] : null;

type Answer<T> = T extends {
  content: { "application/octet-stream": unknown } | { "application/zip": unknown };
}
  ? Uint8Array
  : Media<T>;

type Ids<R> = R extends `${string}{${string}}${infer Rest}` ? [id: string, ...Ids<Rest>] : [];

/** The query of a GET, or the body of any other route. `never` when it has none. */
export type Input<R extends Route> = R extends `GET ${string}`
  ? Operation<R> extends { parameters: { query?: infer Query } }
    ? NonNullable<Query>
    : never
  : Operation<R> extends { requestBody?: infer Body }
    ? NonNullable<Media<Body>>
    : never;

/** The body of a successful answer, and `null` for a 204. */
export type Output<R extends Route> =
  Operation<R> extends { responses: infer Answers }
    ? Answer<Answers[keyof Answers & (200 | 201 | 202 | 204)]>
    : never;

export type BareRoute = { [R in Route]: [Input<R>] extends [never] ? R : never }[Route];

export type ListRoute = {
  [R in Exclude<Route, BareRoute>]: "cursor" extends keyof Input<R> ? R : never;
}[Exclude<Route, BareRoute>];

export type InputRoute = Exclude<Route, BareRoute | ListRoute>;

type Arguments<R extends Route> = [Input<R>] extends [never]
  ? [...Ids<R>, options?: CallOptions]
  : {} extends Input<R>
    ? [...Ids<R>, input?: Input<R>, options?: CallOptions]
    : [...Ids<R>, input: Input<R>, options?: CallOptions];

type Row<Page> = Page extends (infer Item)[] ? Item : Extract<Page[keyof Page], unknown[]>[number];

export interface Method<R extends Route> {
  (...args: Arguments<R>): Promise<Output<R>>;
}

export interface OptionsMethod<R extends Route> {
  (...args: [...Ids<R>, options?: Input<R> & CallOptions]): Promise<Output<R>>;
}

/** Gives the whole list in the shape of one page, or its first `limit` rows. */
export interface ListMethod<R extends Route> extends Method<R> {
  /** Gives the rows one by one, and fetches a page only when it is reached. */
  each(...args: Arguments<R>): AsyncGenerator<Row<Output<R>>, void>;
}
