// For node --require: says "done" at exit, and stays until its input ends, so that a slow recorder can still read it.
"use strict";
const fs = require("fs");

if (require("worker_threads").isMainThread) {
    process.on("exit", () => {
        fs.writeSync(1, "done\n");
        fs.readFileSync(0);
    });
}
