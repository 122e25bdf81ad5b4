// The table of functions; the callers, callees and lines of the chosen one; and the hottest lines of all.

import { byId, clamp, dispatchKey, element } from "dom.js";
import { amount, shorten } from "format.js";
import { amountColumn, functionColumn, lineKey, makeTable, shareColumn, sourceColumns } from "table.js";

/** @typedef {import("scene.js").Scene} Scene */
/** @typedef {import("tally.js").Sum} Sum */

/** @param {Sum} a @param {Sum} b */
const bySelf = (a, b) => b.self - a.self || b.total - a.total;
/** @param {Sum} a @param {Sum} b */
const byTotal = (a, b) => b.total - a.total || a.node - b.node;

export class FunctionTables {
    /** @param {import("state.js").Store} store */
    constructor(store) {
        this.store = store;
        /**
         * As listed.
         * @type {Sum[]}
         */
        this.rows = [];
        /** @type {{tally: import("tally.js").Tally, sums: Sum[]} | null} */
        this.cached = null;
        /** @type {unknown[]} */
        this.signature = [];
        byId("functions").addEventListener("keydown", (event) =>
            dispatchKey(event, { ArrowUp: () => this.step(-1), ArrowDown: () => this.step(1) }));
    }

    /** @param {number} direction */
    step(direction) {
        const at = this.rows.findIndex((sum) => sum.key === this.store.state.chosen);
        const next = this.rows[clamp(at + direction, 0, this.rows.length - 1)];
        if (next) this.store.adjust({ chosen: next.key });
    }

    /**
     * Laying tables out costs more than all the drawing, so they are left alone while only the views above change.
     * @param {Scene} scene
     */
    update(scene) {
        const { tally, matches, palette, state: { tab, sort, chosen } } = scene;
        const signature = [tally, matches, palette, tab, sort, chosen];
        if (signature.every((part, index) => part === this.signature[index])) return;
        this.signature = signature;
        if (tab === "functions") this.showFunctions(scene);
        if (tab === "lines") this.showLines(scene);
    }

    /** @param {Scene} scene */
    sumsOf({ profile: { nodes }, tally }) {
        if (!this.cached || this.cached.tally !== tally)
            this.cached = { tally, sums: tally.sumBy((node) => (nodes.parent[node] < 0 ? -1 : nodes.func[node])) };
        return this.cached.sums;
    }

    /** @param {Scene} scene */
    showFunctions(scene) {
        const { profile: { functions }, tally, state, matches } = scene;
        const byText = (/** @type {"name" | "module"} */ member) => (/** @type {Sum} */ a, /** @type {Sum} */ b) => {
            const [left, right] = [functions[a.key][member], functions[b.key][member]];
            return left === right ? bySelf(a, b) : left < right ? -1 : 1;
        };
        const orders = new Map([["total", byTotal], ["name", byText("name")], ["module", byText("module")]]);
        this.rows = this.sumsOf(scene).filter((sum) => !matches || matches[sum.key]);
        this.rows.sort(orders.get(state.sort.replace("-", "")) || bySelf);
        if (state.sort.startsWith("-")) this.rows.reverse();

        /** @type {import("table.js").Column[]} */
        const columns = [
            { ...shareColumn("Self", "self", tally.sum), sort: "self" },
            amountColumn(scene, "self"),
            { ...shareColumn("Total", "total", tally.sum), sort: "total" },
            { ...functionColumn(scene, "Function", (sum) => sum.key), sort: "name" },
            {
                title: "File",
                className: "module",
                sort: "module",
                fill: (sum, cell) => cell.append(functions[sum.key].module),
            },
        ];
        const holder = byId("functions");
        const hadFocus = holder.contains(document.activeElement);
        holder.replaceChildren(makeTable(columns, this.rows, (sum) => this.choose(sum.key), {
            selected: this.rows.findIndex((sum) => sum.key === state.chosen),
            sort: state.sort,
            setSort: (sort) => this.store.set({ sort }),
        }));
        if (hadFocus) holder.focus();
        const selected = holder.querySelector('[aria-selected="true"]');
        if (selected) selected.scrollIntoView({ block: "nearest" });
        this.showDetails(scene);
    }

