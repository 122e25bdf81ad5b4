// The boxes of a flame graph. Children are grouped only when asked for, so the work follows what is on screen.

/** @typedef {import("data.js").Profile} Profile */
/** @typedef {import("tally.js").Tally} Tally */

export const ROOT = -1;
/** A frame with this much of the whole looks no different from its caller. */
const NEARLY_ALL = 0.9;

export class Box {
    /** @param {Box | null} parent @param {number} key twice the function, plus one when inlined; or ROOT */
    constructor(parent, key) {
        this.parent = parent;
        this.key = key;
        this.func = key >> 1;
        this.inlined = key !== ROOT && (key & 1) === 1;
        /** @type {number} */
        this.depth = parent ? parent.depth + 1 : 0;
        this.offset = 0;
        this.total = 0;
        this.samples = 0;
        /**
         * The stack nodes that this box merges.
         * @type {number[]}
         */
        this.nodes = [];
        /**
         * When inverted, the leaf from which each of `nodes` was reached.
         * @type {number[]}
         */
        this.leaves = [];
        /** @type {Box[] | null} */
        this.children = null;
    }

    path() {
        const keys = [];
        for (let box = /** @type {Box} */ (this); box.parent; box = box.parent) keys.push(box.key);
        return keys.reverse();
    }
}

/** @typedef {(node: number) => Box} BoxFor */

export class FlameTree {
    /** @param {Profile} profile @param {Tally} tally @param {boolean} inverted @param {boolean} merged */
    constructor(profile, tally, inverted, merged) {
        this.profile = profile;
        this.tally = tally;
        this.inverted = inverted;
        this.merged = merged;
        this.root = new Box(null, ROOT);
        this.root.total = tally.sum;
        this.root.samples = tally.sampleCount;
    }

    /** @param {Box} box */
    children(box) {
        if (box.children) return box.children;
        const { nodes, functions } = this.profile;
        /** @type {Map<number, Box>} */
        const groups = new Map();
        /** @type {BoxFor} */
        const boxFor = (node) => {
            const key = nodes.func[node] * 2 + nodes.inlined[node];
            let child = groups.get(key);
            if (!child) groups.set(key, (child = new Box(box, key)));
            child.nodes.push(node);
            return child;
        };
        if (this.inverted) this.groupCallers(box, boxFor);
        else this.groupCallees(box, boxFor);

        // By name, boxes keep their places while the range moves. Inverted, the question is what is heaviest.
        const byName = (/** @type {Box} */ a, /** @type {Box} */ b) =>
            functions[a.func].name < functions[b.func].name ? -1 : 1;
        box.children = [...groups.values()].sort(this.inverted ? (a, b) => b.total - a.total : byName);
        let offset = box.offset;
        for (const child of box.children) {
            child.offset = offset;
            offset += child.total;
        }
        return box.children;
    }

    /** @param {Box} box @param {BoxFor} boxFor */
    groupCallees(box, boxFor) {
        const { tally } = this;
        const { end, parent } = this.profile.nodes;
        const addChildren = (/** @type {number} */ first, /** @type {number} */ last) => {
            for (let node = first; node < last; node = end[node]) {
                if (!tally.total(node)) continue;
                if (this.merged && parent[node] < 0) {
                    addChildren(node + 1, end[node]);
                    continue;
                }
                const child = boxFor(node);
                child.total += tally.total(node);
                child.samples += tally.totalSamples(node);
            }
        };
        if (box === this.root) addChildren(0, end.length);
        for (const node of box.nodes) addChildren(node + 1, end[node]);
    }

    /** @param {Box} box @param {BoxFor} boxFor */
    groupCallers(box, boxFor) {
        const { tally } = this;
        const { parent } = this.profile.nodes;
        const add = (/** @type {number} */ node, /** @type {number} */ leaf) => {
            if (node < 0 || (this.merged && parent[node] < 0)) return;
            const child = boxFor(node);
            child.leaves.push(leaf);
            child.total += tally.self(leaf);
            child.samples += tally.selfSamples(leaf);
        };
        if (box === this.root) {
            for (let node = 0; node < parent.length; node++) if (tally.self(node)) add(node, node);
        }
        box.nodes.forEach((node, index) => add(parent[node], box.leaves[index]));
    }

    /**
     * The box at the end of a path, or as far along it as this tree goes.
     * @param {number[]} path
     */
    find(path) {
        let box = this.root;
        for (const key of path) {
            const next = this.children(box).find((child) => child.key === key);
            if (!next) break;
            box = next;
        }
        return box;
    }

    /**
     * What the stacks through a box add up to.
     * @param {Box} box
     */
    tallyOf(box) {
        if (box === this.root) return this.tally;
        const { end } = this.profile.nodes;
        const marks = new Uint8Array(end.length);
        if (this.inverted) for (const leaf of box.leaves) marks[leaf] = 1;
        else for (const node of box.nodes) marks.fill(1, node, end[node]);
        return this.tally.only(marks);
    }

    /**
     * The last of the frames that nearly all stacks share. When those run into the kernel or never part, the program's
     * own last frame says more.
     */
    endOfTrunk() {
        let own = this.root;
        for (let box = this.root; !this.inverted; ) {
            const next = this.children(box).find((child) => child.total >= NEARLY_ALL * this.root.total);
            if (!next) return this.remainder(box) >= NEARLY_ALL * box.total && own.parent ? own : box;
            const { kind } = this.profile.functions[next.func];
            if (kind === "kernel" && own.parent) break;
            if (kind === "program" || kind === "jit") own = next;
            box = next;
        }
        return own;
    }

    /**
     * What is in no child.
     * @param {Box} box
     */
    remainder(box) {
        return this.children(box).reduce((left, child) => left - child.total, box.total);
    }
}
