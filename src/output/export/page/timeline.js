// Draws the timeline: an overview of the whole recording, a ruler, and a lane for each thread.

import { byId, clamp, fillLegend } from "dom.js";
import { moment } from "format.js";
import { Lane } from "lane.js";
import { drawPath, stepsOf } from "path.js";
import { Surface } from "surface.js";

/** @typedef {import("scene.js").Scene} Scene */
/** @typedef {import("state.js").Span} Span */

export const NAME_WIDTH = 190;
export const OVERVIEW_HEIGHT = 22;
const RULER_HEIGHT = 44;
/** In pixels. Shading anything shorter would only add noise. */
const NARROWEST_STRETCH = 8;
const NARROWEST_LABELLED = 56;
const FLAG_WIDTH = 50;
const TICK_SPACING = 110;

/** @param {import("data.js").Series} series @param {number} thread */
function weightOf(series, thread) {
    let sum = 0;
    for (let i = series.starts[thread]; i < series.starts[thread + 1]; i++) sum += series.weight[i];
    return sum;
}

/**
 * The thread that fired the trigger, those that held it up, and then the busiest.
 * @param {import("data.js").Profile} profile @param {Set<number>} onPath
 */
function orderThreads({ threads, lanes, metrics, trigger }, onPath) {
    const measured = metrics.find((metric) => !metric.series.isWall) || metrics[0];
    const scores = threads.map((thread, index) =>
        trigger && trigger.tid === thread.tid ? Infinity : weightOf(measured.series, index));
    const byScore = [...lanes].sort((a, b) => scores[b] - scores[a] || a - b);
    return [...new Set([...byScore.filter((thread) => scores[thread] === Infinity), ...onPath, ...byScore])];
}

