"""The rules of DAG tasks across data centres."""
