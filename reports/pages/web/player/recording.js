// Unpacks a playback from reports/pages/player_data.cpp, and lays it on one of its two clocks.

/** @typedef {[from: number, to: number, value: string, sources: number]} PackedItem */
/** @typedef {[from: number, to: number, began: number, arrived: number, usedStep: number, used: number, items: PackedItem[]]} PackedMessage */
/** @typedef {[who: number, cell: number, value: string, sources: number, time: number]} PackedChange */
/** @typedef {[since: number, waitsFor: number, sharers: number, hasSent: boolean]} PackedState */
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
 * @property {[name: string, cells: number, result: number[], joins: number, states: PackedState[]][]} buffers
 * @property {[sentence: string, messages: PackedMessage[], changes: PackedChange[]][]} steps
 * @property {number} [healthy_s] the time without the faults
 * @property {boolean} [oneLinkEach] whether all of a GPU's messages cross one link
 */
/** @typedef {{value: string, sources: number}} Content `sources` has a bit for each rank */
/** @typedef {Content & {at: number}} Change */
/** @typedef {{step: number, from: number, to: number, start: number, end: number, used: number, items: PackedItem[]}} Message */
/** @typedef {{name: string, result: number[], joins: number, cells: Change[][], states: PackedState[]}} Member */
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
  const members = playback.buffers.map(([name, cells, result, joins, states]) => ({
    name, result, joins: clock(0, joins), cells: Array.from({ length: cells }, () => []),
    states: timed ? states.map(([since, ...rest]) => [clock(0, since), ...rest]) : [],
  }));
  const messages = playback.steps.flatMap(([, sent, changes], step) => {
    for (const [who, cell, value, sources, time] of changes) members[who].cells[cell].push({ value, sources, at: clock(step, time) });
    return sent.map(([from, to, began, arrived, usedStep, used, items]) =>
      ({ step, from, to, start: clock(step - 1, began), end: clock(step, arrived), used: clock(usedStep, used), items }));
  });
  const end = clock(playback.steps.length - 1, playback.ticks);
  const stops = [0, end, ...members.flatMap(({ joins, states }) => [joins, ...states.map(([since]) => since)]), ...messages.map((message) => message.end)];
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
 * As it was just before `position`, so that a step shows the stretch that it has crossed.
 * @type {(recording: Recording, position: number, who: number) => {awaited?: Member, hasSent?: boolean, sharers: number}}
 */
export function stateOf({ members, end, playback }, position, who) {
  const state = members[who].states.findLast(([since]) => since < position);
  if (!state || position >= end) return { sharers: 0 };
  const [, waitsFor, sharers, hasSent] = state;
  return { awaited: waitsFor < 0 ? undefined : members[waitsFor], hasSent, sharers: playback.oneLinkEach && who < playback.ranks ? sharers : 0 };
}
