"""Events, file readers, the processor, the stores and Kafka."""
