// The flame graph, drawn downwards from its root.

import { byId, dispatchKey, fillLegend, hideTip, showTip } from "dom.js";
import { FlameTree, ROOT } from "flame_tree.js";
import { amount, percent, plural } from "format.js";
import { Surface } from "surface.js";

/** @typedef {import("flame_tree.js").Box} Box */
/** @typedef {import("scene.js").Scene} Scene */
/** @typedef {{box: Box, x: number, width: number}} Placed */

const ROW = 19;
const NARROWEST = 0.6;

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
        this.tree = this.buildTree();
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
    }

    buildTree() {
        const { profile, tally, state } = this.scene;
        return new FlameTree(profile, tally, state.inverted, state.merged);
    }

    /** @param {Scene} scene */
    update(scene) {
        const { state } = (this.scene = scene);
        const old = this.tree;
        if (old.tally !== scene.tally || old.inverted !== state.inverted || old.merged !== state.merged)
            this.tree = this.buildTree();
        const zoomed = this.tree.find(state.zoom);
        if (zoomed !== this.zoomed) this.cursor = this.zoomed = zoomed;
        this.fillLegend();
        this.draw();
    }

    fillLegend() {
        const { profile, palette } = this.scene;
        /** @type {[string, string][]} */
        const entries = [];
        for (const [kind, label] of LEGEND) if (profile.kinds.has(kind)) entries.push([label, palette.frame(kind)]);
        if (profile.hasInlined) entries.push(["inlined (faded)", palette.frame("program", true)]);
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
        const context = surface.begin(this.rows.length * ROW);
        const { font } = context;
        const shown = this.rows.slice(Math.floor(surface.top / ROW), Math.ceil((surface.top + surface.height) / ROW));
        for (const placed of shown.flat()) {
            context.font = placed.box.inlined ? `italic ${font}` : font;
            this.drawBox(context, placed);
        }
    }

    /** @param {CanvasRenderingContext2D} context @param {Placed} placed */
    drawBox(context, { box, x, width }) {
        const { profile, palette, matches, state } = this.scene;
        const y = box.depth * ROW;
        const inner = width > 2 ? width - 1 : width;
        const isRoot = box.key === ROOT;
        const matched = !isRoot && matches !== null && matches[box.func] === 1;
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
        if (isCursor || (!isRoot && box.func === state.chosen)) {
            context.strokeStyle = isCursor ? palette.accent : palette.text;
            context.lineWidth = isCursor ? 2 : 1;
            context.strokeRect(x + 0.5, y + 0.5, Math.max(0, inner - 1), ROW - 2);
        }
    }

    /** @param {Box} box */
    nameOf(box) {
        const { profile, tally } = this.scene;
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
        const isFunction = box.key !== ROOT && this.scene.profile.functions[box.func].kind !== "thread";
        hideTip();
        this.store.set({ zoom: box.path(), chosen: isFunction ? box.func : -1 });
    }

    /** @param {Box | null | undefined} box */
    moveCursor(box) {
        if (!box) return;
        this.cursor = box;
        byId("flame-status").textContent = [this.nameOf(box), ...this.describe(box)].filter(Boolean).join(" · ");
        this.surface.reveal(box.depth * ROW, ROW);
        this.draw();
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
