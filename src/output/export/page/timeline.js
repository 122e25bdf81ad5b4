// Draws the timeline: an overview of the whole recording, a ruler, and a lane for each thread.

import { byId, clamp, fillLegend } from "dom.js";
import { moment } from "format.js";
import { Lane } from "lane.js";
import { drawPath, stepsOf } from "path.js";
import { listRows } from "rows.js";
import { Surface } from "surface.js";

/** @typedef {import("scene.js").Scene} Scene */
/** @typedef {import("state.js").Span} Span */

export const OVERVIEW_HEIGHT = 22;
const RULER_HEIGHT = 44;
/** In a narrower timeline a lane has its name above its id. */
const NARROW = 560;
const INDENT = 12;
/** In pixels. Shading anything shorter would only add noise. */
const NARROWEST_STRETCH = 8;
const NARROWEST_LABELLED = 56;
const FLAG_WIDTH = 50;
const TICK_SPACING = 110;

export class Timeline {
    /** @param {Scene} scene */
    constructor(scene) {
        this.scene = scene;
        this.steps = stepsOf(scene.profile);
        this.rows = listRows(scene.profile, this.steps.map(({ lane }) => lane));
        /** By thread. */
        this.rowOf = new Map(this.rows.flatMap((row, at) => (row.isProcess ? [] : [[row.threads[0], at]])));
        /** The choice and the search for which the lanes were last scrolled. */
        this.revealed = { lanes: "", search: "" };
        this.shades = this.rankOwners();
        /** The row that the keyboard is on. */
        this.cursor = 0;
        /**
         * By row; they last while `signature` does.
         * @type {Map<number, Lane>}
         */
        this.lanes = new Map();
        /** @type {unknown[]} */
        this.signature = [];
        /** @type {Lane | null} */
        this.overview = null;
        this.overviewSeries = this.series;
        this.surface = new Surface(byId("lanes"), () => this.draw());
        this.ruler = new Surface(byId("ruler"), () => this.draw());
    }

    /** Waits are shown whenever they are known, unless the reader has chosen an event that is not time. */
    get series() {
        const { profile, tally } = this.scene;
        const { series } = tally.metric;
        return profile.wall && (series.isTime || series === profile.metrics[0].series) ? profile.wall : series;
    }

    /** @returns {Span} */
    get view() {
        return this.scene.state.view || [0, this.scene.profile.duration];
    }

    get isNarrow() {
        return this.surface.holder.clientWidth < NARROW;
    }

    get nameWidth() {
        return this.isNarrow ? 104 : this.surface.holder.clientWidth < 1100 ? 190 : 210;
    }

    get laneHeight() {
        return this.rows.length > 4 && !this.isNarrow ? 20 : 30;
    }

    get width() {
        return Math.max(1, this.surface.holder.clientWidth - this.nameWidth);
    }

    /** @param {number} time @param {Span} span */
    xOf(time, span = this.view) {
        return this.nameWidth + ((time - span[0]) / (span[1] - span[0])) * this.width;
    }

    /** @param {number} x @param {Span} span */
    timeAt(x, span = this.view) {
        return Math.round(span[0] + clamp((x - this.nameWidth) / this.width, 0, 1) * (span[1] - span[0]));
    }

    /** Gives the commonest owners different shades. */
    rankOwners() {
        const { metrics, functions, nodes, owners } = this.scene.profile;
        const counts = new Uint32Array(functions.length);
        const { node } = metrics[0].series;
        for (let i = 0; i < node.length; i += 1 + (node.length >> 16)) counts[nodes.func[owners[node[i]]]]++;
        const ranks = new Uint32Array(functions.length);
        [...counts.keys()].sort((a, b) => counts[b] - counts[a]).forEach((func, rank) => (ranks[func] = rank));
        return ranks;
    }

    /** @param {number} row */
    laneOf(row) {
        const signature = [this.series, ...this.view, this.width, this.scene.marks];
        if (signature.some((part, index) => part !== this.signature[index])) this.lanes.clear();
        this.signature = signature;
        let lane = this.lanes.get(row);
        if (!lane) {
            this.lanes.set(row, (lane = new Lane(this.scene.profile, this.view, this.width)));
            for (const thread of this.rows[row].threads) lane.add(this.series, thread, this.scene.marks);
        }
        return lane;
    }

