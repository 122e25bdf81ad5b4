// The flame graph, drawn downwards from its root.

import { byId, dispatchKey, fillLegend, hideTip, showTip } from "dom.js";
import { FlameTree, ROOT } from "flame_tree.js";
import { amount, percent, plural, shorten } from "format.js";
import { Surface } from "surface.js";

/** @typedef {import("flame_tree.js").Box} Box */
/** @typedef {import("scene.js").Scene} Scene */
/** @typedef {{box: Box, x: number, width: number}} Placed */

const ROW = 19;
const NARROWEST = 0.6;
const NARROWEST_OUTLINED = 8;

/** @type {[import("data.js").Kind, string][]} */
const LEGEND = [
    ["program", "program"],
    ["library", "library"],
    ["kernel", "kernel"],
    ["jit", "JIT"],
    ["unknown", "no name"],
];

export class Flame {
    /** @param {import("state.js").Store} store @param {Scene} scene */
    constructor(store, scene) {
        this.store = store;
        this.scene = scene;
        this.tree = new FlameTree(scene.profile, scene.tally, false, false);
        /**
         * What the tree was made from.
         * @type {unknown[]}
         */
        this.signature = [];
        /** Where the graph was last scrolled to. Once the reader scrolls elsewhere, a new range leaves it there. */
        this.openedAt = 0;
        this.zoomed = this.tree.root;
        /** Where the keyboard is. */
        this.cursor = this.tree.root;
        /** @type {Placed[][]} */
        this.rows = [];
        const holder = byId("flame");
        this.surface = new Surface(holder, () => this.draw());
        holder.addEventListener("mousemove", (event) => this.hover(event));
        holder.addEventListener("mouseleave", hideTip);
        holder.addEventListener("click", (event) => this.zoomTo(this.boxAt(event)));
        holder.addEventListener("keydown", (event) => this.press(event));
        holder.addEventListener("focus", () => this.draw());
        holder.addEventListener("blur", () => this.draw());
        byId("within").addEventListener("click", () => store.set({ [store.state.inverted ? "zoom" : "leaves"]: [] }));
    }

    /** It holds only the stacks that were zoomed to the other way up, so that inverting keeps the zoom. */
    buildTree() {
        const { profile, tally, state: { inverted, merged, zoom, leaves } } = this.scene;
        const other = new FlameTree(profile, tally, !inverted, merged);
        const within = other.find(inverted ? zoom : leaves);
        const chip = byId("within");
        chip.hidden = !within.parent;
        if (within.parent) {
            const name = inverted ? this.nameOf(within) : this.nameOf(other.find(leaves.slice(0, 1)));
            const via = !inverted && within.depth > 1 ? ` from ${shorten(this.nameOf(within))}` : "";
            chip.textContent = `${inverted ? "Under" : "Ending in"} ${shorten(name)}${via}`;
        }
        return new FlameTree(profile, other.tallyOf(within), inverted, merged);
    }

    /** @param {Scene} scene */
    update(scene) {
        const { state, tally } = (this.scene = scene);
        const signature = [tally, state.inverted, state.merged, String(state.inverted ? state.zoom : state.leaves)];
        const isNew = signature.some((part, index) => part !== this.signature[index]);
        const isTurned = state.inverted !== this.signature[1];
        this.signature = signature;
        if (isNew) this.tree = this.buildTree();
        const zoomed = this.tree.find(state.inverted ? state.leaves : state.zoom);
        const hasMoved = isTurned || String(zoomed.path()) !== String(this.zoomed.path());
        this.zoomed = zoomed;
        this.cursor = hasMoved ? zoomed : this.tree.find(this.cursor.path());
        this.fillLegend();
        this.draw();
        if (hasMoved || (isNew && Math.abs(this.surface.top - this.openedAt) < 1)) this.scrollToAnswer();
    }

