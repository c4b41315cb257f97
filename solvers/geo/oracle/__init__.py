"""The `oracle` method: a clairvoyant schedule and a proven bound."""