    /** @param {Scene} scene */
    update(scene) {
        const { profile, palette } = (this.scene = scene);
        /** @type {[string, string][]} */
        const legend = [[this.series.isTime || this.series.interval ? "running" : "events", palette.running[0]]];
        if (this.series.isWall) legend.push(["runnable", palette.runnable], ["blocked", palette.blocked]);
        if (this.steps.length) legend.push(["critical path", palette.accent]);
        if (profile.losses.length) legend.push(["lost samples", palette.danger]);
        if (scene.marks) legend.push([scene.matches ? "matches" : "chosen function", palette.match]);
        fillLegend(byId("timeline-legend"), legend);
        this.draw();
        const { state, found } = scene;
        const wanted = { lanes: String(state.lanes), search: state.search };
        if (wanted.lanes !== this.revealed.lanes) this.reveal(new Set(state.lanes));
        else if (wanted.search !== this.revealed.search && found) this.reveal(found.lanes);
        this.revealed = wanted;
    }

    /**
     * Scrolls to the first of these threads, unless one of them is in view.
     * @param {Set<number>} threads
     */
    reveal(threads) {
        const { surface, laneHeight } = this;
        const rows = [...this.rows.keys()].filter((row) => this.rows[row].threads.every((at) => threads.has(at)));
        const [top, bottom] = [surface.top / laneHeight, (surface.top + surface.height) / laneHeight];
        if (!rows.length || rows.some((row) => row >= top && row + 1 <= bottom)) return;
        this.cursor = rows[0];
        surface.holder.scrollTop = (rows[0] - 1) * laneHeight;
        this.draw();
    }

    draw() {
        const { surface, laneHeight, series } = this;
        surface.holder.style.setProperty("--lane", `${laneHeight}px`);
        const context = surface.begin(this.rows.length * laneHeight);
        const first = Math.floor(surface.top / laneHeight);
        const shown = this.rows.slice(first, Math.ceil((surface.top + surface.height) / laneHeight));
        const lanes = shown.map((_, index) => this.laneOf(first + index));
        const peaks = lanes.map((lane, index) => (shown[index].isProcess ? 0 : Math.max(...lane.running)));
        const full = series.isTime || series.interval ? 1 : Math.max(...peaks);
        const chosen = new Set(this.scene.state.lanes);
        shown.forEach((row, index) => {
            const isChosen = row.threads.every((thread) => chosen.has(thread));
            const top = (first + index) * laneHeight + 1;
            this.drawName(context, first + index, isChosen);
            context.globalAlpha = isChosen || !chosen.size ? 1 : 0.6;
            if (row.isProcess) this.drawActivity(context, lanes[index], top + laneHeight - 2, laneHeight - 6);
            else this.drawLane(context, lanes[index], top, full);
            context.globalAlpha = 1;
        });
        drawPath(context, this);
        this.drawTrigger(context, this.view, surface.top, surface.height);
        this.drawRuler();
        this.placeRange();
    }

