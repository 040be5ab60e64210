// How alike a hotspot's known offenders are, always with how many of them are known.

import { count, fixed, inWords, percent, pValue } from "../format.js";
import { facts, figures, section } from "../ui/content.js";
import { h } from "../ui/dom.js";
import { READINGS } from "../words.js";

export function homogeneity({ eoa, eoc, coverage, reading, reading_p, expected_eoc, repeat_offenders }) {
  const title = "Offender homogeneity";
  if (eoc === null) {
    return section(
      title,
      h("p.muted", "Nothing is recorded about the offenders, so this cannot be measured."),
    );
  }
  return section(
    title,
    figures([
      ["Entropy, bits", fixed(eoc)],
      expected_eoc !== null && ["By chance", fixed(expected_eoc)],
      ["Coverage", percent(coverage)],
    ]),
    h("p", READINGS[reading] ?? "The known offenders point neither to linked people nor to the place."),
    facts([
      ...Object.entries(eoa).map(([name, bits]) => [
        inWords(name),
        bits === null ? "not recorded" : `${fixed(bits)} bits`,
      ]),
      ["Against chance", reading && `p ${reading_p < 0.001 ? "" : "= "}${pValue(reading_p)}`],
      ["Seen more than once", repeat_offenders > 0 && count(repeat_offenders, "offender")],
    ]),
    h("small", "Lower entropy means more alike. Coverage is the share of incidents with a known offender."),
  );
}
