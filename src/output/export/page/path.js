// Why the slow call was slow: its critical path, in words and across the lanes; and the way from a wait to its waker.

import { firstFrom } from "data.js";
import { button, byId, element } from "dom.js";
import { duration } from "format.js";

/** @typedef {import("data.js").Profile} Profile */
/** @typedef {import("state.js").Span} Span */

/**
 * @typedef {object} Path
 * @property {number} duration
 * @property {number} end
 * @property {boolean} hasWakers
 * @property {{duration: number, text: string, thread: number}[]} lines largest first
 * @property {[start: number, thread: number][]} steps each lasts until the next, or the end
 */

/**
 * The lane that shows a thread, which may be under another of its names; undefined when it was not recorded.
 * @param {Profile} profile @param {number} thread
 */
export function laneOf({ threads, lanes }, thread) {
    if (lanes.includes(thread)) return thread;
    return lanes.find((lane) => threads[lane].tid === threads[thread].tid && threads[lane].pid === threads[thread].pid);
}

/**
 * The path's steps, each with its lane.
 * @param {Profile} profile
 */
export function stepsOf(profile) {
    const { path } = profile;
    if (!path) return [];
    const lanes = new Map([...new Set(path.steps.map((step) => step[1]))].map((at) => [at, laneOf(profile, at)]));
    return path.steps.flatMap(([start, thread], index) => {
        const lane = lanes.get(thread);
        const end = index + 1 < path.steps.length ? path.steps[index + 1][0] : path.end;
        return lane === undefined ? [] : [{ start, end, lane }];
    });
}

/**
 * A line along the foot of each lane while the call depended on it, and up or down to the next.
 * @param {CanvasRenderingContext2D} context @param {import("timeline.js").Timeline} timeline
 */
export function drawPath(context, timeline) {
    const [from, to] = timeline.view;
    context.save();
    context.beginPath();
    for (const { start, end, lane } of timeline.steps) {
        if (end <= from || start >= to) continue;
        const y = ((timeline.rowOf.get(lane) || 0) + 1) * timeline.laneHeight - 2.5;
        context.lineTo(timeline.xOf(Math.max(start, from)), y);
        context.lineTo(timeline.xOf(Math.min(end, to)), y);
    }
    context.lineWidth = 3;
    context.lineJoin = "round";
    context.strokeStyle = timeline.scene.palette.accent;
    context.stroke();
    context.restore();
}

/**
 * Each line chooses its thread, for the length of the call.
 * @param {Profile} profile @param {import("state.js").Store} store
 */
export function showPath(profile, store) {
    const { path } = profile;
    if (!path) return;
    /** @type {Span} */
    const range = [Math.max(0, path.end - path.duration), path.end];
    const lines = path.lines.map((line) => {
        const lane = laneOf(profile, line.thread);
        const choose = () => store.set({ range, metric: "wall", lanes: lane === undefined ? [] : [lane] });
        const amount = element("b", "", `${duration(line.duration)} of ${duration(path.duration)}`);
        const made = button("", choose, amount, line.text);
        made.title = line.text;
        return made;
    });
    const lack = "No wakings were recorded, which takes root, so the path ends at the thread's own waits.";
    byId("path").replaceChildren(...lines, ...(path.hasWakers ? [] : [element("span", "", lack)]));
    byId("path").hidden = false;
}

/**
 * Who ended the wait that is this moment of wall time; null when no thread did.
 * @param {Profile} profile @param {import("data.js").Series} series @param {number} moment
 */
export function wakerOf(profile, series, moment) {
    if (!series.isWall || !series.waker[moment]) return null;
    const thread = series.waker[moment] - 1;
    /** @type {Span} */
    const range = [series.time[moment], series.time[moment] + series.weight[moment]];
    return { ...profile.threads[thread], lane: laneOf(profile, thread), range };
}

/**
 * Of a thread's waits that another ended, the moment of the one that fills most of the span; or -1.
 * @param {import("data.js").Series} series @param {number} thread @param {Span} span
 */
export function longestWoken(series, thread, [from, to]) {
    const { time, weight, waker, starts } = series;
    let found = -1;
    let most = 0;
    const first = Math.max(starts[thread], firstFrom(series, thread, from) - 1);
    for (let i = first; i < starts[thread + 1] && time[i] < to; i++) {
        const length = Math.min(to, time[i] + weight[i]) - Math.max(from, time[i]);
        if (waker[i] && length > most) [found, most] = [i, length];
    }
    return found;
}
