// What the server declares about its metrics, algorithms and limits.

import { byId } from "./dom.js";

export const settings = JSON.parse(byId("settings").textContent);
export const metrics = Object.fromEntries(settings.metrics.map((metric) => [metric.name, metric]));
export const titleOf = (candidate) => settings.titles[candidate.algorithm];
export const labelOf = (metric, problem) =>
  metric.name === "quality" ? settings.qualityLabels[problem.quality_metric] : metric.label;
