"""Who is told of an alert, how often, in what words and through which channel."""