    /** Brings the zoomed frame into view, or else the first frames that differ, unless all of them fit. */
    scrollToAnswer() {
        const { surface, zoomed } = this;
        const box = zoomed.parent ? zoomed : this.tree.endOfTrunk();
        const rows = surface.height / ROW;
        const place = box.depth - surface.top / ROW;
        const isInView = place >= 1 && place <= rows * (zoomed.parent ? 0.6 : 1 / 3);
        const isShallow = !zoomed.parent && (box.depth <= rows / 3 || this.rows.length <= rows);
        this.openedAt = isShallow ? 0 : isInView ? surface.top : Math.max(0, box.depth - 2) * ROW;
        if (!this.cursor.parent && this.openedAt) this.cursor = box;
        this.draw();
        if (this.openedAt === surface.top) return;
        surface.holder.scrollTop = this.openedAt;
        this.draw();
    }

    fillLegend() {
        const { profile, palette } = this.scene;
        /** @type {[string, string][]} */
        const entries = [];
        for (const [kind, label] of LEGEND) if (profile.kinds.has(kind)) entries.push([label, palette.frame(kind)]);
        if (profile.hasInlined) entries.push(["inlined", palette.frame("program", true)]);
        fillLegend(byId("flame-legend"), entries);
    }

    /** @param {number} width */
    layOut(width) {
        const { zoomed } = this;
        const scale = width / zoomed.total;
        this.rows = [];
        for (let box = /** @type {Box | null} */ (zoomed); box; box = box.parent)
            this.rows[box.depth] = [{ box, x: 0, width }];
        for (;;) {
            const row = [];
            for (const above of this.rows[this.rows.length - 1]) {
                for (const box of this.tree.children(above.box)) {
                    if (box.total * scale < NARROWEST) continue;
                    row.push({ box, x: (box.offset - zoomed.offset) * scale, width: box.total * scale });
                }
            }
            if (!row.length) return;
            this.rows.push(row);
        }
    }

    draw() {
        const { surface } = this;
        this.layOut(surface.holder.clientWidth);
        // Room is added below, or frames near the end could not be scrolled to the top.
        const least = this.openedAt && this.openedAt + surface.holder.clientHeight;
        const context = surface.begin(Math.max(this.rows.length * ROW, least));
        const { font } = context;
        const first = Math.floor(surface.top / ROW) + 1;
        const shown = this.rows.slice(first, Math.ceil((surface.top + surface.height) / ROW));
        for (const placed of shown.flat()) {
            context.font = placed.box.inlined ? `italic ${font}` : font;
            this.drawBox(context, placed);
        }
        context.font = font;
        this.drawRoot(context);
        const parts = this.cursor.parent ? [shorten(this.nameOf(this.cursor)), ...this.describe(this.cursor)] : [];
        const status = parts.filter(Boolean).join(" · ");
        if (byId("flame-status").textContent !== status) byId("flame-status").textContent = status;
    }

    /**
     * The root stays at the top, and says how much has scrolled away under it.
     * @param {CanvasRenderingContext2D} context
     */
    drawRoot(context) {
        const { top, width } = this.surface;
        context.clearRect(0, top, width, ROW);
        this.drawBox(context, this.rows[0][0]);
        const hidden = Math.round(top / ROW);
        const text = `↑ ${plural(hidden, "row")}`;
        const left = width - 6 - context.measureText(text).width;
        context.fillStyle = this.scene.palette.faint;
        if (hidden && left > context.measureText(this.nameOf(this.tree.root)).width + 12)
            context.fillText(text, left, top + ROW / 2);
    }

