// What the pointer and the keys do on the timeline.

import { byId, clamp, dispatchKey, hideTip, showTip } from "dom.js";
import { duration, moment, plural, shorten } from "format.js";
import { longestWoken, wakerOf } from "path.js";
import { OVERVIEW_HEIGHT } from "timeline.js";

/** @typedef {import("state.js").Span} Span */

const NARROWEST_VIEW = 20000;
const TIP_FRAMES = 6;

/**
 * A span of this length as near to `start` as the recording allows.
 * @param {number} start @param {number} length @param {number} limit
 * @returns {Span}
 */
export function fit(start, length, limit) {
    const kept = Math.round(clamp(length, 1, limit));
    const first = Math.round(clamp(start, 0, limit - kept));
    return [first, first + kept];
}

export class TimelineInput {
    /** @param {import("state.js").Store} store @param {import("timeline.js").Timeline} timeline */
    constructor(store, timeline) {
        this.store = store;
        this.timeline = timeline;
        /** @type {{x: number, inOverview: boolean, moved: boolean} | null} */
        this.drag = null;
        /** A name is chosen on release, as a finger that lands on it may be about to scroll. */
        this.isOnName = false;
        const holder = byId("timeline");
        holder.addEventListener("pointerdown", (event) => this.begin(event));
        holder.addEventListener("pointermove", (event) => (this.drag ? this.extend(event) : this.hover(event)));
        holder.addEventListener("pointerup", (event) => this.finish(event));
        holder.addEventListener("dblclick", (event) => this.openAt(event));
        holder.addEventListener("pointercancel", () => (this.drag = null));
        holder.addEventListener("pointerleave", hideTip);
        holder.addEventListener("wheel", (event) => this.turn(event), { passive: false });
        holder.addEventListener("keydown", (event) => this.press(event));
        holder.addEventListener("focus", () => timeline.draw());
        holder.addEventListener("blur", () => timeline.draw());
    }

    get profile() {
        return this.timeline.scene.profile;
    }

    /** @param {MouseEvent} event */
    locate(event) {
        const { timeline } = this;
        const { x, y } = timeline.surface.point(event);
        const inLanes = y >= timeline.surface.holder.scrollTop;
        const at = Math.floor(y / timeline.laneHeight);
        /** @type {import("rows.js").Row | undefined} */
        const row = inLanes ? timeline.rows[at] : undefined;
        const column = Math.floor(x - timeline.nameWidth);
        const lane = row && !row.isProcess && column >= 0 ? timeline.laneOf(at) : null;
        return { x, column, row, lane, inOverview: timeline.ruler.point(event).y < OVERVIEW_HEIGHT };
    }

    /** @param {PointerEvent} event */
    begin(event) {
        const { x, column, inOverview } = this.locate(event);
        this.isOnName = !event.button && column < 0;
        if (event.button || column < 0 || column >= this.timeline.width) return;
        this.drag = { x, inOverview, moved: false };
        byId("timeline").setPointerCapture(event.pointerId);
    }

    /** @param {import("rows.js").Row} row @param {boolean} keepOthers */
    chooseRow({ threads }, keepOthers) {
        const others = new Set(this.store.state.lanes);
        const wasChosen = threads.filter((thread) => others.delete(thread)).length === threads.length;
        const drops = wasChosen && (keepOthers || !others.size);
        this.store.set({ lanes: [...(keepOthers ? others : []), ...(drops ? [] : threads)] });
    }

    /** @param {PointerEvent} event */
    extend(event) {
        const { drag, timeline } = this;
        const { x } = this.locate(event);
        if (!drag || !(drag.moved = drag.moved || Math.abs(x - drag.x) > 3)) return;
        /** @type {Span} */
        const span = drag.inOverview ? [0, this.profile.duration] : timeline.view;
        /** @type {Span} */
        const range = [timeline.timeAt(Math.min(x, drag.x), span), timeline.timeAt(Math.max(x, drag.x), span)];
        hideTip();
        this.store.preview(drag.inOverview ? { range, view: range } : { range });
    }

