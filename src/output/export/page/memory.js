// The strip of the timeline that shows live bytes and resident memory. Dragging on it asks what was never freed.

import { byId, showTip } from "dom.js";
import { moment, size } from "format.js";
import { Surface } from "surface.js";

/** @typedef {[time: number, live: number, resident: number]} Level holds until the next one */

const HEIGHT = 72;
const MARGIN = 5;
const LIVE = 1;
const RESIDENT = 2;

/** @param {Level[]} levels @param {number} time @returns {number} the index of the first level after `time` */
function firstAfter(levels, time) {
    let low = 0;
    for (let high = levels.length; low < high; ) {
        const middle = (low + high) >>> 1;
        if (levels[middle][0] <= time) low = middle + 1;
        else high = middle;
    }
    return low;
}

export class MemoryStrip {
    /**
     * @param {import("state.js").Store} store @param {import("timeline.js").Timeline} timeline
     * @param {Level[]} levels
     */
    constructor(store, timeline, levels) {
        this.timeline = timeline;
        this.levels = levels;
        const holder = byId("memory");
        holder.hidden = false;
        this.surface = new Surface(holder, () => this.draw());
        const live = timeline.scene.profile.metrics.find(({ series }) => series.name === "heap-live");
        holder.addEventListener("pointerdown", () => {
            if (live && !timeline.scene.tally.metric.series.name.startsWith("heap-"))
                store.preview({ metric: live.id });
        });
        holder.addEventListener("pointermove", (event) => this.hover(event));
    }

    /**
     * The highest of one curve within a pixel's time.
     * @param {number} x @param {1 | 2} curve
     */
    highestAt(x, curve) {
        const { levels, timeline } = this;
        const end = firstAfter(levels, timeline.timeAt(x + 1));
        let highest = 0;
        for (let i = Math.max(0, firstAfter(levels, timeline.timeAt(x)) - 1); i < end; i++)
            highest = Math.max(highest, levels[i][curve]);
        return highest;
    }

    /** @param {PointerEvent} event */
    hover(event) {
        const { timeline } = this;
        const x = Math.floor(this.surface.point(event).x);
        const [from, to] = timeline.view;
        if (event.buttons || x < timeline.xOf(from)) return;
        event.stopPropagation();
        showTip(event, moment(timeline.timeAt(x), (to - from) / timeline.width), [
            `${size(this.highestAt(x, LIVE))} live, ${size(this.highestAt(x, RESIDENT))} resident`,
            "Drag to see what was allocated in a range and never freed",
        ]);
    }

    draw() {
        const { timeline, surface } = this;
        const { palette } = timeline.scene;
        const context = surface.begin(HEIGHT);
        const left = timeline.xOf(timeline.view[0]);
        const columns = Array.from({ length: timeline.width }, (_, column) => left + column);
        const live = columns.map((x) => this.highestAt(x, LIVE));
        const resident = columns.map((x) => this.highestAt(x, RESIDENT));
        const full = Math.max(...live, ...resident, 1);
        const bottom = HEIGHT - MARGIN;
        const yOf = (/** @type {number} */ bytes) => bottom - (bytes / full) * (bottom - MARGIN);
        const liveColour = palette.frame("library");

        context.fillStyle = palette.rule;
        context.fillRect(left, bottom, timeline.width, 1);
        context.fillStyle = liveColour;
        live.forEach((bytes, column) => context.fillRect(left + column, yOf(bytes), 1, bottom - yOf(bytes)));
        context.strokeStyle = palette.text;
        context.beginPath();
        resident.forEach((bytes, column) => context.lineTo(left + column + 0.5, yOf(bytes)));
        context.stroke();

        /** @type {[name: string, curve: number[], colour: string, thickness: number][]} */
        const keys = [["Live", live, liveColour, 10], ["Resident", resident, palette.text, 1]];
        keys.forEach(([name, curve, colour, thickness], row) => {
            const y = timeline.isNarrow ? 12 + 32 * row : HEIGHT / 2 - 10 + 20 * row;
            context.fillStyle = colour;
            context.fillRect(5, y - Math.ceil(thickness / 2), 10, thickness);
            context.fillStyle = palette.text;
            const most = size(Math.max(...curve));
            const lines = timeline.isNarrow ? [name, `≤ ${most}`] : [`${name}, up to ${most}`];
            lines.forEach((line, index) => surface.label(line, 20, y + 14 * index, left - 24));
        });
    }
}
