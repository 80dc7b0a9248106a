// One start of a test runner, written down. readers/reports.py has the format.
"use strict";
const { mkdirSync, openSync, writeSync } = require("fs");
const { join } = require("path");
const { stringify } = JSON;
const { clearTimeout, setTimeout } = require("timers");

// While a report is open, the runners that tests start report nothing.
module.exports = class Report {
  constructor(runner) {
    this.folder = process.env.DONEGATE_REPORTS;
    delete process.env.DONEGATE_REPORTS;
    this.seen = new Map();
    this.patience = Number(process.env.DONEGATE_PATIENCE);
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      this.file = openSync(join(this.folder, `${Date.now()}000-${process.pid}.jsonl`), "a");
    } catch {}
    this.write({ runner });
  }

  write(entry) {
    try {
      writeSync(this.file, `${stringify(entry)}\n`);
    } catch {}
  }

  add(file, titles, status, line, message) {
    let name = titles.filter(Boolean).join(" > ");
    const count = (this.seen.get(file + name) || 0) + 1;
    this.seen.set(file + name, count);
    if (count > 1) name += ` #${count}`;
    this.write([file, name, status, line || 0, String(message || "").trim().slice(0, 4000)]);
  }

  // Where a failure is all that the gate waits for, `stop` is called a moment after the first.
  afterFailure(stop) {
    if (!this.patience || this.timer) return;
    this.timer = setTimeout(() => {
      this.stopped = true;
      stop();
    }, this.patience * 1000).unref();
  }

  close(incomplete) {
    clearTimeout(this.timer);
    this.write({ incomplete });
    if (this.folder) process.env.DONEGATE_REPORTS = this.folder;
  }
};