    /** @param {CanvasRenderingContext2D} context @param {Placed} placed */
    drawBox(context, { box, x, width }) {
        const { profile, palette, found, matches, state } = this.scene;
        const y = box.parent ? box.depth * ROW : this.surface.top;
        const inner = width > 2 ? width - 1 : width;
        const isRoot = box.key === ROOT;
        const matched = !isRoot && found !== null && found.matches[box.func] === 1;
        const dimmed = matches ? !matched : box.depth < this.zoomed.depth;
        const kind = isRoot ? "thread" : profile.functions[box.func].kind;
        context.globalAlpha = dimmed ? 0.45 : 1;
        context.fillStyle = matched ? palette.match : palette.frame(kind, box.inlined, box.func + 1);
        context.fillRect(x, y, inner, ROW - 1);
        context.globalAlpha = dimmed ? 0.75 : 1;
        context.fillStyle = palette.text;
        this.surface.label(this.nameOf(box), x + 5, y + ROW / 2, inner - 8);
        context.globalAlpha = 1;

        const isCursor = box === this.cursor && this.surface.holder.matches(":focus-visible");
        if (isCursor || (!isRoot && box.func === state.chosen && width > NARROWEST_OUTLINED)) {
            context.strokeStyle = isCursor ? palette.accent : palette.text;
            context.lineWidth = isCursor ? 2 : 1;
            context.strokeRect(x + 0.5, y + 0.5, Math.max(0, inner - 1), ROW - 2);
        }
    }

    /** @param {Box} box */
    nameOf(box) {
        const { profile, tally } = this.tree;
        if (box.key !== ROOT) return profile.functions[box.func].name;
        return tally.sum ? `all · ${tally.describe()}` : "Nothing was recorded in this range.";
    }

    /** @param {Box} box */
    describe(box) {
        const { profile, tally } = this.scene;
        if (box.key === ROOT) return [];
        const measure = (/** @type {number} */ value) =>
            `${amount(value, tally.metric.series)} (${percent(value, tally.sum)})`;
        const self = this.tree.inverted ? 0 : this.tree.remainder(box);
        return [
            [measure(box.total), self && `self ${measure(self)}`, box.samples && plural(box.samples, "sample")]
                .filter(Boolean).join(" · "),
            [profile.functions[box.func].module, box.inlined && "inlined"].filter(Boolean).join(" · "),
        ];
    }

    /** @param {MouseEvent} event */
    boxAt(event) {
        const { x, y } = this.surface.point(event);
        if (y < this.surface.top + ROW) return this.tree.root;
        const found = (this.rows[Math.floor(y / ROW)] || []).find((at) => x >= at.x && x < at.x + at.width);
        return found ? found.box : null;
    }

    /** @param {MouseEvent} event */
    hover(event) {
        const box = this.boxAt(event);
        this.surface.canvas.style.cursor = box ? "pointer" : "";
        if (box) showTip(event, this.nameOf(box), this.describe(box));
        else hideTip();
    }

    /** @param {Box | null} box */
    zoomTo(box) {
        if (!box) return;
        hideTip();
        const chosen = this.functionOf(box);
        // A click on the root when nothing else is zoomed lets go of the other way's zoom.
        if (!box.parent && !this.zoomed.parent) this.store.set({ zoom: [], leaves: [], chosen });
        else this.store.set({ [this.tree.inverted ? "leaves" : "zoom"]: box.path(), chosen });
    }

    /** @param {Box} box */
    functionOf(box) {
        return box.parent && this.scene.profile.functions[box.func].kind !== "thread" ? box.func : -1;
    }

    /** @param {Box | null | undefined} box */
    moveCursor(box) {
        if (!box) return;
        this.cursor = box;
        this.surface.reveal((box.depth - 1) * ROW, 2 * ROW);
        this.store.adjust({ chosen: this.functionOf(box) });
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        const { cursor } = this;
        const boxesAt = (/** @type {number} */ depth) => (this.rows[depth] || []).map((placed) => placed.box);
        const row = boxesAt(cursor.depth);
        const below = boxesAt(cursor.depth + 1).filter((box) => box.parent === cursor);
        dispatchKey(event, {
            ArrowUp: () => this.moveCursor(cursor.parent),
            ArrowDown: () => this.moveCursor(below.sort((a, b) => b.total - a.total)[0]),
            ArrowLeft: () => this.moveCursor(row[row.indexOf(cursor) - 1]),
            ArrowRight: () => this.moveCursor(row[row.indexOf(cursor) + 1]),
            Enter: () => this.zoomTo(cursor),
            Backspace: () => this.zoomTo(this.zoomed.parent),
        });
    }
}
