// Unpacks the recording that page.c put in the page. Times are nanoseconds from its start.

import { visible } from "format.js";

/** @typedef {"program" | "library" | "kernel" | "jit" | "unknown" | "thread" | "blocked" | "runnable"} Kind */
/** @typedef {{name: string, module: string, kind: Kind}} Func */
/** @typedef {{name: string, process: string, pid: number, tid: number, isIdle: boolean}} Thread */
/** @typedef {{text: string, fix: string | null, serious: boolean}} Finding */
/** @typedef {{text: string, start: number, time: number, tid: number, signal: string | null}} Trigger */
/** @typedef {{name: string, isChosen: boolean, isWall: boolean, interval: number} & Unit} Event */
/** @typedef {{isTime: boolean, isBytes: boolean, decimals: number}} Unit a weight of 1 is 10 ** -decimals */

/**
 * @typedef {object} Description
 * @property {string} title
 * @property {string} version
 * @property {boolean} countsSamples false when read from folded stacks or pprof, where a moment is a sum
 * @property {string} filter the flags that the export was filtered by, quoted for a shell
 * @property {number} duration 0 when the samples have no times
 * @property {string} origin the start, in nanoseconds on the recording's clock
 * @property {Record<string, string>} facts
 * @property {Record<string, string>} labels
 * @property {Finding[]} findings
 * @property {[time: number, count: number][]} losses
 * @property {Trigger} [trigger]
 * @property {import("path.js").Path} [path]
 * @property {import("memory.js").Level[]} [memory]
 * @property {Event[]} events
 * @property {Thread[]} threads
 * @property {Func[]} functions
 * @property {string[]} files
 * @property {Record<string, string>} [quotes] source text by "file:line"
 */

/** @typedef {ReturnType<typeof readNodes>} Nodes */
/** @typedef {ReturnType<typeof readSeries>} Series */
/** @typedef {ReturnType<typeof readProfile>} Profile */

/**
 * What the page can count: one event, or for wall time all of it or just the waits.
 * @typedef {{id: string, label: string, isTime: boolean, series: Series, onlyWaits: boolean}} Metric
 */

export const CALLED = 1;
export const INLINED = 2;

const HEAP_LABELS = new Map([
    ["heap-allocated", "Allocated"], ["heap-peak", "At the peak"], ["heap-live", "Never freed"],
    ["heap-allocated-objects", "Objects allocated"], ["heap-peak-objects", "Objects at the peak"],
    ["heap-live-objects", "Objects never freed"],
]);

class Numbers {
    /** @param {Uint8Array} bytes */
    constructor(bytes) {
        this.bytes = bytes;
        this.at = 0;
    }

    next() {
        let value = 0;
        for (let scale = 1; ; scale *= 128) {
            const byte = this.bytes[this.at++];
            value += (byte & 127) * scale;
            if (!(byte & 128)) return value;
        }
    }

    nextSigned() {
        const value = this.next();
        return value % 2 ? -(value + 1) / 2 : value / 2;
    }

    /** @param {number} count */
    column(count) {
        const values = new Uint32Array(count);
        for (let i = 0; i < count; i++) values[i] = this.next();
        return values;
    }
}

/**
 * Every stack as one tree, depth first: a node's descendants are those from it up to its `end`. Its roots are thread
 * names, and a wait ends in a node that says [blocked] or [runnable].
 * @param {Numbers} numbers
 */
function readNodes(numbers) {
    const sites = numbers.column(numbers.next() * 3);
    const count = numbers.next();
    const nodes = {
        parent: new Int32Array(count),
        end: new Uint32Array(count).fill(count),
        func: new Uint32Array(count),
        inlined: new Uint8Array(count),
        /** An index into the files, or -1. */
        file: new Int32Array(count),
        line: new Uint32Array(count),
    };
    for (let node = 0; node < count; node++) {
        let parent = node - 1;
        for (let climb = numbers.next(); climb; climb--) {
            nodes.end[parent] = node;
            parent = nodes.parent[parent];
        }
        const site = numbers.next() * 3;
        nodes.parent[node] = parent;
        nodes.func[node] = sites[site] >>> 1;
        nodes.inlined[node] = sites[site] & 1;
        nodes.file[node] = sites[site + 1] - 1;
        nodes.line[node] = sites[site + 2];
    }
    return nodes;
}

/**
 * One event's moments: those of thread T, in time order, are from `starts[T]` up to `starts[T + 1]`. A moment of wall
 * time lasts for its weight.
 * @param {Numbers} numbers @param {Event} event @param {number} threadCount
 */