    /** @param {CanvasRenderingContext2D} context @param {number} at a row @param {boolean} isChosen */
    drawName(context, at, isChosen) {
        const { palette, found } = this.scene;
        const { nameWidth, laneHeight, isNarrow, surface } = this;
        const row = this.rows[at];
        const top = at * laneHeight;
        const isFound = found !== null && row.threads.every((thread) => found.lanes.has(thread));
        context.fillStyle = isChosen ? palette.wash : palette.back;
        if (isChosen || row.isProcess) context.fillRect(0, top + 1, nameWidth - 4, laneHeight - 2);
        context.fillStyle = palette.match;
        if (isFound) context.fillRect(0, top + 1, 3, laneHeight - 2);
        context.strokeStyle = palette.accent;
        if (at === this.cursor && byId("timeline").matches(":focus-visible"))
            context.strokeRect(0.5, top + 1.5, nameWidth - 5, laneHeight - 3);

        const { font } = context;
        const id = String(row.id);
        const left = 5 + (row.isIndented ? INDENT : 0);
        const middle = top + laneHeight / 2;
        const idLeft = isNarrow ? left : nameWidth - 10 - context.measureText(id).width;
        const right = isNarrow ? nameWidth - 6 : idLeft - 6;
        const [nameY, idY] = isNarrow ? [middle - 6, middle + 7] : [middle, middle];
        // Of two things that do not fit, the role is the one that differs.
        const nameRoom = row.role && !isNarrow
            ? Math.max((right - left) * 0.4, right - left - context.measureText(row.role).width - 6) : right - left;
        if (row.isProcess) context.font = `600 ${font}`;
        context.fillStyle = isChosen ? palette.accent : palette.text;
        const drawn = surface.label(row.name, left, nameY, nameRoom);
        context.font = font;
        context.fillStyle = palette.faint;
        context.fillText(id, idLeft, idY);
        const roleLeft = left + 6 + context.measureText(isNarrow ? id : drawn).width;
        if (row.role) surface.label(row.role, roleLeft, idY, right - roleLeft + 1);
    }

    /**
     * How busy some threads were together, against their own peak.
     * @param {CanvasRenderingContext2D} context @param {Lane} lane @param {number} bottom @param {number} height
     */
    drawActivity(context, { running, width }, bottom, height) {
        const { palette } = this.scene;
        const peak = Math.max(...running) || 1;
        context.save();
        context.fillStyle = palette.rule;
        context.fillRect(this.nameWidth, bottom, width, 1);
        context.globalAlpha *= 0.35;
        fillColumns(context, this.nameWidth, width, bottom, () => palette.faint,
            (x) => Math.round((running[x] / peak) * height));
        context.restore();
    }

    /** @param {CanvasRenderingContext2D} context @param {Lane} lane @param {number} top @param {number} full */
    drawLane(context, lane, top, full) {
        const { palette, profile } = this.scene;
        const { nameWidth } = this;
        const height = this.laneHeight - 2;
        const bottom = top + height;
        context.fillStyle = palette.rule;
        context.fillRect(nameWidth, bottom - 1, lane.width, 1);
        const pixels = (/** @type {number} */ share) => (share > 0 ? clamp(Math.round(share * height), 2, height) : 0);
        const stretches = lane.stretches(NARROWEST_STRETCH);
        const shades = new Uint8Array(lane.width);
        for (const { left, right, owner } of stretches)
            shades.fill(this.shades[owner] % palette.running.length, left, right);
        const { running, runnable, blocked, marked } = lane;
        /** @type {[(x: number) => string, (x: number) => number][]} */
        const layers = [
            [() => palette.blocked, (x) => pixels(blocked[x] && blocked[x] + runnable[x] + running[x])],
            [() => palette.runnable, (x) => pixels(runnable[x] && runnable[x] + running[x])],
            [(x) => palette.running[shades[x]], (x) => pixels(running[x] / full)],
            [() => palette.match, (x) => pixels(marked[x] / full / 4)],
        ];
        for (const [colourAt, heightAt] of layers)
            fillColumns(context, nameWidth, lane.width, bottom, colourAt, heightAt);

        for (const { left, right, owner } of stretches.filter((it) => it.right - it.left >= NARROWEST_LABELLED)) {
            context.fillStyle = palette.panel;
            context.fillRect(nameWidth + left - 1, top, 1, height);
            context.fillStyle = palette.text;
            const { name } = profile.functions[owner];
            this.surface.label(name, nameWidth + left + 5, top + height / 2, right - left - 8);
        }
    }

