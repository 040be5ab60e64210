// What the API's names are called on screen.

export const KINDS = {
  hotspot_emerging: "Emerging hotspot",
  offender_series: "Linked series",
  near_repeat_flow: "Near-repeat flow",
  hotspot_threshold: "Hotspot threshold",
  recidivism_risk: "Risk score",
  feed_silent: "Silent feed",
};

export const SEVERITIES = { critical: "Critical", warning: "Warning", info: "Info" };

export const STATES = {
  open: "Open",
  acknowledged: "Acknowledged",
  shelved: "Shelved",
  resolved: "Resolved",
};

export const OUTCOMES = {
  actioned: "Action taken",
  no_action: "No action needed",
  false_alarm: "False alarm",
  duplicate: "Duplicate",
  bad_data: "Bad data",
};

export const ENDINGS = { ...OUTCOMES, ended: "Ended by itself", expired: "Expired untouched" };

export const HOTSPOT_STATES = {
  new: "Began within the last span",
  growing: "At or above its earlier pace",
  chronic: "Long-standing, at a steady pace",
  cooling: "Slowing down",
  ended: "No incident within the last span",
};

export const READINGS = {
  boost: "Offenders are unusually alike, which suggests the same or linked people (boost).",
  flag: "Offenders are varied, which suggests a place that draws them (flag).",
};

export const CELL_ROLES = {
  source: "Incidents here are followed by others nearby.",
  sink: "Incidents nearby are followed by others here.",
  thoroughfare: "Both a source and a sink of near repeats.",
};

export const SIMULATED = "Simulated data: no place, incident or person here is real.";
