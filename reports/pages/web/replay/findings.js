// A replay's suspects, slow episodes and remedies, as tables.
import { factor, seconds } from "collsim/common/format.js";
import { table } from "collsim/common/table.js";
import { card } from "collsim/common/widgets.js";

/**
 * @typedef {object} Findings
 * @property {{text: string, cause: string, cost_s: number | null}[]} suspects
 * @property {{first_step: number, last_step: number, slowdown: number}[]} [episodes]
 * @property {{text: string, saves_s: number, pays_after_s: number | null}[]} remedies
 */

/** @param {Findings} findings */
export const findingCards = ({ suspects, episodes = [], remedies }) => [
  suspects.length > 0 && card("Suspects", "", table([
    { title: "Suspect", value: (suspect) => suspect.text, wraps: true },
    { title: "Cause", value: (suspect) => suspect.cause },
    { title: "Costs a step", value: (suspect) => suspect.cost_s, format: seconds },
  ], suspects)),
  episodes.length > 0 && card("Slow episodes", "", table([
    { title: "From step", value: (episode) => episode.first_step },
    { title: "To step", value: (episode) => episode.last_step },
    { title: "Slowdown", value: (episode) => episode.slowdown, format: factor },
  ], episodes)),
  remedies.length > 0 && card("Remedies", "The best first.", table([
    { title: "Remedy", value: (remedy) => remedy.text, wraps: true },
    { title: "Saves a step", value: (remedy) => remedy.saves_s, format: seconds },
    { title: "Pays for a restart after", value: (remedy) => remedy.pays_after_s, format: seconds },
  ], remedies)),
].filter((part) => part instanceof HTMLElement);
