// Unpacks a playback from reports/pages/player_data.cpp, and lays it on one of its two clocks.

/** @typedef {[from: number, to: number, value: string, sources: number]} PackedItem */
/** @typedef {[from: number, to: number, began: number, arrived: number, usedStep: number, used: number, items: PackedItem[]]} PackedMessage */
/** @typedef {[who: number, cell: number, value: string, sources: number, time: number]} PackedChange */
/**
 * @typedef {object} Playback
 * @property {string} algorithm
 * @property {boolean} reduces
 * @property {number} ranks
 * @property {number} count cells of the tensor; any after them receive
 * @property {number[]} tensor its shape, if it was given one
 * @property {number} tick_ps
 * @property {number} ticks
 * @property {"ring" | "star" | "tree"} shape
 * @property {number[]} circle
 * @property {number[]} middle
 * @property {number[]} parents
 * @property {[name: string, cells: number, result: number[], joins: number][]} buffers
 * @property {[sentence: string, messages: PackedMessage[], changes: PackedChange[]][]} steps
 * @property {number} [healthy_s] the time without the faults
 * @property {boolean} [oneLinkEach] whether all of a GPU's messages cross one link
 */
/** @typedef {{value: string, sources: number}} Content `sources` has a bit for each rank */
/** @typedef {Content & {at: number}} Change */
/** @typedef {{step: number, from: number, to: number, start: number, end: number, used: number, items: PackedItem[]}} Message */
/** @typedef {{name: string, result: number[], joins: number, cells: Change[][]}} Member */
/** @typedef {{playback: Playback, timed: boolean, members: Member[], messages: Message[], end: number, stops: number[]}} Recording */

/**
 * @param {Playback} playback
 * @param {boolean} timed whether its clock counts picoseconds, or steps
 * @returns {Recording}
 */
export function recordingOf(playback, timed) {
  /** @type {(step: number, ticks: number) => number} */
  const clock = (step, ticks) => (timed ? ticks * playback.tick_ps : step);
  /** @type {Member[]} */
  const members = playback.buffers.map(([name, cells, result, joins]) =>
    ({ name, result, joins: clock(0, joins), cells: Array.from({ length: cells }, () => []) }));
  const messages = playback.steps.flatMap(([, sent, changes], step) => {
    for (const [who, cell, value, sources, time] of changes) members[who].cells[cell].push({ value, sources, at: clock(step, time) });
    return sent.map(([from, to, began, arrived, usedStep, used, items]) =>
      ({ step, from, to, start: clock(step - 1, began), end: clock(step, arrived), used: clock(usedStep, used), items }));
  });
  const end = clock(playback.steps.length - 1, playback.ticks);
  const stops = [0, end, ...members.map(({ joins }) => joins), ...messages.map((message) => message.end)];
  return { playback, timed, members, messages, end, stops };
}

/**
 * Those on their way, or arriving just then.
 * @type {(recording: Recording, position: number) => Message[]}
 */
export const underWay = ({ messages }, position) => messages.filter(({ start, end }) => start < position && position <= end);

/**
 * Those that have yet to join, when others have.
 * @type {(recording: Recording, position: number) => Member[]}
 */
export function latecomers({ members, playback }, position) {
  const first = Math.min(...members.slice(0, playback.ranks).map(({ joins }) => joins));
  return members.filter(({ joins }) => joins > first && position < joins);
}

/**
 * For each member that has joined and sits idle, the sender of its next message.
 * @type {(recording: Recording, position: number) => Map<Member, Member>}
 */
export function waits(recording, position) {
  const { members, messages, timed } = recording;
  const busy = new Set(messages.filter(({ start, end }) => start <= position && position <= end).flatMap(({ from, to }) => [from, to]));
  return new Map(members.flatMap((member, who) => {
    const next = d3.least(messages.filter(({ to, end }) => to === who && end > position), ({ end }) => end);
    return timed && next && !busy.has(who) && position > member.joins ? [[member, members[next.from]]] : [];
  }));
}

/**
 * How many messages share a GPU's link, the busier way.
 * @type {(recording: Recording, position: number, who: number) => number}
 */
export function sharers(recording, position, who) {
  const { playback, timed } = recording;
  const moving = timed && playback.oneLinkEach && who < playback.ranks ? underWay(recording, position) : [];
  return Math.max(moving.filter(({ from }) => from === who).length, moving.filter(({ to }) => to === who).length);
}
