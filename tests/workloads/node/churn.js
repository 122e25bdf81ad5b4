// Code that is made, run, deoptimized, freed and replaced, for S seconds of CPU time.
// Usage: node --expose-gc churn.js S
// Right answer: outer_N calls only middle_N, which calls only inner_N, a new closure each time. They are on lines
// 1 to 3 of made_N.js.
"use strict";
const vm = require("vm");

function make(n) {
    const sum = (count, term) => `let s = 0; for (let i = 0; i < ${count}; i++) s += ${term}; return s;`;
    return vm.runInThisContext(
        `(function () { function outer_${n}(x) { ${sum(40, `middle_${n}(x)`)} }
            function middle_${n}(x) { const kept = [x]; return (${"0, ".repeat(n % 7 + 1)}
                function inner_${n}() { ${sum(30 + n % 9, "kept[0] + i % 3")} })(); }
            return outer_${n}; })()`, { filename: `made_${n}.js` });
}

function main(end) {
    for (let n = 0; process.cpuUsage().user < end; n++) {
        const outer = make(n);
        for (let i = 0; i < 300 * (1 + n % 4); i++) outer(i < 700 ? i : i + 0.5);
        if (n % 4 === 3) global.gc();
    }
}
main(process.cpuUsage().user + Number(process.argv[2]) * 1e6);
