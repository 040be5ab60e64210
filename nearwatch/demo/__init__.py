"""The whole product in a temporary store, on a simulated city or on files."""
