// What a search finds among the functions and the threads.

import { percent, plural } from "format.js";

/** @typedef {import("data.js").Profile} Profile */

/**
 * @typedef {object} Found
 * @property {string} problem why the pattern is bad, or ""
 * @property {Uint8Array} matches by function; the names of threads are among those
 * @property {boolean} inCode some match is a function, not a thread's name
 * @property {Set<number>} lanes the threads that match by name, by their process's name or by id
 */

/** Plain text in either case, since names are full of ( * [ +; a regular expression goes between slashes. */
function matcherFor(/** @type {string} */ search) {
    const [, source, flags] = /^\/(.+)\/(i?)$/.exec(search) || [];
    const pattern = source ? new RegExp(source, flags) : null;
    const text = search.toLowerCase();
    return (/** @type {string} */ name) => (pattern ? pattern.test(name) : name.toLowerCase().includes(text));
}

/** @param {Profile} profile @param {string} search @returns {Found} */
export function find({ functions, threads, lanes }, search) {
    try {
        const test = matcherFor(search);
        const matches = Uint8Array.from(functions, ({ name }) => Number(test(name)));
        const isFound = (/** @type {import("data.js").Thread} */ { name, process, pid, tid }) =>
            test(name) || test(process) || search === String(tid) || search === String(pid);
        return {
            problem: "",
            matches,
            inCode: functions.some(({ kind }, func) => matches[func] && kind !== "thread"),
            lanes: new Set(lanes.filter((lane) => isFound(threads[lane]))),
        };
    } catch (problem) {
        if (!(problem instanceof SyntaxError)) throw problem;
        const reason = problem.message.replace(/^.*: /, "").toLowerCase();
        return { problem: reason, matches: new Uint8Array(functions.length), inCode: false, lanes: new Set() };
    }
}

/**
 * Threads are counted apart from functions, or a search for "redis" would be 100% of any profile of redis-server.
 * @param {import("scene.js").Scene} scene
 */
export function describeFound({ found, marks, tally, state }) {
    if (!found) return "";
    if (found.problem) return `Bad pattern: ${found.problem}`;
    const [matched] = found.inCode && marks ? tally.sumBy((node) => marks[node] - 1) : [];
    const parts = [
        matched ? `${percent(matched.total, tally.sum)} match` : "",
        found.lanes.size ? plural(found.lanes.size, "thread") : "",
    ].filter(Boolean);
    if (parts.length) return parts.join(" · ");
    if (found.inCode) return "no match in what is chosen";
    return /^[^/].*(\||\.\*|\$$)|^\^/.test(state.search) ? "no match; a pattern goes between slashes" : "no match";
}
