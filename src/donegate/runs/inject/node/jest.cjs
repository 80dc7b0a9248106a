// Reads what Jest's runCLI returns. An added reporter would replace those of the project.
"use strict";
const Module = require("module");
const Report = require("./report.cjs");

const STATUS = { passed: "passed", failed: "failed" };

function write(report, { results, globalConfig }) {
  let incomplete = "";
  if (results.wasInterrupted || results.testResults.length < results.numTotalTestSuites) {
    incomplete = "jest stopped early";
  }
  for (const { testFilePath: file, testResults: tests, testExecError: error } of results.testResults) {
    for (const test of tests) {
      const titles = [...test.ancestorTitles, test.title];
      const status = STATUS[test.status] || "skipped";
      const message = test.failing ? "xfail" : (test.failureMessages || [])[0];
      const line = test.location && test.location.line;
      report.add(file, titles, test.failing && status === "passed" ? "skipped" : status, line, message);
    }
    if (error) {
      report.add(file, [], "failed", 0, error.message || error);
      incomplete = "jest could not run a test file";
    }
  }
  if (globalConfig.bail && results.numFailedTests) incomplete = "jest stopped early";
  return incomplete;
}

let report, watcher;

// Jest's own `bail` exits before runCLI returns, so the run is interrupted as a key press would.
const watching = (TestWatcher) =>
  class extends TestWatcher {
    constructor(...given) {
      super(...given);
      watcher = this;
    }
  };

const heeding = (addResult) =>
  function (all, one) {
    if (report && watcher && one.numFailingTests) report.afterFailure(() => watcher.setState({ interrupted: true }));
    return addResult(all, one);
  };

const reporting = (runCLI) =>
  async function (argv, ...more) {
    const runsTests = !(argv.listTests || argv.showConfig || argv.clearCache);
    if (!runsTests || !process.env.DONEGATE_REPORTS) return runCLI(argv, ...more);
    if (process.env.DONEGATE_KEEP_GOING) argv = { ...argv, bail: 0 };
    report = new Report("jest");
    const outcome = await runCLI(argv, ...more);
    try {
      report.close(write(report, outcome));
    } catch {}
    return outcome;
  };

const WRAPPED = new Map([["@jest/core", ["runCLI", reporting]]]);
if (process.env.DONEGATE_PATIENCE) {
  WRAPPED.set("jest-watcher", ["TestWatcher", watching]).set("@jest/test-result", ["addResult", heeding]);
}

const load = Module._load;
Module._load = function (request) {
  const loaded = load.apply(this, arguments);
  if (!WRAPPED.has(request)) return loaded;
  const [name, wrap] = WRAPPED.get(request);
  return new Proxy({}, { get: (_, key) => (key === name ? wrap(loaded[key]) : loaded[key]) });
};
