// Node loads this first, since donegate names it in NODE_OPTIONS. It must never make a run fail.
"use strict";
try {
  if (process.env.DONEGATE_SCRATCH) require("./scratch.cjs");
  if (process.env.DONEGATE_REPORTS) {
    const program = (process.argv[1] || "").replace(/\\/g, "/");
    if (process.env.NODE_TEST_CONTEXT === "child-v8") require("./node-test.cjs");
    else if (/\/(\.bin\/vitest|vitest\/vitest\.mjs)$/.test(program)) require("./vitest.cjs").join();
    else if (/node_modules|jest/.test(program)) require("./jest.cjs");
  }
} catch {}