    /** @param {PointerEvent} event */
    finish(event) {
        const { row, column } = this.locate(event);
        if (this.isOnName && row && column < 0) this.chooseRow(row, event.shiftKey || event.ctrlKey || event.metaKey);
        this.isOnName = false;
        if (!this.drag) return;
        const { moved } = this.drag;
        this.extend(event);
        this.drag = null;
        this.store.set(moved ? {} : this.clickAt(event));
    }

    /**
     * A click chooses the stretch under it, or else lets go of the range. CPU time would show nothing of a wait.
     * @param {MouseEvent} event @returns {Partial<import("state.js").State>}
     */
    clickAt(event) {
        const { column, row, lane } = this.locate(event);
        const { timeline } = this;
        if (!row || !lane || !(lane.moment[column] >= 0)) return { range: null };
        const { left, right } = lane.stretchAt(column);
        /** @type {Span} */
        const range = [timeline.timeAt(timeline.nameWidth + left), timeline.timeAt(timeline.nameWidth + right)];
        if (!this.store.differs({ range })) return { range: null, lanes: [] };
        const waits = lane.blocked[column] + lane.runnable[column] > lane.running[column];
        return { range, lanes: row.threads, ...(waits ? this.toWallTime() : {}) };
    }

    toWallTime() {
        return this.timeline.scene.tally.metric.series.isWall ? {} : { metric: "wall" };
    }

    /** @param {MouseEvent} event */
    openAt(event) {
        const { column, lane } = this.locate(event);
        if (lane) this.goToWaker(lane.moment[column]);
    }

    /**
     * Chooses the thread that ended a wait, for the time of that wait.
     * @param {number} wait a moment, or -1
     */
    goToWaker(wait) {
        const { timeline } = this;
        const waker = wakerOf(this.profile, timeline.series, wait);
        if (!waker || waker.lane === undefined) return;
        this.store.set({ range: waker.range, lanes: [waker.lane], ...this.toWallTime() });
        this.moveCursor((timeline.rowOf.get(waker.lane) || 0) - timeline.cursor);
    }

    /** @param {MouseEvent} event */
    hover(event) {
        const { x, column, row, lane, inOverview } = this.locate(event);
        const { timeline, profile } = this;
        byId("timeline").style.cursor = column >= 0 ? "crosshair" : row ? "pointer" : "";
        if (row && row.isProcess) {
            const hint = column < 0 ? "Click to choose; Shift adds" : "";
            showTip(event, row.name, [`process ${row.id}, ${plural(row.threads.length, "thread")}`, hint]);
        } else if (row && !lane) {
            const { name, process, pid, tid } = profile.threads[row.threads[0]];
            const others = profile.threads.filter((other) => other.tid === tid && other.name !== name);
            const aliases = others.length ? `also named ${others.slice(0, 8).map((it) => it.name).join(", ")}` : "";
            showTip(event, name, [`thread ${tid} of ${process} (${pid})`, row.role && `runs ${row.role}`, aliases,
                "Click to choose; Shift adds"]);
        } else if (lane) {
            this.describeMoment(event, lane.moment[column]);
        } else {
            /** @type {Span} */
            const span = inOverview ? [0, profile.duration] : timeline.view;
            const near = profile.losses.filter(([time]) => Math.abs(timeline.xOf(time, span) - x) < 4);
            const lost = near.reduce((sum, loss) => sum + loss[1], 0);
            if (lost) showTip(event, `${plural(lost, "sample")} lost`, []);
            else hideTip();
        }
    }

