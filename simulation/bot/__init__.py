"""The rules of online batch scheduling."""
