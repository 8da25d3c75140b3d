// The way from one buffer to another, bent round any that lies between them.
import { between } from "collsim/player/layout.js";

/** @import { Layout, Point } from "collsim/player/layout.js" */

const samples = 120;
const clearance = 4;
const bends = d3.range(0, 1.2, 0.05).flatMap((bend) => [bend, -bend]);

/**
 * Its points, from just outside the one box to just outside the other.
 * @type {(layout: Layout, from: number, to: number) => Point[]}
 */
export function route({ box, centres, width, height }, from, to) {
  const [a, b] = [centres[from], centres[to]];
  /** @type {(point: Point, centre: Point) => boolean} */
  const covers = ({ x, y }, centre) => Math.abs(x - centre.x) < box.width / 2 + clearance && Math.abs(y - centre.y) < box.height / 2 + clearance;
  /** @param {number} bend */
  const curve = (bend) => {
    const control = { x: (a.x + b.x) / 2 + bend * (b.y - a.y), y: (a.y + b.y) / 2 - bend * (b.x - a.x) };
    return d3.range(samples).map((step) => between(between(a, control, step / samples), between(control, b, step / samples), step / samples))
      .filter((point) => !covers(point, a) && !covers(point, b));
  };
  /** @param {Point} point */
  const isHidden = (point) => point.x < 0 || point.x > width || point.y < 0 || point.y > height || centres.some((centre) => covers(point, centre));
  return curve(bends.find((bend) => !curve(bend).some(isHidden)) ?? d3.least(bends, (bend) => curve(bend).filter(isHidden).length) ?? 0);
}
