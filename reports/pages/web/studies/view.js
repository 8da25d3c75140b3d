// The controls that cut a sweep's many axes down to the few that a chart shows.
import { html } from "collsim/common/dom.js";
import { picker, replacePickers } from "collsim/common/widgets.js";

/** @import { Axis, Point } from "collsim/studies/points.js" */

/**
 * Gives each role an axis of its own, and holds the other axes at one value.
 * @param {Axis[]} axes
 * @param {string[]} roles
 * @param {number[]} order of the axes, the first of which get the roles
 * @param {() => void} onChange
 */
export function view(axes, roles, order, onChange) {
  const held = axes.map(() => 0);
  const controls = html("span", { class: "controls" });
  const names = axes.map(({ name }) => name);

  const rebuild = () => replacePickers(controls, order.map((axis, place) => place < roles.length
    ? picker(roles[place], names, (chosen) => {
      order[order.indexOf(chosen)] = order[place];
      order[place] = chosen;
      rebuild();
      onChange();
    }, axis)
    : picker(`At ${names[axis]}`, axes[axis].values, (value) => {
      held[axis] = value;
      onChange();
    }, held[axis])));
  rebuild();

  return {
    controls,
    /**
     * A role without an axis has one value, with no name.
     * @param {number} role
     */
    role: (role) => {
      const { name, values } = axes[order[role]] ?? { name: "", values: [""] };
      return { name, values, of: (/** @type {Point} */ point) => values[point.at[order[role]] ?? 0] };
    },
    /** @param {Point} point */
    shows: (point) => order.slice(roles.length).every((axis) => point.at[axis] === held[axis]),
  };
}

/**
 * As many of an axis's values as have room for their labels.
 * @param {string[]} values
 * @param {number} width
 */
export function thinned(values, width) {
  const step = Math.ceil(values.length * (labelWidth(values) + 10) / width);
  return values.filter((_, index) => index % step === 0);
}

/** @param {string[]} labels */
export const labelWidth = (labels) => 7 * labels.reduce((most, label) => Math.max(most, label.length), 0);
