// Random ids: numbers for the core, and hex for `beforeSend` and storage.

import type { Attributes, SpanRecord } from "./types.js";

/** 32-bit words, most significant first: four of a trace id, two of a span id, and two more if it has a parent. */
export type Ids = number[];

export type SpanEvent = [millisecondsIntoSpan: number, name: string, attributes: Attributes];

/** A record as the SDK holds it. */
export interface Span extends Pick<SpanRecord, "name" | "attributes" | "startTime" | "endTime"> {
  ids: Ids;
  events?: SpanEvent[];
}

const randomWords = (count: number): Ids => [...crypto.getRandomValues(new Int32Array(count))];

export const randomIds = (): Ids => randomWords(6);

export const hex = (words: Ids): string => words.map((word) => (word >>> 0).toString(16).padStart(8, "0")).join("");

export const randomHex = (): string => hex(randomWords(2));

/** A span as `beforeSend` sees it and storage holds it. */
export const recordOf = ({ name, attributes, startTime, endTime, ids }: Span): SpanRecord => ({
  name,
  attributes,
  startTime,
  endTime,
  traceId: hex(ids.slice(0, 4)),
  spanId: hex(ids.slice(4, 6)),
  parentSpanId: hex(ids.slice(6)) || undefined,
});

export const idsOf = (record: SpanRecord): Ids =>
  [record.traceId, record.spanId, record.parentSpanId].join("").match(/.{8}/g)?.map((word) => parseInt(word, 16)) ?? [];
