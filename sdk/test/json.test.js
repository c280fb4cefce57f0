import assert from "node:assert/strict";
import { test } from "node:test";

import { parseJson, stringifyJson } from "../client/src/index.js";
import { fake } from "./fake.js";

test("only an integer that a number would round becomes a BigInt", () => {
  for (const [text, value] of [
    ["9007199254740991", 9007199254740991],
    ["9007199254740992", 9007199254740992n],
    ["[-9007199254740993]", [-9007199254740993n]],
    ["[0.12345678901234567,12345678901234567e3]", [0.12345678901234567, 12345678901234567e3]],
    ['{"9007199254740993":"9007199254740993"}', { "9007199254740993": "9007199254740993" }],
    ['["\\\\",9007199254740993]', ["\\", 9007199254740993n]],
    ['["\\"9007199254740993"]', ['"9007199254740993']],
  ]) {
    assert.deepEqual(parseJson(text), value);
  }
  assert.throws(() => parseJson("{9007199254740993:1}"), SyntaxError);
});

test("what is read is written back the same, whatever its keys or its escapes", () => {
  const text = `{"__proto__":{"n":${10n ** 30n}},"text":"${"\\n".repeat(1_000_000)}"}`;
  assert.equal(stringifyJson(parseJson(text)), text);
});

test("a program that wants only numbers can say so", async (t) => {
  const script = [(response) => response.end("[9007199254740993]")];
  const { tavern } = await fake(t, script, { bigInts: false });
  assert.deepEqual(await tavern.me(), [9007199254740992]);
});
