// The table of functions; the callers, callees and lines of the chosen one; and the hottest lines of all.

import { byId, dispatchKey, element } from "dom.js";
import { amount, shorten } from "format.js";
import { Grid, focusRow } from "grid.js";
import { amountColumn, functionColumn, lineKey, shareColumn, sourceColumns } from "table.js";

/** @typedef {import("scene.js").Scene} Scene */
/** @typedef {import("tally.js").Sum} Sum */

/** @param {Sum} a @param {Sum} b */
const bySelf = (a, b) => b.self - a.self || b.total - a.total;
/** @param {Sum} a @param {Sum} b */
const byTotal = (a, b) => b.total - a.total || a.node - b.node;

/**
 * Replaces what a pane holds, and keeps the keyboard in it.
 * @param {HTMLElement} holder @param {import("dom.js").Child[]} children
 */
function refill(holder, ...children) {
    const hadFocus = holder.contains(document.activeElement);
    holder.replaceChildren(...children);
    holder.scrollTop = 0;
    if (hadFocus && !focusRow(holder)) holder.focus();
}

/**
 * A wait has no line of its own, so in wall time a line's `self` is what the program waited there.
 * @param {Scene} scene @param {Sum[]} sums by line @param {(node: number) => number} lineOf
 */
function withWaits({ profile: { nodes, owners, blocked, runnable }, tally }, sums, lineOf) {
    const isWait = (/** @type {number} */ node) => nodes.func[node] === blocked || nodes.func[node] === runnable;
    const waits = new Map(tally.sumBy((node) => (isWait(node) ? lineOf(owners[node]) : -1)).map((it) => [it.key, it]));
    return sums.map((sum) => ({ ...sum, self: waits.get(sum.key)?.self || 0 }));
}

export class FunctionTables {
    /** @param {import("state.js").Store} store */
    constructor(store) {
        this.store = store;
        this.grid = new Grid([], [], {});
        /** @type {{tally: import("tally.js").Tally, sums: Sum[]} | null} */
        this.cached = null;
        /** @type {unknown[]} */
        this.signature = [];
        byId("panel-functions").addEventListener("keydown", (event) => dispatchKey(event, {
            ArrowLeft: () => focusRow(byId("functions")),
            ArrowRight: () => focusRow(byId("details")),
        }));
    }

    /**
     * Laying tables out costs more than all the drawing, so they are left alone while only the views above change.
     * @param {Scene} scene
     */
    update(scene) {
        const { tally, matches, palette, state: { tab, sort, chosen } } = scene;
        const signature = [tally, matches, palette, tab, sort, chosen];
        const changed = signature.findIndex((part, index) => part !== this.signature[index]);
        const onlyChosen = changed === signature.length - 1;
        this.signature = signature;
        if (tab === "lines" && changed >= 0 && !onlyChosen) this.showLines(scene);
        if (tab !== "functions" || changed < 0) return;
        if (!onlyChosen) this.showFunctions(scene);
        const holder = byId("functions");
        this.grid.select(this.grid.sums.findIndex((sum) => sum.key === chosen), holder);
        if (holder.contains(document.activeElement)) focusRow(holder);
        this.showDetails(scene);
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
        const rows = this.sumsOf(scene).filter((sum) => !matches || matches[sum.key]);
        rows.sort(orders.get(state.sort.replace("-", "")) || bySelf);
        if (state.sort.startsWith("-")) rows.reverse();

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
        this.grid = new Grid(columns, rows, {
            choose: (sum) => this.choose(sum.key),
            visit: (sum) => this.store.adjust({ chosen: sum.key }),
            sort: state.sort,
            setSort: (sort) => this.store.set({ sort }),
        });
        refill(byId("functions"), this.grid.element);
    }

    /** @param {import("table.js").Column[]} columns @param {Sum[]} sums @param {(sum: Sum) => number} [funcOf] */
    makeTable(columns, sums, funcOf) {
        const actions = funcOf ? { choose: (/** @type {Sum} */ sum) => this.choose(funcOf(sum)) } : {};
        return sums.length ? new Grid(columns, sums, actions).element : "";
    }

