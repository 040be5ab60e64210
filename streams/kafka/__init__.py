"""Kafka: the router, the Faust worker and the producers."""
