// What one thread did in each pixel of the timeline's width.

import { firstFrom } from "data.js";

/** @typedef {import("data.js").Profile} Profile */
/** @typedef {import("data.js").Series} Series */
/** @typedef {import("state.js").Span} Span */

const WIDEST_GAP = 16;

export class Lane {
    /** @param {Profile} profile @param {Span} view @param {number} width in pixels */
    constructor(profile, view, width) {
        this.profile = profile;
        this.view = view;
        this.width = width;
        this.scale = width / (view[1] - view[0]);
        // The share of each pixel's time; for an event that follows no clock, `running` is its count.
        this.running = new Float32Array(width);
        this.runnable = new Float32Array(width);
        this.blocked = new Float32Array(width);
        this.marked = new Float32Array(width);
        /** The moment whose owner fills most of each pixel, or -1; found by a running majority vote. */
        this.moment = new Int32Array(width).fill(-1);
        this.owner = new Int32Array(width).fill(-1);
        this.votes = new Float32Array(width);
    }

    /** @param {Series} series @param {number} thread @param {Uint8Array | null} marks by node */
    add(series, thread, marks) {
        const { time, weight, node } = series;
        const { nodes, owners, blocked, runnable } = this.profile;
        const [from, to] = this.view;
        const last = Math.min(series.starts[thread + 1], firstFrom(series, thread, to) + 1);
        for (let i = Math.max(series.starts[thread], firstFrom(series, thread, from) - 1); i < last; i++) {
            const func = nodes.func[node[i]];
            const shares = func === blocked ? this.blocked : func === runnable ? this.runnable : this.running;
            const length = lengthOf(series, i) * this.scale;
            const left = (time[i] - from) * this.scale - (series.isWall ? 0 : length);
            const end = Math.min(this.width, length ? left + length : Math.floor(left) + 1);
            for (let x = Math.max(0, Math.floor(left)); x < end; x++) {
                const part = length ? Math.min(end, x + 1) - Math.max(left, x) : series.isWall ? 0 : weight[i];
                shares[x] += part;
                if (marks && marks[node[i]]) this.marked[x] += part;
                this.vote(x, i, nodes.func[owners[node[i]]], part);
            }
        }
    }

    /** @param {number} x @param {number} moment @param {number} owner @param {number} part */
    vote(x, moment, owner, part) {
        if (this.moment[x] >= 0 && owner === this.owner[x]) {
            if (part > this.votes[x]) this.moment[x] = moment;
            this.votes[x] += part;
        } else if ((this.votes[x] -= part) < 0) {
            this.votes[x] = -this.votes[x];
            this.owner[x] = owner;
            this.moment[x] = moment;
        }
    }

    /**
     * The last pixel from `x` on that has its owner. A short gap or a lone stray pixel does not end the run.
     * @param {number} x @param {1 | -1} direction
     */
    reach(x, direction) {
        let last = x;
        let strays = 0;
        for (let at = x; strays < 2 && Math.abs(at - last) <= WIDEST_GAP; at += direction) {
            if (at < 0 || at >= this.width || this.moment[at] < 0) continue;
            strays = this.owner[at] === this.owner[x] ? 0 : strays + 1;
            if (!strays) last = at;
        }
        return last;
    }

    /** @param {number} x */
    stretchAt(x) {
        return { left: this.reach(x, -1), right: this.reach(x, 1) + 1, owner: this.owner[x] };
    }

    /** @param {number} narrowest */
    stretches(narrowest) {
        const found = [];
        for (let x = 0; x < this.width; x++) {
            if (this.moment[x] < 0) continue;
            const last = this.reach(x, 1);
            if (last + 1 - x >= narrowest) found.push({ left: x, right: last + 1, owner: this.owner[x] });
            x = last;
        }
        return found;
    }
}

/**
 * The time that a moment stands for; 0 when that is unknown.
 * @param {Series} series @param {number} moment
 */
function lengthOf(series, moment) {
    return series.isTime ? series.weight[moment] : series.interval;
}
