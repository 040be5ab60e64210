// Which pages each role has. The server decides what a role may read; this only spares dead ends.

import { administration } from "../admin/administration.js";
import { silencesPage } from "../admin/silences.js";
import { notifications } from "../alerts/workspace.js";
import { analysis } from "../analysis/analysis.js";
import { communitiesPage } from "../analysis/communities.js";
import { hasRole } from "../api.js";
import { briefing } from "../briefing/briefing.js";
import { caseload } from "../people/caseload.js";
import { team } from "../people/team.js";
import { room } from "../room/room.js";

const ROOM = ["operator", "supervisor", "analyst", "admin"];

// `open(signal)` gives {node, show}; `show(parts)` is called with the address's parts each time they change.
const PAGES = [
  { title: "Control room", symbol: "map", paths: ["alerts", "hotspots"], roles: ROOM, open: room },
  {
    title: "Caseload",
    symbol: "person",
    paths: ["people"],
    roles: ["officer", "supervisor"],
    open: caseload,
  },
  { title: "Notifications", symbol: "bell", paths: ["alerts"], roles: ["officer"], open: notifications },
  { title: "Communities", symbol: "pin", paths: ["communities"], roles: ["officer"], open: communitiesPage },
  { title: "Team", symbol: "people", paths: ["team"], roles: ["supervisor"], open: team },
  { title: "Briefing", symbol: "page", paths: ["briefing"], roles: ROOM, open: briefing },
  { title: "Analysis", symbol: "chart", paths: ["analysis"], roles: ROOM, open: analysis },
  {
    title: "Silences",
    symbol: "mute",
    paths: ["silences"],
    roles: ["operator", "supervisor"],
    open: silencesPage,
  },
  { title: "Admin", symbol: "sliders", paths: ["admin"], roles: ["admin"], open: administration },
];

export const ownPages = () => PAGES.filter(({ roles }) => hasRole(...roles));
