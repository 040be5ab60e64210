"""Settings."""

from models.scale import Section


class RiskSettings(Section):
    pass
