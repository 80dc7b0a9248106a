// A Vitest reporter, and the way to add it to the command line.
"use strict";
const { existsSync, readFileSync } = require("fs");
const { dirname, join, resolve } = require("path");
const Report = require("./report.cjs");

const STATUS = { pass: "passed", fail: "failed" };
const ENDINGS = ["ts", "mts", "cts", "js", "mjs", "cjs"];
const OTHER_JOBS = /^(bench|init|list|complete|--help|-h|--version|-v|--clearCache|--merge-?[rR]eports.*)$/;

const firstError = ({ result }) => {
  const [error] = (result && result.errors) || [];
  return error ? `${error.name}: ${error.message}` : "";
};

class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
    this.bail = vitest.config.bail;
    this.report = new Report("vitest");
  }

  onTestCaseResult(test) {
    if (!this.report || test.result().state !== "failed") return;
    this.report.afterFailure(() => this.vitest.cancelCurrentRun("test-failure"));
  }

  // Vitest 4 calls only this one, Vitest 2 only the next, and Vitest 3 both.
  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors);
  }

  onFinished(files = [], errors = []) {
    if (!this.report) return;
    this.incomplete = this.report.stopped ? "vitest stopped early" : "";
    try {
      for (const file of files) this.walk(file.filepath, file, file.projectName ? [`[${file.projectName}]`] : []);
      for (const error of errors) {
        this.report.add(error.VITEST_TEST_PATH || "", ["unhandled error"], "failed", 0, error.message);
      }
      this.report.close(this.incomplete);
    } catch {}
    this.report = undefined;
  }

  walk(file, task, titles) {
    let status = STATUS[task.result && task.result.state] || "skipped";
    let message = firstError(task);
    if (task.tasks) {
      if (message) {
        this.report.add(file, titles, "failed", 0, message);
        this.incomplete = "vitest could not run a test file or suite";
      }
      for (const child of task.tasks) this.walk(file, child, [...titles, child.name]);
      return;
    }
    if (task.fails && status === "passed") [status, message] = ["skipped", "xfail"];
    if (this.bail && status === "failed") this.incomplete = "vitest stopped early";
    const line = task.location && task.location.line;
    this.report.add(file, titles, status, line, status === "passed" ? "" : message);
  }
}

// A file's text, with that of the files it imports by a relative path.
function withImports(file) {
  const text = readFileSync(file, "utf8");
  const imported = [...text.matchAll(/(?:from |require\()['"](\.[^'"]+?)(?:\.[cm]?[jt]s)?['"]/g)];
  const files = imported.flatMap(([, name]) => ENDINGS.map((ending) => join(dirname(file), `${name}.${ending}`)));
  return [text, ...files.filter(existsSync).map((each) => readFileSync(each, "utf8"))].join("\n");
}

// The config's text, as Vitest would find it.
function configText(args) {
  const at = args.findIndex((word) => /^(-c|--config)(=|$)/.test(word));
  if (at >= 0) return withImports(args[at].split("=")[1] || args[at + 1]);
  const root = args.findIndex((word) => /^(-r|--root)(=|$)/.test(word));
  let folder = resolve(root < 0 ? "." : args[root].split("=")[1] || args[root + 1]);
  for (; folder !== dirname(folder); folder = dirname(folder)) {
    for (const name of ["vitest", "vite"]) {
      for (const ending of ENDINGS) {
        const file = join(folder, `${name}.config.${ending}`);
        if (existsSync(file)) return withImports(file);
      }
    }
  }
  return "";
}

// Reporters on the command line replace the config's, so those are named again.
// Undefined where they are more than plain names: then nothing is added, and the text is read.
function ownReporters(args) {
  if (args.some((word) => /^--reporter(=|$)/.test(word))) return [];
  const text = configText(args);
  if (!/\breporters\b/.test(text)) return ["default"];
  const plain = text.match(/\breporters['"]?\s*:\s*(['"][\w-]+['"]|\[[\s,]*(?:['"][\w-]+['"][\s,]*)+\])\s*[,}]/);
  return plain ? plain[1].match(/[\w-]+/g) : undefined;
}

Reporter.join = () => {
  const args = process.argv.slice(2);
  const own = args.some((word) => OTHER_JOBS.test(word)) ? undefined : ownReporters(args);
  if (!own) return;
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  process.argv.splice(2 + end, 0, ...[...own, __filename].map((name) => `--reporter=${name}`));
};

module.exports = Reporter;
