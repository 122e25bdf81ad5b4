// The colours of what is drawn on canvases. Those of the page itself are in style.css.

/** @typedef {import("data.js").Kind} Kind */

/** @type {Record<Kind, [hue: number, saturation: number]>} */
const KINDS = {
    program: [24, 92],
    library: [207, 78],
    kernel: [268, 66],
    jit: [140, 52],
    unknown: [0, 0],
    thread: [220, 14],
    blocked: [218, 22],
    runnable: [46, 95],
};

/** Neighbours in this list differ most, because the busiest functions take them in order. */
const RUNNING = [[152, 50, 0], [190, 72, -7], [100, 46, 4], [170, 52, -11], [128, 40, 9]];

export class Palette {
    constructor() {
        const style = getComputedStyle(document.documentElement);
        const read = (/** @type {string} */ name) => style.getPropertyValue(name).trim();
        this.dark = style.colorScheme === "dark";
        this.text = read("--text");
        this.faint = read("--faint");
        this.rule = read("--rule");
        this.back = read("--back");
        this.panel = read("--panel");
        this.wash = read("--wash");
        this.accent = read("--accent");
        this.match = read("--match");
        this.danger = read("--danger");
        this.blocked = this.dark ? "hsl(218 20% 27%)" : "hsl(218 28% 85%)";
        this.runnable = this.dark ? "hsl(40 80% 35%)" : "hsl(45 96% 66%)";
        this.running = RUNNING.map(([hue, saturation, shift]) =>
            this.dark ? `hsl(${hue} ${saturation}% ${33 + shift / 2}%)` : `hsl(${hue} ${saturation}% ${64 + shift}%)`);
    }

    /** @param {Kind} kind @param {boolean} inlined @param {number} seed tells neighbours of one kind apart */
    frame(kind, inlined = false, seed = 0) {
        const [hue, saturation] = KINDS[kind];
        const shift = seed ? (Math.imul(seed, 0x9e3779b1) >>> 0) / 2 ** 31 - 1 : 0;
        const pale = inlined || kind === "thread";
        const onDark = pale ? 23 : kind === "runnable" ? 34 : 41;
        const lightness = (this.dark ? onDark : pale ? 88 : 72) + shift * (pale ? 1.5 : 3.5);
        const muting = !this.dark ? 1 : pale ? 0.55 : 0.78;
        return `hsl(${hue + shift * 4} ${saturation * muting}% ${lightness}%)`;
    }
}
