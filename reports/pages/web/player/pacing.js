// Plays the stretches in which nothing moves quickly, however long they are.

/** @import { Recording } from "collsim/player/recording.js" */

/**
 * The transport's `stops`, and the clock's time at each of its positions.
 * @param {Recording[]} recordings
 * @returns {{stops: number[], timeAt: (position: number) => number}}
 */
export function pacing(recordings) {
  const messages = recordings.flatMap((recording) => recording.messages);
  const halts = new Set(recordings.flatMap((recording) => recording.stops));
  const times = d3.sort(new Set([...halts, ...messages.map(({ start }) => start)]));
  const longestIdle = d3.median(messages, ({ start, end }) => end - start) || Infinity;
  const positions = [...d3.cumsum(times, (time, index) => {
    const before = times[index - 1] ?? 0;
    return messages.some(({ start, end }) => start < time && before < end) ? time - before : Math.min(time - before, longestIdle);
  })];
  return {
    stops: positions.filter((_, index) => halts.has(times[index])),
    timeAt(position) {
      const next = Math.min(d3.bisectLeft(positions, position), times.length - 1);
      const short = positions[next] - position;
      return short <= 0 ? times[next] : times[next] - short * (times[next] - times[next - 1]) / (positions[next] - positions[next - 1]);
    },
  };
}
