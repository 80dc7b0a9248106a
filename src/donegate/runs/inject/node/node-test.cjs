// `node --test` runs each file in a child, which sends its events up through a v8 serializer.
// They are read on their way: an added reporter crashes beside the user's own.
"use strict";
const { DefaultSerializer, deserialize } = require("v8");
const Report = require("./report.cjs");

const file = process.argv[1];
const report = new Report("node");
const titles = [];
let [isTestFile, failed, ended, incomplete] = [false, false, false, ""];

// By now an error has become one byte for its kind, and then its serialized form.
function revive(bytes) {
  if (!ArrayBuffer.isView(bytes)) return bytes;
  try {
    const { constructor: name, properties } = deserialize(bytes.subarray(1));
    const fields = Object.entries(properties).map(([key, { value }]) => [key, value]);
    return { name, ...Object.fromEntries(fields) };
  } catch {
    return {};
  }
}

function describe(error) {
  const cause = revive(error.cause);
  const { name, message } = cause && cause.message ? cause : error;
  return `${name}: ${message}`;
}

function see({ type, data }) {
  if (typeof type !== "string" || !type.startsWith("test:")) return;
  isTestFile = true;
  if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
  if (type === "test:plan" && data.nesting === 0) ended = true;
  if (type !== "test:pass" && type !== "test:fail") return;
  const { error: bytes, type: kind } = data.details || {};
  const error = revive(bytes);
  const blamesChildren = error && error.failureType === "subtestsFailed";
  if (kind === "suite" && (!error || blamesChildren)) return;
  if (kind === "suite") incomplete = "node --test could not run a suite";
  const status = data.skip || data.todo ? "skipped" : type === "test:pass" ? "passed" : "failed";
  failed = failed || status === "failed";
  const name = [...titles.slice(0, data.nesting), data.name];
  report.add(file, name, status, data.line, blamesChildren ? "a subtest failed" : error && describe(error));
}

const { writeValue } = DefaultSerializer.prototype;
DefaultSerializer.prototype.writeValue = function (value) {
  try {
    see(value);
  } catch {}
  return writeValue.call(this, value);
};

let crash = "";
process.on("uncaughtExceptionMonitor", (error) => (crash = crash || error));
process.on("exit", (code) => {
  if (code && !failed) report.add(file, [], "failed", 0, crash);
  else if (!isTestFile) report.add(file, [], "passed"); // a plain script counts as one test
  const cutShort = isTestFile ? !ended : code;
  report.close(cutShort ? "a file under node --test ended early" : incomplete);
});
