// Each way to name, define and call a function, with 25 ms of CPU time in each. Usage: node kinds.js ADDON MODULE
// Right answer: tests/tool/test_node.py lists who calls `spin`.
"use strict";
const { Worker, isMainThread, parentPort } = require("worker_threads");

function spin(action = () => {}) {
    for (const end = process.cpuUsage().user + 25e3; process.cpuUsage().user < end;)
        for (let i = 0; i < 2000; i++) action(i);
}

class Cart {
    constructor() { spin(); }
    total() { spin(); }
    get size() { spin(); return 1; }
}
const helpers = {};
helpers.inferred = function () { spin(); };
function größe() { spin(); }
function 合計𠮷() { spin(); }
function* generate() { yield; spin(); }
async function later() { await null; spin(); }
function calledBack() { spin(); }
function inWorker() { spin(); }
function match() { spin(() => /^(a|b|ab)*c$/.test("ababababab")); }
function nap() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100); }
function descend(depth) { if (depth) descend(depth - 1); else spin(); }

async function main() {
    const cart = new Cart();
    cart.total(cart.size);
    helpers.inferred();
    größe();
    合計𠮷();
    [1].forEach(() => spin());
    Array.from(generate());
    match();
    nap();
    descend(200);
    require(process.argv[2]).call(calledBack);
    (await import(process.argv[3])).inModule(spin);
    await later();
    const worker = new Worker(__filename);
    await new Promise((resolve) => worker.once("message", resolve));
    worker.unref();
    spin();
}

if (isMainThread) {
    main();
} else {
    inWorker();
    parentPort.on("message", () => {}).postMessage("done");
}
