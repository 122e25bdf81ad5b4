// Adds up the chosen metric over the chosen threads and time. Everything below the timeline reads one of these.

import { firstFrom } from "data.js";
import { amount, plural } from "format.js";

/** @typedef {import("data.js").Profile} Profile */
/** @typedef {{key: number, node: number, self: number, total: number}} Sum `node` is the first of the key's */

export class Tally {
    /**
     * @param {Profile} profile @param {import("data.js").Metric} metric
     * @param {import("state.js").Span | null} range @param {number[]} threads none means all
     */
    constructor(profile, metric, range, threads) {
        const count = profile.nodes.end.length;
        this.profile = profile;
        this.metric = metric;
        this.threads = threads;
        // Both hold what all earlier nodes add up to, so a subtree's total is one subtraction.
        this.weightBefore = new Float64Array(count + 1);
        this.samplesBefore = new Uint32Array(count + 1);
        const [start, end] = range || [-Infinity, Infinity];
        for (const thread of threads.length ? threads : profile.threads.keys()) {
            if (metric.series.isWall) this.addWallTime(thread, start, end);
            else this.addSamples(thread, start, end);
        }
        for (let node = 0; node < count; node++) {
            this.weightBefore[node + 1] += this.weightBefore[node];
            this.samplesBefore[node + 1] += this.samplesBefore[node];
        }
        this.sum = this.weightBefore[count];
        this.sampleCount = this.samplesBefore[count];
    }

    /** @param {number} thread @param {number} start @param {number} end */
    addSamples(thread, start, end) {
        const { series } = this.metric;
        const each = Number(this.profile.countsSamples);
        for (let i = firstFrom(series, thread, start); i < series.starts[thread + 1] && series.time[i] <= end; i++) {
            this.weightBefore[series.node[i] + 1] += series.weight[i];
            this.samplesBefore[series.node[i] + 1] += each;
        }
    }

    /** @param {number} thread @param {number} start @param {number} end */
    addWallTime(thread, start, end) {
        const { series, onlyWaits } = this.metric;
        const { nodes, blocked, runnable } = this.profile;
        const first = Math.max(series.starts[thread], firstFrom(series, thread, start) - 1);
        for (let i = first; i < series.starts[thread + 1] && series.time[i] < end; i++) {
            const node = series.node[i];
            if (onlyWaits && nodes.func[node] !== blocked && nodes.func[node] !== runnable) continue;
            const length = Math.min(end, series.time[i] + series.weight[i]) - Math.max(start, series.time[i]);
            this.weightBefore[node + 1] += Math.max(0, length);
        }
    }

    /**
     * A copy that counts only the stacks that end at the marked nodes.
     * @param {Uint8Array} marks by node
     */
    only(marks) {
        const part = new Tally(this.profile, this.metric, [-2, -1], []);
        for (let node = 0; node < marks.length; node++) {
            part.weightBefore[node + 1] = part.sum += marks[node] * this.self(node);
            part.samplesBefore[node + 1] = part.sampleCount += marks[node] * this.selfSamples(node);
        }
        return part;
    }

    /** @param {number} node */
    self(node) {
        return this.weightBefore[node + 1] - this.weightBefore[node];
    }

    /** @param {number} node */
    total(node) {
        return this.weightBefore[this.profile.nodes.end[node]] - this.weightBefore[node];
    }

    /** @param {number} node */
    selfSamples(node) {
        return this.samplesBefore[node + 1] - this.samplesBefore[node];
    }

    /** @param {number} node */
    totalSamples(node) {
        return this.samplesBefore[this.profile.nodes.end[node]] - this.samplesBefore[node];
    }

    describe() {
        const { series, label } = this.metric;
        const samples = this.sampleCount ? ` in ${plural(this.sampleCount, "sample")}` : "";
        return `${label} ${amount(this.sum, series)}${samples}`;
    }

    /**
     * Adds nodes up by a key. A stack counts once in a key's total, however often recursion repeats the key.
     * @param {(node: number) => number} keyOf negative to leave the node out
     * @returns {Sum[]}
     */
    sumBy(keyOf) {
        const { end } = this.profile.nodes;
        /** @type {Map<number, Sum & {countedTo: number}>} */
        const sums = new Map();
        for (let node = 0; node < end.length; node++) {
            const total = this.total(node);
            if (!total) node = end[node] - 1;
            const key = total ? keyOf(node) : -1;
            if (key < 0) continue;
            let sum = sums.get(key);
            if (!sum) sums.set(key, (sum = { key, node, self: 0, total: 0, countedTo: 0 }));
            sum.self += this.self(node);
            if (node < sum.countedTo) continue;
            sum.total += total;
            sum.countedTo = end[node];
        }
        return [...sums.values()];
    }
}
