/**
 * As `JSON.parse`, but an integer that a number cannot safely hold is a `BigInt`.
 * @param {string} text
 * @returns {any}
 */
export function parseJson(text: string): any;
/**
 * As `JSON.stringify`, but a `BigInt` is written as an integer, and `NaN` and `Infinity` throw.
 * @param {unknown} value
 * @returns {string}
 */
export function stringifyJson(value: unknown): string;
