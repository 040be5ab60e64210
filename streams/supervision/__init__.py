"""The supervision stream: people's records, kept current and scored."""
