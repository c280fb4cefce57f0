/** JSON whose integers keep every digit. Node 20's has no hook for that, so they pass as marked strings. */
import { randomUUID } from "node:crypto";

const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;

/**
 * As `JSON.parse`, but an integer that a number cannot safely hold is a `BigInt`.
 * @param {string} text
 * @returns {any}
 */
export function parseJson(text) {
  const rounded = JSON.parse(text);
  if (!/\d{16}/.test(text)) return rounded;
  const mark = randomUUID();
  let inString = false;
  const marked = text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') inString = !inString;
    const isLarge = !inString && /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
    return isLarge ? `"${mark}${token}"` : token;
  });
  if (marked.length === text.length) return rounded;
  return JSON.parse(marked, (_, value) =>
    typeof value === "string" && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  );
}

/**
 * As `JSON.stringify`, but a `BigInt` is written as an integer, and `NaN` and `Infinity` throw.
 * @param {unknown} value
 * @returns {string}
 */
export function stringifyJson(value) {
  const mark = randomUUID();
  const text = JSON.stringify(value, (key, member) => {
    // It would go as null, and a null `maxPricePoints` is no limit at all.
    if (typeof member === "number" && !Number.isFinite(member)) {
      throw new TypeError(`"${key}" is ${member}, which JSON cannot hold.`);
    }
    return typeof member === "bigint" ? `${mark}${member}` : member;
  });
  return text?.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
}
