"""Near repeats: pairs of incidents close in space and time, and what follows from them."""