    /** @param {MouseEvent} event @param {number} at a moment, or -1 */
    describeMoment(event, at) {
        const { series, view, width } = this.timeline;
        const { nodes, functions } = this.profile;
        if (!(at >= 0)) return hideTip();
        const names = [];
        for (let node = series.node[at]; nodes.parent[node] >= 0; node = nodes.parent[node]) {
            const { name, kind } = functions[nodes.func[node]];
            // Every wait ends in the same dozen frames of the scheduler.
            if (kind !== "blocked" && kind !== "runnable" && !(series.isWall && kind === "kernel" && names.length))
                names.push(name);
        }
        const { kind } = functions[nodes.func[series.node[at]]];
        const waker = wakerOf(this.profile, series, at);
        const woken = waker ? `, woken by ${waker.name} (${waker.tid})` : "";
        const hint = !waker ? "" : waker.lane === undefined ? "It was not recorded" : "Double-click to go to it";
        const waits = kind === "blocked" || kind === "runnable";
        const what = waits ? `${kind} for ${duration(series.weight[at])}` : "running";
        const when = moment(series.time[at], (view[1] - view[0]) / width);
        if (names.length > TIP_FRAMES) names.splice(TIP_FRAMES, Infinity, "…");
        return showTip(event, `${when}: ${what}${woken}`, [...names.map(shorten), hint]);
    }

    /** @param {number} factor @param {number} anchor the time that stays in place */
    zoom(factor, anchor) {
        const [from, to] = this.timeline.view;
        const length = Math.max(NARROWEST_VIEW, (to - from) * factor);
        const start = anchor - ((anchor - from) * length) / (to - from);
        this.store.adjust({ view: fit(start, length, this.profile.duration) });
    }

    /** @param {number} share of the view */
    pan(share) {
        const [from, to] = this.timeline.view;
        this.store.adjust({ view: fit(from + share * (to - from), to - from, this.profile.duration) });
    }

    /** @param {WheelEvent} event */
    turn(event) {
        const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
        if (!event.ctrlKey && !event.metaKey && !sideways) return;
        event.preventDefault();
        if (sideways) this.pan((event.deltaX || event.deltaY) / this.timeline.width);
        else this.zoom(Math.exp(clamp(event.deltaY, -40, 40) / 120), this.timeline.timeAt(this.locate(event).x));
    }

    /** @param {number} direction @param {boolean} onlyEnd */
    moveRange(direction, onlyEnd) {
        const [from, to] = this.timeline.view;
        const { range } = this.store.state;
        const step = (to - from) / 50;
        const limit = this.profile.duration;
        if (!range) {
            this.store.set({ range: fit(direction > 0 ? from : to - 5 * step, 5 * step, limit) });
        } else if (onlyEnd) {
            const end = clamp(range[1] + direction * step, range[0] + step, limit);
            this.store.adjust({ range: fit(range[0], end - range[0], limit) });
        } else {
            this.store.adjust({ range: fit(range[0] + direction * step, range[1] - range[0], limit) });
        }
    }

    /** @param {number} step */
    moveCursor(step) {
        const { timeline } = this;
        timeline.cursor = clamp(timeline.cursor + step, 0, timeline.rows.length - 1);
        timeline.surface.reveal(timeline.cursor * timeline.laneHeight, timeline.laneHeight);
        timeline.draw();
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        const [from, to] = this.store.state.range || this.timeline.view;
        const row = this.timeline.rows[this.timeline.cursor];
        dispatchKey(event, {
            ArrowLeft: () => this.moveRange(-1, event.shiftKey),
            ArrowRight: () => this.moveRange(1, event.shiftKey),
            ArrowUp: () => this.moveCursor(-1),
            ArrowDown: () => this.moveCursor(1),
            " ": () => this.chooseRow(row, true),
            "+": () => this.zoom(0.5, (from + to) / 2),
            "=": () => this.zoom(0.5, (from + to) / 2),
            "-": () => this.zoom(2, (from + to) / 2),
            w: () => this.goToWaker(longestWoken(this.timeline.series, row.threads[0], [from, to])),
            a: () => this.pan(-0.2),
            d: () => this.pan(0.2),
        });
    }
}
