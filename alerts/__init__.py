"""Alert rules, the alert life cycle, routing and delivery."""