export class Timeline {
    /** @param {Scene} scene */
    constructor(scene) {
        this.scene = scene;
        this.steps = stepsOf(scene.profile);
        this.threads = orderThreads(scene.profile, new Set(this.steps.map(({ lane }) => lane)));
        this.laneHeight = this.threads.length > 4 ? 20 : 30;
        this.shades = this.rankOwners();
        /** The row that the keyboard is on. */
        this.cursor = 0;
        /**
         * By thread; they last while `signature` does.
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

    get width() {
        return Math.max(1, this.surface.holder.clientWidth - NAME_WIDTH);
    }

    /** @param {number} time @param {Span} span */
    xOf(time, span = this.view) {
        return NAME_WIDTH + ((time - span[0]) / (span[1] - span[0])) * this.width;
    }

    /** @param {number} x @param {Span} span */
    timeAt(x, span = this.view) {
        return Math.round(span[0] + clamp((x - NAME_WIDTH) / this.width, 0, 1) * (span[1] - span[0]));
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

    /** @param {number} thread */
    laneOf(thread) {
        const signature = [this.series, ...this.view, this.width, this.scene.marks];
        if (signature.some((part, index) => part !== this.signature[index])) this.lanes.clear();
        this.signature = signature;
        let lane = this.lanes.get(thread);
        if (!lane) {
            this.lanes.set(thread, (lane = new Lane(this.scene.profile, this.view, this.width)));
            lane.add(this.series, thread, this.scene.marks);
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
    }

    draw() {
        const { surface, laneHeight, series } = this;
        const context = surface.begin(this.threads.length * laneHeight);
        const first = Math.floor(surface.top / laneHeight);
        const shown = this.threads.slice(first, Math.ceil((surface.top + surface.height) / laneHeight));
        const lanes = shown.map((thread) => this.laneOf(thread));
        const full = series.isTime || series.interval ? 1 : Math.max(...lanes.map((lane) => Math.max(...lane.running)));
        shown.forEach((thread, index) => {
            const { lanes: chosen } = this.scene.state;
            this.drawName(context, first + index);
            context.globalAlpha = !chosen.length || chosen.includes(thread) ? 1 : 0.6;
            this.drawLane(context, lanes[index], (first + index) * laneHeight + 1, full);
            context.globalAlpha = 1;
        });
        drawPath(context, this);
        this.drawTrigger(context, this.view, surface.top, surface.height);
        this.drawRuler();
        this.placeRange();
    }

    /** @param {CanvasRenderingContext2D} context @param {number} row */
    drawName(context, row) {
        const { profile, palette, state } = this.scene;
        const thread = profile.threads[this.threads[row]];
        const top = row * this.laneHeight;
        const chosen = state.lanes.includes(this.threads[row]);
        context.fillStyle = palette.wash;
        if (chosen) context.fillRect(0, top + 1, NAME_WIDTH - 4, this.laneHeight - 2);
        context.strokeStyle = palette.accent;
        if (row === this.cursor && byId("timeline").matches(":focus-visible"))
            context.strokeRect(0.5, top + 1.5, NAME_WIDTH - 5, this.laneHeight - 3);
        const idWidth = context.measureText(String(thread.tid)).width;
        context.fillStyle = palette.faint;
        context.fillText(String(thread.tid), NAME_WIDTH - 10 - idWidth, top + this.laneHeight / 2);
        context.fillStyle = chosen ? palette.accent : palette.text;
        this.surface.label(thread.name, 5, top + this.laneHeight / 2, NAME_WIDTH - 22 - idWidth);
    }

    /** @param {CanvasRenderingContext2D} context @param {Lane} lane @param {number} top @param {number} full */
    drawLane(context, lane, top, full) {
        const { palette, profile } = this.scene;
        const height = this.laneHeight - 2;
        const bottom = top + height;
        context.fillStyle = palette.rule;
        context.fillRect(NAME_WIDTH, bottom - 1, lane.width, 1);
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
        for (const [colourAt, heightAt] of layers) fillColumns(context, lane.width, bottom, colourAt, heightAt);

        for (const { left, right, owner } of stretches.filter((it) => it.right - it.left >= NARROWEST_LABELLED)) {
            context.fillStyle = palette.panel;
            context.fillRect(NAME_WIDTH + left - 1, top, 1, height);
            context.fillStyle = palette.text;
            const { name } = profile.functions[owner];
            this.surface.label(name, NAME_WIDTH + left + 5, top + height / 2, right - left - 8);
        }
    }

    drawRuler() {
        const { palette, profile, state } = this.scene;
        const context = this.ruler.begin(RULER_HEIGHT);
        this.drawOverview(context);
        const [from, to] = this.view;
        const least = ((to - from) * TICK_SPACING) / this.width;
        const power = 10 ** Math.floor(Math.log10(least));
        const step = power * ([1, 2, 5].find((factor) => factor * power >= least) || 10);
        const flagEnd = profile.trigger ? this.xOf(profile.trigger.time) : -1;
        context.fillStyle = palette.faint;
        context.fillText("Whole recording", 5, OVERVIEW_HEIGHT / 2);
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
        const { palette, profile } = this.scene;
        if (!this.overview || this.overview.width !== this.width || this.overviewSeries !== this.series) {
            this.overview = new Lane(profile, [0, profile.duration], this.width);
            this.overviewSeries = this.series;
            for (const thread of this.threads) this.overview.add(this.series, thread, null);
        }
        const { running } = this.overview;
        const peak = Math.max(...running) || 1;
        context.fillStyle = palette.rule;
        context.fillRect(NAME_WIDTH, OVERVIEW_HEIGHT - 1, this.width, 1);
        context.globalAlpha = 0.35;
        fillColumns(context, this.width, OVERVIEW_HEIGHT - 1, () => palette.faint,
            (x) => Math.round((running[x] / peak) * (OVERVIEW_HEIGHT - 4)));
        context.globalAlpha = 1;
    }

    /**
     * @param {CanvasRenderingContext2D} context @param {Span} span @param {number} top @param {number} height
     * @param {boolean} flagged
     */
    drawTrigger(context, span, top, height, flagged = false) {
        const { profile: { trigger }, palette } = this.scene;
        if (!trigger || trigger.time < span[0] || trigger.time > span[1]) return;
        const x = Math.min(Math.round(this.xOf(trigger.time, span)), NAME_WIDTH + this.width - 1);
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
 * @param {CanvasRenderingContext2D} context @param {number} width @param {number} bottom
 * @param {(x: number) => string} colourAt @param {(x: number) => number} heightAt
 */
function fillColumns(context, width, bottom, colourAt, heightAt) {
    for (let left = 0, right = 1; left < width; left = right++) {
        const height = heightAt(left);
        if (!height) continue;
        const colour = colourAt(left);
        while (right < width && heightAt(right) === height && colourAt(right) === colour) right++;
        context.fillStyle = colour;
        context.fillRect(NAME_WIDTH + left, bottom - height, right - left, height);
    }
}
