"""What a supervised person's events say about them on any date."""