    /** @param {number} func */
    choose(func) {
        const leavesTab = this.store.state.tab !== "functions";
        this.store.set({ chosen: func, tab: "functions" });
        if (leavesTab) focusRow(byId("functions"));
    }

    /**
     * Of the chosen function, or until there is one, of the first in the table.
     * @param {Scene} scene
     */
    showDetails(scene) {
        const { profile, tally, state } = scene;
        const own = state.chosen < 0 ? this.grid.sums[0] : this.sumsOf(scene).find((sum) => sum.key === state.chosen);
        if (!own) {
            refill(byId("details"), element("p", "hint", "No samples here in what is chosen above."));
            return;
        }
        const { name, module } = profile.functions[own.key];
        const { series } = tally.metric;
        const totals = element("span", "", `${amount(own.total, series)} in all, ${amount(own.self, series)} self`);
        const isWait = own.key === profile.blocked || own.key === profile.runnable;
        refill(byId("details"),
            element("h3", "", shorten(name), totals, element("span", "", module)),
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
            return this.makeTable(columns, sums, (sum) => sum.key);
        };
        const callers = neighbours("Called by", (node) => (func[node] === own.key ? func[parent[node]] : -1));
        const callees = neighbours("Calls", (node) => (func[parent[node]] === own.key ? func[node] : -1));
        const lines = tally.sumBy((node) => (func[node] === own.key ? lineKey(profile, node) : -1)).sort(byTotal);
        const lineColumns = [share, shareColumn("Self", "self", own.total), ...sourceColumns(scene, lines)];
        return [element("div", "pair", callers, callees), this.makeTable(lineColumns, lines)];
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
        const places = sums.sort(byTotal).map((sum) => ({ ...sum, node: owners[sum.node] }));
        const columns = [
            shareColumn("Share", "total", own.total),
            functionColumn(scene, "Waiting in", (sum) => nodes.func[sum.node]),
            ...sourceColumns(scene, places),
        ];
        return [this.makeTable(columns, places, (sum) => nodes.func[sum.node])];
    }

    /** @param {Scene} scene */
    showLines(scene) {
        const { profile, tally, matches } = scene;
        const { func } = profile.nodes;
        const lineOf = (/** @type {number} */ node) => (!matches || matches[func[node]] ? lineKey(profile, node) : -1);
        const { isWall } = tally.metric.series;
        const sums = (isWall ? withWaits(scene, tally.sumBy(lineOf), lineOf) : tally.sumBy(lineOf)).sort(bySelf);
        // A line of a template or a macro is in many functions. Its row names the heaviest, and counts the others.
        /** @type {Map<number, number[]>} */
        const sharers = new Map(sums.map((sum) => [sum.key, []]));
        const parts = tally.sumBy((node) => lineOf(node) * profile.functions.length + func[node]);
        for (const part of parts.sort(isWall ? byTotal : bySelf))
            sharers.get(lineOf(part.node))?.push(func[part.node]);
        const functionsOf = (/** @type {Sum} */ sum) => sharers.get(sum.key) || [];
        const named = functionColumn(scene, "Function", (sum) => functionsOf(sum)[0]);
        /** @type {import("table.js").Column[]} */
        const columns = [
            shareColumn(isWall ? "Waits" : "Self", "self", tally.sum),
            amountColumn(scene, "self"),
            shareColumn("Total", "total", tally.sum),
            ...sourceColumns(scene, sums),
            {
                ...named,
                fill(sum, cell) {
                    named.fill(sum, cell);
                    const others = functionsOf(sum).length - 1;
                    if (others) cell.children[0].append(element("small", "", ` +${others} more`));
                },
            },
        ];
        const hint = profile.files.length
            ? "No line has samples in what is chosen above."
            : "No source lines are known. Build with -g, or install the debug files.";
        refill(byId("panel-lines"),
            this.makeTable(columns, sums, (sum) => functionsOf(sum)[0]) || element("p", "hint", hint));
    }
}
