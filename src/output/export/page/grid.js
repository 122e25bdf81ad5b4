// A table of any length. Rows are made a page at a time, and the keyboard reaches them all.

import { button, clamp, dispatchKey, element } from "dom.js";
import { count } from "format.js";

/** @typedef {import("tally.js").Sum} Sum */
/** @typedef {import("table.js").Column} Column */

/**
 * @typedef {object} Actions
 * @property {(sum: Sum) => void} [choose] on a click or Enter
 * @property {(sum: Sum) => void} [visit] when the keyboard moves to a row
 * @property {string} [sort]
 * @property {(sort: string) => void} [setSort]
 */

const PAGE = 40;
const LEAP = 10;
/** Those that the style sheet puts under each other in a narrow pane. */
const TEXT_COLUMNS = ["name", "place", "code"];

/**
 * Puts the keyboard on the current row of the first table inside; false when there is none.
 * @param {Element} holder
 */
export function focusRow(holder) {
    const row = holder.querySelector('tr[tabindex="0"]');
    if (row instanceof HTMLElement) row.focus();
    return row !== null;
}

/** @param {Column} column @param {Actions} actions */
function makeTitle({ title, className, sort: own }, { sort, setSort }) {
    const cell = element("th", className, title);
    if (!own || !setSort) return cell;
    cell.replaceChildren(button("", () => setSort(sort === own ? `-${own}` : own), title));
    const descending = (className === "share") === (sort === own);
    if (sort === own || sort === `-${own}`) cell.setAttribute("aria-sort", descending ? "descending" : "ascending");
    return cell;
}

export class Grid {
    /** @param {Column[]} columns @param {Sum[]} sums @param {Actions} actions */
    constructor(columns, sums, actions) {
        this.columns = columns;
        this.sums = sums;
        this.actions = actions;
        /** The first of the rows that exist. */
        this.first = 0;
        /** The one row that Tab stops at. */
        this.current = 0;
        this.body = element("tbody", "");
        this.earlier = button("more", () => this.extend(this.first - PAGE, this.end));
        this.later = button("more", () => this.extend(this.first, this.end + this.body.rows.length));
        const head = element("thead", "", element("tr", "", ...columns.map((column) => makeTitle(column, actions))));
        const table = element("table", actions.choose ? "choosable" : "", head, this.body);
        const texts = columns.map((column) => column.className).filter((name) => TEXT_COLUMNS.includes(name));
        table.classList.toggle("stacks", texts.length > 1);
        table.classList.toggle("quoted", texts.includes("code"));
        for (const { className, width } of columns)
            if (width) table.style.setProperty(`--${className}-letters`, String(width));
        table.setAttribute("role", "grid");
        this.element = element("div", "", this.earlier, table, this.later);
        this.extend(0, PAGE);
        this.body.addEventListener("keydown", (event) => dispatchKey(event, {
            ArrowUp: () => this.visit(this.current - 1),
            ArrowDown: () => this.visit(this.current + 1),
            PageUp: () => this.visit(this.current - LEAP),
            PageDown: () => this.visit(this.current + LEAP),
            Home: () => this.visit(0),
            End: () => this.visit(sums.length),
            Enter: () => actions.choose?.(sums[this.current]),
        }));
    }

    get end() {
        return this.first + this.body.rows.length;
    }

    /** @param {number} index */
    makeRow(index) {
        const sum = this.sums[index];
        const row = element("tr", "");
        row.tabIndex = index === this.current ? 0 : -1;
        row.addEventListener("focus", () => this.makeCurrent(index));
        row.addEventListener("click", () => this.actions.choose?.(sum));
        for (const column of this.columns) column.fill(sum, row.appendChild(element("td", column.className)));
        return row;
    }

    /** @param {number} first @param {number} end */
    extend(first, end) {
        while (this.first > Math.max(0, first)) this.body.prepend(this.makeRow(--this.first));
        for (let at = this.end; at < Math.min(end, this.sums.length); at++) this.body.append(this.makeRow(at));
        this.earlier.textContent = `Show more of the first ${count(this.first)}`;
        this.earlier.hidden = !this.first;
        this.later.textContent = `Show more of the other ${count(this.sums.length - this.end)}`;
        this.later.hidden = this.end === this.sums.length;
    }

    /**
     * A far row takes the place of those that exist, so the last of a million costs no more than the first.
     * @param {number} index
     */
    makeCurrent(index) {
        if (index < this.first - 5 * PAGE || index > this.end + 5 * PAGE) {
            this.body.replaceChildren();
            this.first = index;
        }
        this.extend(index - LEAP, index + LEAP);
        this.body.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
        const row = this.body.rows[(this.current = index) - this.first];
        row.tabIndex = 0;
        return row;
    }

    /** @param {number} index */
    visit(index) {
        const row = this.makeCurrent(clamp(index, 0, this.sums.length - 1));
        row.focus({ preventScroll: true });
        row.scrollIntoView({ block: "nearest" });
        this.actions.visit?.(this.sums[this.current]);
    }

    /**
     * Marks a row, or none for -1, and scrolls to it: in `holder` alone, as on a phone the whole page would follow.
     * @param {number} index @param {HTMLElement} holder
     */
    select(index, holder) {
        this.body.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
        if (index < 0) return;
        const row = this.makeCurrent(index);
        row.setAttribute("aria-selected", "true");
        const [inner, outer] = [row.getBoundingClientRect(), holder.getBoundingClientRect()];
        const belowTitles = inner.top - outer.top - 1.5 * inner.height;
        holder.scrollTop += Math.min(belowTitles, Math.max(0, inner.bottom - outer.bottom));
    }
}
