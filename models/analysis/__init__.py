"""The analyst's methods: choosing a scale, explaining hotspots, and judging what worked."""
