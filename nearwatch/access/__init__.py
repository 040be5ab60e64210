"""Who may use the service, how they prove it, and the record of what they did."""
