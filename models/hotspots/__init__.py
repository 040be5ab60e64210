"""ST-DBSCAN, kept exact as incidents enter and leave."""
