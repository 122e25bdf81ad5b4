// The rows of the timeline: threads, grouped by process, in the order in which they matter.

import { plural, shorten } from "format.js";

/** @typedef {import("data.js").Profile} Profile */

/**
 * @typedef {object} Row
 * @property {number[]} threads one, or all those of a process
 * @property {boolean} isProcess
 * @property {boolean} isIndented
 * @property {string} name
 * @property {string} role what the thread was started to run, where that tells it from others of its name
 * @property {number} id
 */

/** What runtimes put between a new thread and the function that it was given. */
const LAUNCHER = /^(?:_start$|(?:void )?std::|<?(?:core|alloc)::|runtime\.|java[./]lang[./]|Thread\.|__rust)/;
const MOMENTS_ASKED = 32;

/**
 * @template Item, Key
 * @param {Item[]} items @param {(item: Item) => Key} keyOf @returns {Item[][]} in the order of their first members
 */
function groupBy(items, keyOf) {
    /** @type {Map<Key, Item[]>} */
    const groups = new Map();
    for (const item of items) {
        const group = groups.get(keyOf(item));
        if (group) group.push(item);
        else groups.set(keyOf(item), [item]);
    }
    return [...groups.values()];
}

/**
 * The outermost function of the program's own in most of a thread's stacks; "" when they do not agree.
 * @param {Profile} profile @param {number} thread
 */
function roleOf({ metrics, wall, nodes, functions }, thread) {
    const { starts, node: leaves } = wall || metrics[0].series;
    const step = Math.ceil((starts[thread + 1] - starts[thread]) / MOMENTS_ASKED);
    const names = [];
    for (let i = starts[thread]; i < starts[thread + 1]; i += step) {
        let outermost = "";
        for (let node = leaves[i]; node >= 0; node = nodes.parent[node]) {
            const { name, kind } = functions[nodes.func[node]];
            if ((kind === "program" || kind === "jit") && !LAUNCHER.test(name)) outermost = name;
        }
        if (outermost) names.push(outermost);
    }
    const most = groupBy(names, (name) => name).find((same) => same.length > names.length * 0.75);
    return most ? shorten(most[0]) : "";
}

/** @param {Profile} profile @param {number[]} members of one process @param {boolean} isIndented @returns {Row[]} */
function threadRows(profile, members, isIndented) {
    const rows = members.map((thread) => {
        const { name, tid } = profile.threads[thread];
        return { threads: [thread], isProcess: false, isIndented, name, role: "", id: tid };
    });
    for (const alike of groupBy(rows, (row) => row.name).filter((group) => group.length > 1)) {
        const roles = alike.map((row) => roleOf(profile, row.threads[0]));
        if (new Set(roles.filter(Boolean)).size > 1) alike.forEach((row, index) => (row.role = roles[index]));
    }
    return rows;
}

/**
 * The thread that fired the trigger, those that held it up, and then the busiest; and so their processes.
 * @param {Profile} profile @param {number[]} onPath @returns {Row[]}
 */
export function listRows(profile, onPath) {
    const { threads, lanes, metrics, trigger } = profile;
    const { starts, weight } = (metrics.find((metric) => !metric.series.isWall) || metrics[0]).series;
    const scores = threads.map((_, at) => weight.subarray(starts[at], starts[at + 1]).reduce((a, b) => a + b, 0));
    const leading = new Set([...lanes.filter((lane) => trigger && trigger.tid === threads[lane].tid), ...onPath]);
    const ordered = [...new Set([...leading, ...[...lanes].sort((a, b) => scores[b] - scores[a] || a - b)])];
    const processes = groupBy(ordered, (thread) => threads[thread].pid).map((members) => ({
        members,
        score: leading.has(members[0]) ? Number.MAX_VALUE : members.reduce((sum, at) => sum + scores[at], 0),
    }));
    return processes.sort((a, b) => b.score - a.score).flatMap(({ members }) => {
        // A heading over everything, or over one thread, would only cost a row.
        if (processes.length === 1 || members.length === 1) return threadRows(profile, members, false);
        const { process, pid } = threads[members[0]];
        const heading = { threads: members, isProcess: true, isIndented: false, name: process, role: "", id: pid };
        return [heading, ...threadRows(profile, members, true)];
    });
}

/**
 * The process of which these are all the threads, if there are several; or null.
 * @param {Profile} profile @param {number[]} chosen
 */
export function wholeProcess({ threads, lanes }, chosen) {
    const first = threads[chosen[0]];
    const isMember = (/** @type {number} */ thread) => threads[thread].pid === first.pid;
    if (chosen.length < 2 || !chosen.every(isMember)) return null;
    return lanes.filter(isMember).length === chosen.length ? first : null;
}

/** @param {Profile} profile @param {number[]} chosen */
export function describeThreads(profile, chosen) {
    const whole = wholeProcess(profile, chosen);
    if (whole) return `process ${whole.process} (${whole.pid})`;
    if (chosen.length > 1) return plural(chosen.length, "thread");
    const { name, tid } = profile.threads[chosen[0]];
    return `${name} (${tid})`;
}
