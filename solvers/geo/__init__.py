"""Methods for DAG tasks across data centres."""
