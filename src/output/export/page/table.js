// The columns that the tables of sums share.

import { INLINED } from "data.js";
import { element, swatch } from "dom.js";
import { amount, baseName, percent, shorten } from "format.js";

/** @typedef {import("scene.js").Scene} Scene */
/** @typedef {import("tally.js").Sum} Sum */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {string} className
 * @property {(sum: Sum, cell: HTMLElement) => void} fill
 * @property {string} [sort] the order that a click on its title asks for
 * @property {number} [width] in letters
 */

const LONG_NAME = 40;
const ROWS_MEASURED = 40;

/** Lets a name wrap between its words. */
function breakable(/** @type {string} */ name) {
    return name.split(/(?<=[^_]_)(?=\D)/).flatMap((word) => [word, element("wbr", "")]);
}

/**
 * Text that loses what is before `split` first, when there is no room for all of it.
 * @param {string} text @param {number} split @param {import("dom.js").Child} lead
 */
function keepingEnd(text, split, lead) {
    const start = split > 0 ? element("span", "start", text.slice(0, split)) : "";
    return element("div", "split", lead, start, element("span", "", ...breakable(text.slice(Math.max(0, split)))));
}

/** @param {string} title @param {"self" | "total"} part @param {number} whole @returns {Column} */
export function shareColumn(title, part, whole) {
    return {
        title,
        className: "share",
        fill(sum, cell) {
            if (!sum[part]) return;
            cell.append(percent(sum[part], whole));
            cell.style.setProperty("--part", `${(100 * sum[part]) / whole}%`);
        },
    };
}

/** @param {Scene} scene @param {"self" | "total"} part @returns {Column} */
export function amountColumn({ tally }, part) {
    const fill = (/** @type {Sum} */ sum, /** @type {HTMLElement} */ cell) =>
        cell.append(sum[part] ? amount(sum[part], tally.metric.series) : "");
    // A part of a second, as in "12.3 ms", may take more letters than the whole.
    const width = Math.max(8, amount(tally.sum, tally.metric.series).length);
    return { title: "", className: "amount", fill, width };
}

/** @param {Scene} scene @param {string} title @param {(sum: Sum) => number} funcOf @returns {Column} */
export function functionColumn({ profile, palette }, title, funcOf) {
    return {
        title,
        className: "name",
        fill(sum, cell) {
            const { name, kind, module } = profile.functions[funcOf(sum)];
            const shown = name.length > LONG_NAME ? shorten(name) : name;
            const copies = profile.copies[funcOf(sum)];
            cell.append(keepingEnd(shown, shown.lastIndexOf("::"), swatch(palette.frame(kind, copies === INLINED))));
            if (copies & INLINED) cell.classList.add(copies === INLINED ? "inlined" : "partly-inlined");
            cell.title = [name, module].filter(Boolean).join("\n");
        },
    };
}

/**
 * The file and line of a sum's node, and their text if the page has it.
 * @param {Scene} scene @param {Sum[]} sums @returns {Column[]}
 */
export function sourceColumns({ profile: { nodes, files, quotes } }, sums) {
    const placeOf = (/** @type {number} */ node) =>
        nodes.file[node] < 0 ? "" : `${baseName(files[nodes.file[node]])}:${nodes.line[node]}`;
    /** @type {Column[]} */
    const columns = [{
        title: "Line",
        className: "place",
        width: sums.slice(0, ROWS_MEASURED).reduce((most, { node }) => Math.max(most, placeOf(node).length), 4),
        fill({ node }, cell) {
            if (nodes.file[node] < 0) return;
            cell.append(...breakable(placeOf(node)));
            cell.title = files[nodes.file[node]];
        },
    }];
    if (quotes) {
        const fill = (/** @type {Sum} */ { node }, /** @type {HTMLElement} */ cell) =>
            cell.append(quotes[`${nodes.file[node]}:${nodes.line[node]}`] || "");
        columns.push({ title: "Source", className: "code", fill });
    }
    return columns;
}

/**
 * A key for each source line; negative for a node with none.
 * @param {import("data.js").Profile} profile @param {number} node
 */
export function lineKey({ nodes, files }, node) {
    return nodes.file[node] < 0 || !nodes.line[node] ? -1 : nodes.line[node] * files.length + nodes.file[node];
}
