"""What happens to an alert once it is raised. Pure functions: the time is always an argument."""
