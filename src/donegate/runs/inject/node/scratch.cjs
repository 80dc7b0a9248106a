// In a run on old code: notes what is read from the user's checkout, and which servers are called.
// scratch/evidence.py reads the notes.
"use strict";
const fs = require("fs");
const Module = require("module");
const { Socket } = require("net");
const { resolve, sep } = require("path");
const { fileURLToPath } = require("url");

const real = process.env.DONEGATE_REAL + sep;
const notes = fs.openSync(process.env.DONEGATE_NOTES, "a");
const { writeSync } = fs;
const noted = new Set();

function note(kind, what) {
  const entry = `${kind} ${what}\0`;
  if (!noted.has(entry)) writeSync(notes, entry);
  noted.add(entry);
}

function noteFile(name) {
  const file = resolve(String(name).startsWith("file:") ? fileURLToPath(name) : String(name));
  if (file.startsWith(real) && !file.startsWith(__dirname)) note("file", file);
}

function noteServer(first, host) {
  const options = Array.isArray(first) ? first[0] : first;
  if (options.port) note("server", `${options.host || "localhost"}:${options.port}`);
  else if (Number(options)) note("server", `${typeof host === "string" ? host : "localhost"}:${options}`);
}

function watch(owner, name, see) {
  owner[name] = new Proxy(owner[name], {
    apply(original, self, args) {
      try {
        see(...args);
      } catch {}
      return Reflect.apply(original, self, args);
    },
  });
}

for (const name of ["readFileSync", "readFile", "createReadStream"]) watch(fs, name, noteFile);
watch(fs.promises, "readFile", noteFile);
watch(Socket.prototype, "connect", noteServer);
Module.syncBuiltinESMExports();
// Newer versions load modules without the functions above.
if (Module.registerHooks) {
  Module.registerHooks({
    resolve(specifier, context, next) {
      const found = next(specifier, context);
      if (found.url.startsWith("file:")) noteFile(found.url);
      return found;
    },
  });
}
note("watched", "node");
