"""The alert life cycle and delivery, bound to the store."""
