"""The Apps pages, and the card on which a user connects an app from a chat."""