    drawRuler() {
        const { palette, profile, state } = this.scene;
        const context = this.ruler.begin(RULER_HEIGHT);
        this.drawOverview(context);
        const [from, to] = this.view;
        const least = ((to - from) * (this.isNarrow ? 0.6 : 1) * TICK_SPACING) / this.width;
        const power = 10 ** Math.floor(Math.log10(least));
        const step = power * ([1, 2, 5].find((factor) => factor * power >= least) || 10);
        const flagEnd = profile.trigger ? this.xOf(profile.trigger.time) : -1;
        context.fillStyle = palette.faint;
        context.fillText(this.isNarrow ? "Overview" : "Whole recording", 5, OVERVIEW_HEIGHT / 2);
        for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
            const x = Math.round(this.xOf(time));
            const text = moment(time, step);
            context.fillRect(x, RULER_HEIGHT - 6, 1, 6);
            const right = x + 4 + context.measureText(text).width;
            if (right < this.ruler.width && (right < flagEnd - FLAG_WIDTH || x > flagEnd))
                context.fillText(text, x + 4, RULER_HEIGHT - 9);
        }

        /** @type {Span} */
        const whole = [0, profile.duration];
        context.fillStyle = palette.danger;
        for (const [time] of profile.losses) {
            context.fillRect(this.xOf(time, whole) - 1, 0, 2, 6);
            if (time >= from && time <= to) context.fillRect(this.xOf(time) - 1, RULER_HEIGHT - 6, 2, 6);
        }
        this.drawTrigger(context, whole, 0, OVERVIEW_HEIGHT);
        this.drawTrigger(context, this.view, OVERVIEW_HEIGHT + 3, RULER_HEIGHT, true);
        if (!state.view) return;
        const [left, right] = [from, to].map((time) => Math.round(this.xOf(time, whole)));
        context.strokeStyle = palette.accent;
        context.strokeRect(left + 0.5, 0.5, Math.max(2, right - left - 1), OVERVIEW_HEIGHT - 1);
    }

    /** @param {CanvasRenderingContext2D} context */
    drawOverview(context) {
        const { profile } = this.scene;
        if (!this.overview || this.overview.width !== this.width || this.overviewSeries !== this.series) {
            this.overview = new Lane(profile, [0, profile.duration], this.width);
            this.overviewSeries = this.series;
            for (const thread of profile.lanes) this.overview.add(this.series, thread, null);
        }
        this.drawActivity(context, this.overview, OVERVIEW_HEIGHT - 1, OVERVIEW_HEIGHT - 4);
    }

    /**
     * @param {CanvasRenderingContext2D} context @param {Span} span @param {number} top @param {number} height
     * @param {boolean} flagged
     */
    drawTrigger(context, span, top, height, flagged = false) {
        const { profile: { trigger }, palette } = this.scene;
        if (!trigger || trigger.time < span[0] || trigger.time > span[1]) return;
        const x = Math.min(Math.round(this.xOf(trigger.time, span)), this.nameWidth + this.width - 1);
        context.fillStyle = palette.danger;
        context.fillRect(x - 1, top, 2, height);
        if (!flagged) return;
        context.fillRect(x - FLAG_WIDTH, top, FLAG_WIDTH, 17);
        context.fillStyle = palette.panel;
        context.fillText("trigger", x - FLAG_WIDTH + 5, top + 9);
    }

    placeRange() {
        const { range } = this.scene.state;
        const [from, to] = this.view;
        const overlay = byId("range");
        overlay.hidden = !range || range[1] < from || range[0] > to;
        if (!range) return;
        const left = this.xOf(Math.max(range[0], from));
        overlay.style.top = `${OVERVIEW_HEIGHT + 3}px`;
        overlay.style.left = `${left}px`;
        overlay.style.width = `${this.xOf(Math.min(range[1], to)) - left}px`;
    }
}

/**
 * A bar chart a pixel wide, with equal neighbours drawn as one rectangle.
 * @param {CanvasRenderingContext2D} context @param {number} start @param {number} width @param {number} bottom
 * @param {(x: number) => string} colourAt @param {(x: number) => number} heightAt
 */
function fillColumns(context, start, width, bottom, colourAt, heightAt) {
    for (let left = 0, right = 1; left < width; left = right++) {
        const height = heightAt(left);
        if (!height) continue;
        const colour = colourAt(left);
        while (right < width && heightAt(right) === height && colourAt(right) === colour) right++;
        context.fillStyle = colour;
        context.fillRect(start + left, bottom - height, right - left, height);
    }
}