function readSeries(numbers, event, threadCount) {
    const leaves = numbers.column(numbers.next());
    const starts = new Uint32Array(threadCount + 1);
    for (let thread = 0; thread < threadCount; thread++) starts[thread + 1] = starts[thread] + numbers.next();
    const count = starts[threadCount];
    const node = numbers.column(count);
    const time = new Float64Array(count);
    const weight = new Float64Array(count);
    for (let i = 0; i < count; i++) node[i] = leaves[node[i]];
    for (let i = 0; i < count; i++) time[i] = numbers.next() * 1000;
    for (let i = 0; i < count; i++) weight[i] = event.isWall ? numbers.next() * 1000 : numbers.nextSigned();
    for (let thread = 0; thread < threadCount; thread++) {
        for (let i = starts[thread] + 1; i < starts[thread + 1]; i++) {
            time[i] += time[i - 1] + (event.isWall ? weight[i - 1] : 0);
            if (!event.isWall) weight[i] += weight[i - 1];
        }
    }
    /** The thread that ended a wait, plus one. */
    const waker = numbers.column(event.isWall ? count : 0);
    return { ...event, starts, node, time, weight, waker };
}

/**
 * For each node, the one that speaks for its stack: the innermost function of the program's own, since "futex_wait"
 * says less than who waited. Without one, the innermost outside the kernel, and then of any kind.
 * @param {Nodes} nodes @param {Kind[]} kinds by function
 */
function findOwners(nodes, kinds) {
    const owners = new Uint32Array(nodes.func.length);
    const ownKinds = kinds.map((kind) => kind === "program" || kind === "jit");
    const isOwn = (/** @type {number} */ node) => ownKinds[nodes.func[node]];
    for (let node = 0; node < owners.length; node++) {
        const parent = nodes.parent[node];
        const kind = kinds[nodes.func[node]];
        const hasCaller = parent >= 0 && nodes.parent[parent] >= 0;
        const isCalledByUser = hasCaller && kind === "kernel" && kinds[nodes.func[owners[parent]]] !== "kernel";
        const defers = nodes.inlined[node] || kind === "blocked" || kind === "runnable" || isCalledByUser;
        owners[node] = hasCaller && (defers || (!isOwn(node) && isOwn(owners[parent]))) ? owners[parent] : node;
    }
    return owners;
}

/** @param {Series[]} all @returns {Metric[]} */
function listMetrics(all) {
    const timed = all.filter((series) => series.isTime && !series.isWall);
    return all.flatMap((series, index) => {
        const { isTime } = series;
        if (series.isWall) {
            return [
                { id: "wall", label: "Wall time", isTime, series, onlyWaits: false },
                { id: "waits", label: "Off CPU", isTime, series, onlyWaits: true },
            ];
        }
        const label = isTime && timed.length === 1 ? "CPU time" : HEAP_LABELS.get(series.name) || series.name;
        return [{ id: String(index), label, isTime, series, onlyWaits: false }];
    });
}

/** @param {Uint8Array} bytes */
function readProfile(bytes) {
    const lineEnd = bytes.indexOf(10);
    /** @type {Description} */
    const description = JSON.parse(new TextDecoder().decode(bytes.subarray(0, lineEnd)), (_key, value) =>
        typeof value === "string" ? visible(value) : value);
    const numbers = new Numbers(bytes.subarray(lineEnd + 1));
    const nodes = readNodes(numbers);
    const series = description.events.map((event) => readSeries(numbers, event, description.threads.length));
    const kinds = description.functions.map((func) => func.kind);
    const copies = new Uint8Array(kinds.length);
    nodes.func.forEach((func, node) => (copies[func] |= nodes.inlined[node] ? INLINED : CALLED));
    return {
        ...description,
        nodes,
        owners: findOwners(nodes, kinds),
        /** The threads that have moments. One that was renamed has them all under its busiest name. */
        lanes: [...description.threads.keys()].filter((at) => series.some(({ starts }) => starts[at] < starts[at + 1])),
        metrics: listMetrics(series),
        wall: series.find((one) => one.isWall && one.node.length > 0) || null,
        blocked: kinds.indexOf("blocked"),
        runnable: kinds.indexOf("runnable"),
        kinds: new Set(kinds),
        hasInlined: nodes.inlined.includes(1),
        /** By function: CALLED, INLINED or both. */
        copies,
    };
}

/** @param {string} base64 */
export async function loadProfile(base64) {
    const text = atob(base64);
    const packed = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
    const stream = /** @type {ReadableStream} */ (new Response(packed).body);
    const unpacked = await new Response(stream.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
    return readProfile(new Uint8Array(unpacked));
}

/**
 * The first of a thread's moments at or after `time`.
 * @param {Series} series @param {number} thread @param {number} time
 */
export function firstFrom(series, thread, time) {
    let low = series.starts[thread];
    for (let high = series.starts[thread + 1]; low < high; ) {
        const middle = (low + high) >>> 1;
        if (series.time[middle] < time) low = middle + 1;
        else high = middle;
    }
    return low;
}
