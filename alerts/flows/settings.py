"""Settings."""

from models.scale import Section


class FlowSettings(Section):
    pass
