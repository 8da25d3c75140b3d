// What is happening at one position, in words.
import { seconds } from "collsim/common/format.js";
import { latecomers, stateOf, underWay } from "collsim/player/recording.js";

/** @import { Member, Recording } from "collsim/player/recording.js" */

const mostMessagesNamed = 4;

/** @param {Member[]} members */
const listed = (members) => new Intl.ListFormat("en-GB").format(members.map(({ name }) => name));

/**
 * With enough digits to move while a message does.
 * @type {(recording: Recording, position: number) => string}
 */
export function clockText({ messages, end }, position) {
  const shortest = d3.min(messages, (message) => message.end - message.start) ?? end;
  return seconds.tick(position * 1e-12, 0, [end * 1e-12, (end - shortest) * 1e-12]);
}

/** @type {(recording: Recording, position: number) => string[]} */
function sentencesAt(recording, position) {
  const { members } = recording;
  const moving = [...new Set(underWay(recording, position).map(({ from, to }) => `${members[from].name} → ${members[to].name}`))];
  const more = moving.splice(mostMessagesNamed).length;
  const late = latecomers(recording, position);
  const joining = members.filter(({ joins }) => joins === position);
  const waiting = d3.group(members, (_, who) => {
    const { awaited, hasSent } = stateOf(recording, position, who);
    return awaited && (hasSent ? `a message from ${awaited.name}` : awaited.name);
  });
  return [
    moving.length > 0 ? `Under way: ${moving.join(", ")}${more > 0 ? ` and ${more} more` : ""}.` : "Nothing is under way.",
    ...late.length > 0 ? [`${listed(late)} ${late.length > 1 ? "have" : "has"} yet to join.`] : [],
    ...[...waiting].flatMap(([awaited, some]) => (awaited ? [`${listed(some)} ${some.length > 1 ? "wait" : "waits"} for ${awaited}.`] : [])),
    ...joining.length > 0 ? [`${listed(joining)} ${joining.length > 1 ? "join" : "joins"}.`] : [],
  ];
}

/**
 * In simulated time steps overlap, so the messages themselves are told.
 * @type {(recording: Recording, position: number) => {label: string, sentence: string}}
 */
export function narration(recording, position) {
  const { steps } = recording.playback;
  if (position === 0) return { label: "Start", sentence: steps[0][0] };
  if (!recording.timed) {
    const step = Math.min(Math.ceil(position), steps.length - 1);
    return { label: `Step ${step} of ${steps.length - 1}`, sentence: steps[step][0] };
  }
  if (position >= recording.end) return { label: "Done", sentence: "Every result is in place." };
  return { label: `At ${clockText(recording, position)}`, sentence: sentencesAt(recording, position).join(" ") };
}