    /** @param {number} func */
    choose(func) {
        this.store.set({ chosen: func, tab: "functions" });
    }

    /**
     * Of the chosen function, or until there is one, of the first in the table.
     * @param {Scene} scene
     */
    showDetails(scene) {
        const { profile, tally, state } = scene;
        const own = state.chosen < 0 ? this.rows[0] : this.sumsOf(scene).find((sum) => sum.key === state.chosen);
        if (!own) {
            byId("details").replaceChildren(element("p", "hint", "No samples here in what is chosen above."));
            return;
        }
        const { name } = profile.functions[own.key];
        const { series } = tally.metric;
        const totals = element("span", "", `${amount(own.total, series)} in all, ${amount(own.self, series)} self`);
        const isWait = own.key === profile.blocked || own.key === profile.runnable;
        byId("details").replaceChildren(
            element("h3", "", shorten(name), totals),
            ...(isWait ? this.describeWaits(scene, own) : this.describeFunction(scene, own)),
            shorten(name) === name ? "" : element("p", "hint", name));
    }

    /** @param {Scene} scene @param {Sum} own */
    describeFunction(scene, own) {
        const { profile, tally } = scene;
        const { func, parent } = profile.nodes;
        const share = shareColumn("Share", "total", own.total);
        const neighbours = (/** @type {string} */ title, /** @type {(node: number) => number} */ keyOf) => {
            const sums = tally.sumBy(keyOf).sort(byTotal);
            const columns = [share, functionColumn(scene, title, (sum) => sum.key)];
            return sums.length ? makeTable(columns, sums, (sum) => this.choose(sum.key)) : "";
        };
        const callers = neighbours("Called by", (node) => (func[node] === own.key ? func[parent[node]] : -1));
        const callees = neighbours("Calls", (node) => (func[parent[node]] === own.key ? func[node] : -1));
        const lines = tally.sumBy((node) => (func[node] === own.key ? lineKey(profile, node) : -1)).sort(byTotal);
        const lineColumns = [share, shareColumn("Self", "self", own.total), ...sourceColumns(scene)];
        return [element("div", "pair", callers, callees), lines.length ? makeTable(lineColumns, lines, () => {}) : ""];
    }

    /**
     * Every wait is "called by" the scheduler, so this lists where the program itself was instead.
     * @param {Scene} scene @param {Sum} own
     */
    describeWaits(scene, own) {
        const { profile: { nodes, owners, functions }, profile, tally } = scene;
        const placeOf = (/** @type {number} */ owner) =>
            (lineKey(profile, owner) + 1) * functions.length + nodes.func[owner];
        const sums = tally.sumBy((node) => (nodes.func[node] === own.key ? placeOf(owners[node]) : -1));
        const columns = [
            shareColumn("Share", "total", own.total),
            functionColumn(scene, "Waiting in", (sum) => nodes.func[sum.node]),
            ...sourceColumns(scene),
        ];
        const places = sums.sort(byTotal).map((sum) => ({ ...sum, node: owners[sum.node] }));
        return [makeTable(columns, places, (sum) => this.choose(nodes.func[sum.node]))];
    }

    /** @param {Scene} scene */
    showLines(scene) {
        const { profile, tally, matches } = scene;
        const { func } = profile.nodes;
        const sums = tally.sumBy((node) => (!matches || matches[func[node]] ? lineKey(profile, node) : -1));
        sums.sort(bySelf);
        const columns = [
            shareColumn("Self", "self", tally.sum),
            amountColumn(scene, "self"),
            shareColumn("Total", "total", tally.sum),
            ...sourceColumns(scene),
            functionColumn(scene, "Function", (sum) => func[sum.node]),
        ];
        const hint = profile.files.length
            ? "No line has samples in what is chosen above."
            : "No source lines are known. Build with -g, or install the debug files.";
        byId("panel-lines").replaceChildren(
            sums.length ? makeTable(columns, sums, (sum) => this.choose(func[sum.node])) : element("p", "hint", hint));
    }
}
