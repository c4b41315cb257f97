"""The clairvoyant optimum, or a bracket around it, by decomposition. docs/oracle.md has the proofs."""
